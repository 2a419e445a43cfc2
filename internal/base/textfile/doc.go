// Package textfile reads the files that people write by hand, however their
// editor saved them, and points at the line of a mistake. It imports nothing
// else of mcprun.
package textfile
