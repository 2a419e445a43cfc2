package quickjs

import (
	"strings"

	wasi "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// A server may change a data file that it came with, such as a list of notes. The
// new content goes to its storage, and from then on hides the module's. Code is
// always loaded from the module.

// mayChange reports whether a file of the module can have a copy in storage.
func (f *jsFiles) mayChange(name string) bool {
	return f.hasStorage() && !f.script.loader.module().Bundled && !strings.Contains(name, "/node_modules/")
}

// storagePathOf returns where the copy of a file of the module is kept.
func storagePathOf(name string) string {
	return appStorage + strings.TrimPrefix(name, jspack.AppFolder)
}

// wasChanged asks as the script would, since an image holds only while the answer does.
func (f *jsFiles) wasChanged(name string) bool {
	if !f.mayChange(name) {
		return false
	}
	_, err := f.script.loader.observe("access", object{"path": storagePathOf(name)})
	return err == nil
}

// copyToStorage readies a file of the module for writing.
func (f *jsFiles) copyToStorage(name string) error {
	gate, err := f.gate()
	if err != nil {
		return err
	}
	data, err := f.script.loader.module().Read(name)
	if err != nil {
		return wasi.EIO
	}
	f.makeAppFolder(gate, guestPath(name))
	// A half-written copy would hide the whole one.
	files, draft := gate.FS(), storagePathOf(name)+".draft"
	file, errno := files.OpenFile(draft, wasi.O_WRONLY|wasi.O_CREAT|wasi.O_TRUNC, 0)
	if errno != 0 {
		return errno
	}
	_, errno = file.Write(data)
	if closed := file.Close(); errno != 0 || closed != 0 {
		_ = files.Unlink(draft)
		return max(errno, closed)
	}
	return failed(files.Rename(draft, storagePathOf(name)))
}
