package author

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// pollInterval is also how long a save must have settled. Polling, unlike file
	// events, works on network and container mounts and with any editor's way of saving.
	pollInterval = 150 * time.Millisecond
	// maxSources keeps a poll cheap in a folder that also holds bulk data.
	maxSources = 5000
)

// A snapshot tells one state of a folder's source from another.
type snapshot map[string]stamp

type stamp struct{ size, modified int64 }

// sources takes a snapshot of what a build depends on: all but hidden files,
// editors' leftovers and the build's own output.
func sources(dir string) snapshot {
	outputs, files := outputsOf(dir), snapshot{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case len(files) >= maxSources:
			return fs.SkipAll
		case slices.Contains(outputs, name) || isLeftover(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			if info, err := fs.Stat(os.DirFS(dir), name); err == nil {
				files[name] = stamp{info.Size(), info.ModTime().UnixNano()}
			}
		}
		return nil
	})
	return files
}

func outputsOf(dir string) []string {
	outputs := []string{pack.CatalogFile, TestFile}
	for _, l := range languages {
		for _, line := range l.Ignore {
			outputs = append(outputs, strings.Trim(line, "/"))
		}
	}
	m, err := ReadManifest(dir)
	if err != nil {
		return outputs
	}
	// A module that is built elsewhere is itself the source.
	if l, _ := languageOf(dir, m); l != nil {
		outputs = append(outputs, m.Module)
		if l.Generated != nil {
			outputs = append(outputs, l.Generated(m)...)
		}
	}
	return outputs
}

func isLeftover(name string) bool {
	return name[0] == '.' || name[0] == '#' || strings.HasSuffix(name, "~") || name == "__pycache__" ||
		slices.Contains([]string{pack.Extension, ".log", ".key", ".pub"}, path.Ext(name))
}

func (s snapshot) newerThan(t time.Time) bool {
	for _, file := range s {
		if file.modified > t.UnixNano() {
			return true
		}
	}
	return false
}

// Unbuilt returns a file of dir's source that has changed since its module was
// built, or "".
func Unbuilt(dir string, m *manifest.Manifest) string {
	module, err := os.Stat(filepath.Join(dir, m.Module))
	if l, _ := languageOf(dir, m); err != nil || l == nil {
		return ""
	}
	files := sources(dir)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		compiled := name != manifest.FileName && path.Ext(name) != ".md" && !strings.HasPrefix(name, path.Clean(m.Assets)+"/")
		if compiled && files[name].modified > module.ModTime().UnixNano() {
			return name
		}
	}
	return ""
}

// A Watcher notices saves in a plugin's folder.
type Watcher struct {
	dir  string
	seen snapshot
}

// Watch starts from the folder as it is now.
func Watch(dir string) *Watcher { return &Watcher{dir, sources(dir)} }

// Changed waits until the source differs from what it last returned for, and has
// settled. It returns false when ctx ends.
func (w *Watcher) Changed(ctx context.Context) bool {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for previous := w.seen; ; {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		now := sources(w.dir)
		if maps.Equal(now, previous) && !maps.Equal(now, w.seen) {
			w.seen = now
			return true
		}
		previous = now
	}
}

// InDevelopment returns the build pkg of the folder dir as the plugin name, with
// what installing it with the flags in typed would give it. With declared, typed
// rules add to the manifest's.
func InDevelopment(st *store.Store, name, dir string, pkg *pack.Package, typed manifest.Grant, declared bool) (*store.Plugin, error) {
	release := store.Release{Source: dir, Version: pkg.Manifest.Version, Digest: pkg.Digest()}
	p := st.Unstored(store.Record{Name: name, Origin: "dev " + dir, Release: release, Grant: grants.WithoutReplaced(pkg.Manifest.Consent(), typed)}, pkg, dir)
	if declared {
		p.Grant = pkg.Manifest.Consent()
	}
	return p, grants.Add(p, typed)
}
