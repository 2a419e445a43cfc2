package author

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// stopDelay is how long an interrupted toolchain's children may hold its output open.
const stopDelay = 2 * time.Second

// A Builder turns a plugin's folder into a package.
type Builder struct {
	// Runtime asks a module for its catalog.
	Runtime *runtime.Runtime
	// SDK is the tree of SDK sources.
	SDK      fs.FS
	CacheDir string
	// Log takes the toolchains' messages.
	Log io.Writer
}

// Build runs the folder's toolchain, if it has source, checks the module and
// records its catalog. A module that mcprun could never run replaces nothing.
func (b *Builder) Build(ctx context.Context, dir string) (_ *pack.Package, err error) {
	m, err := ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	l, err := languageOf(dir, m)
	switch {
	case err != nil:
	case l != nil:
		if l.Interpreted {
			restore := remember(filepath.Join(dir, filepath.FromSlash(m.Module)))
			defer func() {
				if err != nil {
					restore()
				}
			}()
		}
		err = b.compile(ctx, dir, m, l)
	case m.Module != "" && !exists(dir, m.Module):
		err = fmt.Errorf("%s has neither the module %s nor source to build it from: "+
			"put the module there, or set lang under [build] in %s to one of %q", dir, m.Module, manifest.FileName, Languages())
	}
	if err != nil {
		return nil, err
	}
	pkg, err := pack.ReadDir(dir)
	if err != nil {
		// A damaged catalog is about to be replaced, so it must not stop the build.
		if os.Remove(filepath.Join(dir, pack.CatalogFile)) != nil {
			return nil, err
		}
		if pkg, err = pack.ReadDir(dir); err != nil {
			return nil, err
		}
	}
	if err := b.askCatalog(ctx, dir, pkg); err != nil {
		return nil, err
	}
	return pkg, atomicfile.Write(filepath.Join(dir, pack.CatalogFile), pkg.Files[pack.CatalogFile], 0o644)
}

// remember returns a function that puts a module back as it is now, or removes one that is new.
func remember(module string) (restore func()) {
	info, missing := os.Stat(module)
	data, err := pack.ReadFile(module, pack.MaxModuleSize)
	return func() { // the build's own error is the one to report
		if errors.Is(missing, fs.ErrNotExist) {
			_ = os.Remove(module)
		} else if missing == nil && err == nil && atomicfile.Write(module, data, 0o644) == nil {
			_ = os.Chtimes(module, time.Time{}, info.ModTime())
		}
	}
}

// Current returns the folder's package, and builds it first only if the source is
// newer than the module.
func (b *Builder) Current(ctx context.Context, dir string) (*pack.Package, error) {
	m, err := ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	l, err := languageOf(dir, m)
	if err != nil {
		return nil, err
	}
	module, err := os.Stat(filepath.Join(dir, m.Module))
	if err != nil || l != nil && sources(dir).newerThan(module.ModTime()) {
		return b.Build(ctx, dir)
	}
	pkg, err := pack.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	return pkg, b.askCatalog(ctx, dir, pkg)
}

// ReadManifest reads the manifest of a plugin's folder.
func ReadManifest(dir string) (*manifest.Manifest, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: name the one that holds %s", dir, manifest.FileName)
	}
	data, err := pack.ReadFile(filepath.Join(dir, manifest.FileName), manifest.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		abs, _ := filepath.Abs(dir)
		return nil, fmt.Errorf("%s has no %s: name a plugin's folder, or start one with: mcprun new NAME --lang go", abs, manifest.FileName)
	} else if err != nil {
		return nil, err
	}
	return manifest.Parse(data)
}

func (b *Builder) compile(ctx context.Context, dir string, m *manifest.Manifest, l *Language) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := b.restoreSDK(dir, l); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "mcprun-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	job := &Job{Dir: dir, Output: filepath.Join(scratch, "plugin.wasm"), Manifest: m, SDK: b.SDK, CacheDir: b.CacheDir, Log: b.Log}
	if err := l.Compile(ctx, job); err != nil {
		return errors.Join(ctx.Err(), err)
	}
	module, err := pack.ReadFile(job.Output, pack.MaxModuleSize)
	if err != nil {
		return err
	}
	if _, err := Inspect(module); err != nil {
		return err
	}
	target := filepath.Join(dir, filepath.FromSlash(m.Module))
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(target, module, 0o644)
}

// restoreSDK writes this binary's SDK to a folder that refers to one but has none.
// Deleting the copy is thus how an author upgrades it.
func (b *Builder) restoreSDK(dir string, l *Language) error {
	if exists(dir, SDKFolder) {
		return nil
	}
	for _, name := range matching(dir, l.Markers...) {
		text, _ := os.ReadFile(filepath.Join(dir, name)) // the toolchain reports what it cannot read
		if bytes.Contains(text, []byte(SDKFolder)) || bytes.Contains(text, []byte(`"mcprun.h"`)) {
			files := map[string][]byte{}
			if err := l.addSDK(files, b.SDK); err != nil {
				return err
			}
			return writeTree(dir, files)
		}
	}
	return nil
}

func (b *Builder) askCatalog(ctx context.Context, dir string, pkg *pack.Package) error {
	plugin := b.Runtime.Plugin(spec(dir, pkg))
	defer plugin.Close()
	catalog, err := plugin.Catalog(ctx)
	if err != nil && ctx.Err() == nil && pkg.Manifest.ABI.Traits().Server {
		return fmt.Errorf("the server did not list its tools: %w\n\nIt was started with no files and no network. "+
			"If it needs a variable, declare a setting or a secret with env = \"NAME\" in %s", err, manifest.FileName)
	} else if err != nil {
		return err
	}
	return pkg.SetCatalog(catalog)
}

// spec runs a folder's package with no grant.
func spec(dir string, pkg *pack.Package) runtime.Spec {
	s := runtime.Spec{Manifest: pkg.Manifest}
	if module := pkg.Module(); module != nil {
		s.Module = runtime.Module{Digest: pack.Sum(module), Read: func() ([]byte, error) { return module, nil }}
	}
	if pkg.Manifest.Assets != "" {
		s.Assets, _ = filepath.Abs(filepath.Join(dir, filepath.FromSlash(pkg.Manifest.Assets)))
	}
	return s
}

// UnratedTools names the package's tools for which the author stated no risk.
func (b *Builder) UnratedTools(ctx context.Context, dir string, pkg *pack.Package) ([]string, error) {
	if len(pkg.Manifest.Tools) == 0 {
		plugin := b.Runtime.Plugin(spec(dir, pkg))
		defer plugin.Close()
		return plugin.UnratedTools(ctx)
	}
	var asWritten manifest.Manifest // manifest.Parse fills in the default
	err := textfile.DecodeTOML(pkg.Files[manifest.FileName], &asWritten)
	var names []string
	for _, tool := range asWritten.Tools {
		if tool.Risk == 0 {
			names = append(names, tool.Name)
		}
	}
	return names, err
}
