// Package store owns mcprun's home: installed plugins, their grants, trusted
// keys, secrets and the audit log.
//
// Many processes share one home. Readers take no lock, because every change is
// one rename; writers hold a file lock. Nothing is created until something is
// written, so a read-only home still serves.
//
// It may import manifest, hostfuncs and the small packages for files, packages
// and bundled plugins. It knows nothing of the runtime, the server or the CLI.
package store
