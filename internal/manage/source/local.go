package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/driver/component"
	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

const foreignModule = "plugin.wasm"

func isWasm(data []byte) bool { return bytes.HasPrefix(data, []byte("\x00asm")) }

// foreignPackage wraps a hyper-mcp module, which has no manifest, in one that
// allows whatever the user's flags grant.
func foreignPackage(module []byte, fileName string, r *Request) (*pack.Package, error) {
	stem := strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(fileName), ".wasm"), "_", "-")
	name := cmp.Or(r.As, stem)
	if manifest.CheckName(name) != nil {
		if !r.Inspecting {
			return nil, fmt.Errorf("%s has no manifest to name it: add --as NAME", fileName)
		}
		name = "plugin"
	}
	m := &manifest.Manifest{
		Name: name, Version: "0.0.0", Module: foreignModule, ABI: manifest.ABIMCP, Foreign: true,
		Capabilities: manifest.Capabilities{
			Files:  manifest.FilesWrite,
			HTTP:   []string{"*"},
			Client: []string{"elicitation", "sampling", "roots"},
		},
	}
	return pack.New(pack.Files{pack.ManifestFile: m.Encode(), foreignModule: module})
}

// fetchLocal gets a bundled plugin, a folder or a file. A bundled name always
// wins, so that a folder in a cloned repository cannot pose as one.
func fetchLocal(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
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
	if component.Is(data) {
		return f, in.adoptComponent(ctx, r, f, data, filepath.Base(path), policyBeside(path))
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
	if name, _, _ := strings.Cut(source, "@"); name == "" && strings.Contains(source, "/") {
		return fmt.Errorf("there is no file named %s. For the npm package: %s", source, term.Command("install", npmPrefix+source))
	} else if space, _, _ := strings.Cut(name, "/"); strings.Contains(space, ".") && registry.CheckName(name) == nil {
		return fmt.Errorf("there is no file named %s. For the registry's entry: %s", source, term.Command("install", registry.Prefix+source))
	}
	var prefixes []string
	for _, s := range kinds {
		prefixes = append(prefixes, s.Prefix)
	}
	slices.Sort(prefixes)
	return fmt.Errorf("there is no bundled plugin or file named %s. A source is a bundled plugin (%s), a folder, a %s, .wasm, .js or .ts file, or starts with one of %s\nTo look for it: %s",
		source, strings.Join(store.BundledNames(), ", "), pack.Extension, strings.Join(prefixes, " "), term.Command("search", source))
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
