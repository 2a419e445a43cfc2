// Package project owns .mcprun.toml: the plugins, grants and guards that a
// repository asks for, and the record of what its user has accepted.
//
// The file comes with a clone, so it is untrusted and has no effect by itself.
// What is served is the project's store, which only a command that asked the
// user can change.
//
// It may import store, manifest and the small packages below them.
package project
