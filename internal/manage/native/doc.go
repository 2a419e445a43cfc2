// Package native prepares a server that is not WebAssembly for the process
// driver: a package from PyPI or npm, or a program on this machine. It gathers
// the server's files in a draft of the store, and says how to start it and which
// runtime it must see. None of the server's code runs here, but in a sandboxed job.
package native
