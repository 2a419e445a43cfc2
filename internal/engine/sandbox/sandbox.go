// Package sandbox is all that a running plugin has of mcprun, whichever driver
// runs it: its authority and limits, the gates, the log, and the call in progress.
//
// It imports hostfuncs and manifest, and knows nothing of WebAssembly.
package sandbox

import (
	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/manifest"
)

// MaxDescriptors bounds an instance's open files and sockets.
const MaxDescriptors = 128

// A Sandbox is shared by one plugin's instances. Its fields never change.
type Sandbox struct {
	// Name is the plugin's name in errors and logs.
	Name     string
	Manifest *manifest.Manifest
	Access   *manifest.Access
	Limits   manifest.Limits
	// Catalog is what the user accepted. It is nil while a plugin is listed for that.
	Catalog *manifest.Catalog
	// Scratch is runtime.Spec's.
	Scratch bool

	// Files describes the file gate, of which each instance makes its own.
	Files   hostfuncs.FilesConfig
	Network *hostfuncs.Network
	HTTP    *hostfuncs.HTTP
	Secrets *hostfuncs.Secrets

	Memory Memory
	Sink   *LogSink
	logged logBudget
}

// Memory is a plugin's account with the memory that all plugins share.
type Memory interface {
	// Take returns nil, or the limit that refuses so many more bytes.
	Take(n uint64) *LimitError
	Return(n uint64)
}
