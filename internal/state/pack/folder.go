package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcprun/mcprun/manifest"
)

// ReadDir returns the unsigned package of a plugin's folder: plugin.toml, the
// module and the assets, and nothing else that lies there. It takes catalog.json
// only if that is no older than the manifest and the module; otherwise the
// caller has to ask the module.
func ReadDir(dir string) (*Package, error) {
	// A link in a cloned folder must not pull the user's own files into a package.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	f := &folder{fs: root.FS(), files: Files{}}
	if err := f.addPlugin(); errors.Is(err, errNoManifest) {
		return nil, fmt.Errorf("%s is not a plugin's folder: it has no %s", dir, ManifestFile)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Clean(dir), err)
	}
	return New(f.files)
}

var errNoManifest = errors.New("no manifest")

type folder struct {
	fs     fs.FS
	files  Files
	size   int64
	newest time.Time
}

func (f *folder) addPlugin() error {
	if err := f.add(ManifestFile, manifest.MaxSize); errors.Is(err, fs.ErrNotExist) {
		return errNoManifest
	} else if err != nil {
		return err
	}
	m, err := manifest.Parse(f.files[ManifestFile])
	if err != nil {
		return err
	}
	if module := m.Module; module != "" {
		if err := f.add(module, MaxModuleSize); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the module %s is missing: run mcprun build there first", module)
		} else if err != nil {
			return err
		}
	}
	// A manifest that lists its own tools is its own catalog.
	if info, err := fs.Stat(f.fs, CatalogFile); err == nil && !m.DeclaresTools() && !info.ModTime().Before(f.newest) {
		if err := f.add(CatalogFile, maxCatalogSize); err != nil {
			return err
		}
	}
	if m.Assets == "" {
		return nil
	}
	return f.addAssets(m.Assets)
}

func (f *folder) addAssets(dir string) error {
	if info, err := fs.Stat(f.fs, dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the assets folder %s is missing, or is not a folder inside the plugin's", dir)
	}
	return fs.WalkDir(f.fs, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case entry.Type()&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a symbolic link, which a package cannot hold: replace it with a copy", name)
		case len(f.files) >= maxFiles:
			return fmt.Errorf("%s has too many files: the limit is %d", dir, maxFiles)
		}
		return f.add(name, MaxSize)
	})
}

func (f *folder) add(name string, limit int64) error {
	info, err := fs.Stat(f.fs, name)
	if err != nil {
		if _, linkErr := fs.ReadLink(f.fs, name); linkErr == nil {
			return fmt.Errorf("%s is a symbolic link that does not lead to a file in the folder: replace it with a copy", name)
		}
		return err
	}
	switch f.size += info.Size(); {
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", name)
	case info.Size() > limit:
		return errTooLarge(name, limit)
	case f.size > MaxSize:
		return errTooLarge("the plugin", MaxSize)
	}
	if info.ModTime().After(f.newest) {
		f.newest = info.ModTime()
	}
	f.files[name], err = fs.ReadFile(f.fs, name)
	return err
}
