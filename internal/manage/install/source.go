package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Source is one kind of place that plugins come from.
type Source struct {
	// Prefix starts the sources of this kind, as in "oci://".
	Prefix string
	// NeverSigned refuses a request without --unsigned before anything is fetched.
	NeverSigned bool
	// Options names the keys of Request.Options that this kind takes.
	Options []string
	// Fetch gets r.Source, storing nothing. It may add to r.Grant and r.Secrets
	// what the user agreed to when asked.
	Fetch func(ctx context.Context, in *Installer, r *Request) (*Fetched, error)
}

// Fetched is what a source yields.
type Fetched struct {
	// Package is nil for a bundled plugin. If it has no catalog, its module is asked.
	Package *pack.Package
	// Source is what update asks again, by default the request's. A kind of source
	// that names versions sets Origin to Source without its @VERSION or :TAG.
	Source, Origin string
	// Pin is what Source resolved to this time, if that is worth showing.
	Pin string
	// NoCode marks a package that mcprun wrote itself and that holds nothing to
	// run, so that it needs no signature.
	NoCode bool
	// Notes are added to the consent screen.
	Notes []string
	// Installed, if set, is called once the plugin is stored.
	Installed func(ctx context.Context, p *store.Plugin) error

	// unlisted is why a remote server's catalog is empty, if it is.
	unlisted error
}

// continues reports whether f comes from the same place as the release that was
// installed from source: the same folder or address, or another version of it.
func (f *Fetched) continues(source string) bool {
	if rest, ok := strings.CutPrefix(source, f.Origin); ok && f.Origin != "" {
		return rest == "" || rest[0] == '@' || rest[0] == ':'
	}
	return source == f.Source || filepath.IsAbs(source) && within(source, f.Source) && within(f.Source, source)
}

var sources []Source

// Register adds a kind of source. Call it from init.
func Register(s Source) { sources = append(sources, s) }

func sourceFor(source string) Source {
	for _, s := range sources {
		if len(source) >= len(s.Prefix) && strings.EqualFold(source[:len(s.Prefix)], s.Prefix) {
			return s
		}
	}
	return Source{Fetch: fetchLocal}
}

// fetchLocal gets a bundled plugin, a folder or a file. A bundled name always
// wins, so that a folder in a cloned repository cannot pose as one.
func fetchLocal(_ context.Context, _ *Installer, r *Request) (*Fetched, error) {
	if slices.Contains(store.BundledNames(), r.Source) {
		return &Fetched{}, nil
	}
	located, err := manifest.ParsePathGrant(r.Source, false)
	if err != nil {
		return nil, err
	}
	path := located.Path
	if filepath.Base(path) == pack.ManifestFile {
		path = filepath.Dir(path)
	}
	f := &Fetched{Source: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errNoSource(r.Source)
	case err != nil:
		return nil, err
	case info.IsDir():
		f.Package, err = pack.ReadDir(path)
		return f, err
	}
	data, err := pack.ReadFile(path, pack.MaxSize)
	if err != nil {
		return nil, err
	}
	f.Package, err = decode(data, filepath.Base(path), r)
	return f, err
}

func errNoSource(source string) error {
	if near := textfile.Nearest(source, store.BundledNames()); near != "" {
		return fmt.Errorf("there is no bundled plugin or file named %s: did you mean %s?", source, near)
	}
	if filepath.IsAbs(source) || strings.HasPrefix(source, ".") {
		return fmt.Errorf("%s does not exist", source)
	}
	var prefixes []string
	for _, s := range sources {
		prefixes = append(prefixes, s.Prefix)
	}
	slices.Sort(prefixes)
	return fmt.Errorf("there is no bundled plugin or file named %s. A source is a bundled plugin (%s), a folder, a %s or .wasm file, or starts with one of %s",
		source, strings.Join(store.BundledNames(), ", "), pack.Extension, strings.Join(prefixes, " "))
}

// decode reads a package or a bare module, whichever data is.
func decode(data []byte, fileName string, r *Request) (*pack.Package, error) {
	if isWasm(data) {
		return foreignPackage(data, fileName, r)
	}
	if !pack.IsZip(data) {
		return nil, fmt.Errorf("%s is neither an mcprun package nor a WebAssembly module: it %s", fileName, looksLike(data))
	}
	pkg, err := pack.Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s is refused: %w", fileName, err)
	}
	return pkg, nil
}

func looksLike(data []byte) string {
	switch head := strings.TrimSpace(string(data[:min(len(data), 64)])); {
	case len(data) == 0:
		return "is empty"
	case strings.HasPrefix(head, "<"):
		return "looks like a web page, so use the link that downloads the file itself"
	case strings.HasPrefix(head, "version https://git-lfs"):
		return "is a Git LFS pointer, so run git lfs pull"
	}
	return "does not start as a zip or a module does"
}
