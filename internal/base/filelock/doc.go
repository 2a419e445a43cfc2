// Package filelock locks files and folders that are already open, which saves a
// lock by path its system calls and its race with a rename. The locks are advisory,
// and hold among processes. It imports nothing else of mcprun.
package filelock
