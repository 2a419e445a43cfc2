// Package compile turns a module into native code, once, and keeps the result.
//
// A module is untrusted input to the compiler too, so the work can be done in
// a child process under a limit on its time and memory. The cache is
// checksummed, rebuilds an entry that is damaged or stale, is pruned, and may
// be shared by any number of processes. Its folder is trusted as the program
// is: whoever can write there can run native code.
//
// The package imports internal/engine/admit, wazero and Extism, and nothing else of mcprun.
package compile
