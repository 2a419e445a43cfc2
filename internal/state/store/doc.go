// Package store owns mcprun's home: installed plugins, their grants, trusted
// keys, secrets and the audit log.
//
// Many processes share one home. Readers take no lock, because a change is
// one rename (but see Urgent); writers hold a file lock. Nothing is created until something is
// written, so a read-only home still serves.
//
// It may import manifest, hostfuncs, internal/base, pack and the bundled plugins.
package store
