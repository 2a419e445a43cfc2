// Package lineup decides which plugins a process serves, and under what names:
// those installed by the user and by the project, bundled ones named by flags,
// and a folder under development. It keeps the reason for each plugin or tool
// that it leaves out, and follows changes to the store while it runs.
//
// Building a lineup reads records and catalogs. It compiles nothing, neither a
// module nor a schema.
//
// It may import the store, internal/state/project, runtime, hostfuncs and manifest.
package lineup
