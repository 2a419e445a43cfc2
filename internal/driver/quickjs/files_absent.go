package quickjs

import (
	"errors"
	"path"
	"strings"

	wasi "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/hostfuncs"
)

// wasRefusedRead reports whether an operation only looked at a path, and the
// gate refused it. To a script such a path is absent: libraries look for optional
// files all over the disk, and take any other failure for a fatal one. The call
// still has the denial, which tells the user the real cause.
func (f *jsFiles) wasRefusedRead(operation string, p jsParams, err error) bool {
	if !errors.Is(err, wasi.EACCES) || !onlyLooks(operation, p) {
		return false
	}
	// An errno does not say whether the gate or the system refused.
	gate, err := f.gate()
	if err == nil {
		_, err = gate.RealPath(f.locate(p.Path))
	}
	return errors.As(err, new(*hostfuncs.Denial))
}

// looksInMissingStorage reports whether an operation looks for a file in the home of
// a plugin that asks for no storage. Nothing is there, so nothing is denied.
func (f *jsFiles) looksInMissingStorage(operation string, p jsParams) bool {
	return !f.hasStorage() && !f.script.Sandbox.Manifest.Capabilities.Storage && onlyLooks(operation, p) &&
		strings.HasPrefix(path.Clean(p.Path)+"/", storagePath+"/")
}

func onlyLooks(operation string, p jsParams) bool {
	switch operation {
	case "stat", "lstat", "access", "realpath", "readlink", "scandir", "readSmall":
		return true
	}
	return operation == "open" && openFlags(p.Flags)&(wasi.O_WRONLY|wasi.O_RDWR|wasi.O_CREAT|wasi.O_TRUNC) == 0
}
