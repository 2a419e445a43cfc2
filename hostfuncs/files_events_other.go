//go:build !linux

package hostfuncs

import "io/fs"

// folderEvents saves nothing here: see the one for Linux.
type folderEvents struct{}

func (*folderEvents) still(_ map[string]fs.FileInfo, unchanged func() bool) bool { return unchanged() }
