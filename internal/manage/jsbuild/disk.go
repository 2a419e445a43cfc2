package jsbuild

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
)

// slashed returns an absolute path as the resolver spells it: C:\a is /C:/a.
func slashed(file string) string { return "/" + strings.TrimPrefix(filepath.ToSlash(file), "/") }

// native is the inverse of slashed.
func native(file string) string {
	if rest := filepath.FromSlash(file[1:]); filepath.VolumeName(rest) != "" {
		return rest
	} else if filepath.Separator != '/' && strings.Count(file, "/") > 1 {
		return filepath.FromSlash("/" + file) // a share, whose two slashes became one
	}
	return file
}

// below returns the path of file inside dir, which is "" for dir itself.
func below(dir, file string) (relative string, ok bool) {
	rest, ok := strings.CutPrefix(file+"/", strings.TrimSuffix(dir, "/")+"/")
	return strings.TrimSuffix(rest, "/"), ok
}

// A disk is the builder's one way to files. For a stranger's package, nothing
// outside the folder that npm installed it into exists, by a link or otherwise.
type disk struct {
	server Server
	real   map[string]string
}

// RealPath returns "" for a path that is absent or out of bounds.
func (d *disk) RealPath(file string) string {
	real, known := d.real[file]
	if !known {
		if found, err := places.EvalLinks(native(file)); err == nil && d.server.holds(found) {
			real = slashed(found)
		}
		d.real[file] = real
	}
	return real
}

func (d *disk) Kind(file string) jsload.Kind {
	switch info, err := os.Stat(native(file)); {
	case err != nil || d.RealPath(file) == "":
		return jsload.Absent
	case info.IsDir():
		return jsload.Folder
	case info.Mode().IsRegular():
		return jsload.File
	}
	return jsload.Absent
}

func (d *disk) Read(file string, limit int) ([]byte, error) {
	if d.Kind(file) != jsload.File {
		return nil, os.ErrNotExist
	}
	if info, err := os.Stat(native(file)); err == nil && info.Size() > int64(limit) {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return os.ReadFile(native(file))
}
