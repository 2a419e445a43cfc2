package jsbuild

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

const (
	// maxDataFile admits a large API description, and leaves out models and programs.
	maxDataFile = 16 << 20
	// maxData and maxDataFiles keep a module well below its own limits.
	maxData      = 48 << 20
	maxDataFiles = 5000
	// maxDataName is the longest path that a module's archive takes.
	maxDataName = 250
)

// appFiles returns the files that the server may read beside its code: the
// package.json of each package that asks where it is and, for a published
// package, its data. An author's folder may hold private files, so nothing else
// is taken from one.
func (b *bundling) appFiles() (map[string][]byte, error) {
	files, size := map[string][]byte{}, int64(0)
	add := func(file string) {
		name := path.Join(jspack.AppFolder, b.nameOf(file))
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() || files[name] != nil || len(name) > maxDataName ||
			info.Size() > maxDataFile || size+info.Size() > maxData || len(files) == maxDataFiles {
			return
		}
		if data, err := os.ReadFile(file); err == nil {
			files[name], size = data, size+info.Size()
		}
	}
	add(filepath.Join(b.Dir, PackageFile))
	for file := range b.located {
		if folder, _ := packageOf(filepath.ToSlash(file)); folder != "" {
			add(filepath.Join(folder, PackageFile))
		}
	}
	// The main file's folder must exist, since servers keep their data in it.
	files[path.Join(jspack.AppFolder, b.nameOf(b.Entry))] = []byte{}
	if b.Root == "" || len(b.located) == 0 {
		return files, nil
	}
	return files, filepath.WalkDir(b.Dir, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "node_modules":
			return fs.SkipDir
		case !isCode(file):
			add(file)
		}
		return nil
	})
}

func isCode(file string) bool {
	return slices.Contains(strings.Fields(".js .mjs .cjs .ts .mts .cts .tsx .map .node .wasm .exe .tsbuildinfo"), filepath.Ext(file))
}
