// Package jsload holds Node's rules for finding and reading modules: what a
// specifier resolves to, and what a file imports and exports. The builder
// follows them over a package on disk, and the driver over the module and the
// granted folders.
//
// All of its input is untrusted. It runs no code, and reads files only through
// the Files that it is given.
//
// The package imports nothing else of mcprun's.
package jsload
