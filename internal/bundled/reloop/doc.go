// Package reloop gives the functions of a module from Go's linker real loops.
//
// Go must be able to resume a function after any call, so it wraps each in one
// loop around a br_table that lists every basic block, and sends every jump
// through that table. A compiler then sees each block as reachable from each other,
// and keeps all locals alive everywhere. Here a jump becomes a branch, a jump
// backward becomes a loop, and a function is entered only where Go can resume it.
//
// Which places those are follows from Go's assembler (cmd/internal/obj/wasm), and
// not from WebAssembly's rules. So this is for the bundled plugins alone, whose
// tests run the result. It imports only the standard library.
package reloop
