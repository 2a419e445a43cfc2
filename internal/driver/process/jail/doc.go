// Package jail runs a program in Linux namespaces of its own, with no capabilities
// and a seccomp filter. It needs no root, daemon or cgo.
//
// The first process in a jail is this binary again, started under another name.
// It builds the file system, starts the program, and exits when the program or
// its own parent does, at which the kernel ends all that is in the jail.
//
// It imports nothing of mcprun's, and decides nothing: a Plan says what is inside.
package jail
