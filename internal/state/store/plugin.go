package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

// A Plugin is a record with its checked manifest and catalog. Its module has not
// been read. The caller owns it, and may change the copy of the record.
type Plugin struct {
	Record
	Manifest *manifest.Manifest
	Catalog  *manifest.Catalog
	// Installed is false for a plugin from Bundled or Unstored, which has no record to update.
	Installed bool
	// ModuleDigest is the module's SHA-256 in hex, or "" if there is no module.
	ModuleDigest string
	// ReadModule returns the module, having checked it against its digest.
	ReadModule func() ([]byte, error)
	// AssetsDir and StorageDir are "" unless the manifest declares them.
	// StorageDir may not exist yet.
	AssetsDir, StorageDir string
	// Store is the store that the plugin came from.
	Store *Store
	// AsksForMore marks a bundled plugin that, in this binary, declares more than
	// the user accepted. It runs without that until it is updated.
	AsksForMore bool

	consented   *manifest.Manifest
	checkAssets func() error
}

// Access returns what both the manifest and the grant allow.
func (p *Plugin) Access() (*manifest.Access, error) { return manifest.Intersect(p.Manifest, p.Grant) }

// Unlisted reports whether p is a server, remote or waiting for its grant, that has yet to show what it offers.
func (p *Plugin) Unlisted() bool {
	return (strings.HasPrefix(p.Source, "remote:") || p.BareDigest != "") && p.Catalog.Empty()
}

// CheckAssets checks an installed plugin's assets against their digests. Once
// they have passed, it costs nothing.
func (p *Plugin) CheckAssets() error {
	if p.checkAssets == nil {
		return nil
	}
	return p.checkAssets()
}

// A Problem is an installed plugin that cannot be loaded.
type Problem struct {
	Name string
	// Err gives the cause and the fix.
	Err error
}

func (p Problem) Error() string { return p.Name + ": " + p.Err.Error() }

// Plugins loads every installed plugin, disabled ones included, sorted by name.
func (s *Store) Plugins() ([]*Plugin, []Problem) {
	names, err := s.Names()
	if err != nil {
		return nil, []Problem{{"plugins", err}}
	}
	if len(names) == 0 {
		return nil, nil
	}
	check := s.trustCheck()
	loaded, errs := make([]*Plugin, len(names)), make([]error, len(names))
	var group sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), len(names))
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(names); i += workers {
				loaded[i], errs[i] = s.plugin(names[i], check)
			}
		})
	}
	group.Wait()

	var plugins []*Plugin
	var problems []Problem
	for i, err := range errs {
		if err == nil {
			plugins = append(plugins, loaded[i])
		} else if !errors.Is(err, ErrNotInstalled) { // removed since it was listed
			problems = append(problems, Problem{names[i], err})
		}
	}
	return plugins, problems
}

// Plugin loads the plugin installed as name.
func (s *Store) Plugin(name string) (*Plugin, error) { return s.plugin(name, s.trustCheck()) }

func (s *Store) trustCheck() func(pack.Key) error {
	trusted, err := s.Trusted()
	return func(key pack.Key) error {
		if err != nil || trusted.Find(key) != nil {
			return err
		}
		return fmt.Errorf("its publisher's %s is no longer trusted. To trust it again: %s", key.Short(), term.Command("trust", "add", string(key)))
	}
}

func (s *Store) plugin(name string, trusted func(pack.Key) error) (*Plugin, error) {
	var failed string
	for {
		r, err := s.Record(name)
		if err != nil {
			return nil, err
		}
		if r.Publisher != "" {
			if err := trusted(r.Publisher); err != nil {
				return nil, err
			}
		}
		p, err := s.Load(r)
		// An update may have cleared the package away since the record was read.
		if !errors.Is(err, fs.ErrNotExist) || r.Digest == failed {
			return p, err
		}
		failed = r.Digest
	}
}

// Load loads the release that r names, whether or not its publisher is trusted.
func (s *Store) Load(r *Record) (*Plugin, error) {
	p := &Plugin{Record: *r, Installed: true, Store: s}
	load := p.loadPackage
	if r.Bundled {
		load = p.loadBundled
	}
	if err := load(); err != nil {
		return nil, err
	}
	p.locate(s.packageDir(r.Digest))
	p.SetProgram(r.Program)
	return p, nil
}

// Unstored returns the plugin that pkg would be under record r, without storing
// anything. Its assets are read from dir, which holds the package's files.
func (s *Store) Unstored(r Record, pkg *pack.Package, dir string) *Plugin {
	module := pkg.Module()
	p := &Plugin{Record: r, Manifest: pkg.Manifest, Catalog: pkg.Catalog, Store: s}
	p.ReadModule = func() ([]byte, error) { return module, nil }
	if module != nil {
		p.ModuleDigest = pack.Sum(module)
	}
	p.locate(dir)
	p.SetProgram(r.Program)
	return p
}

func (p *Plugin) locate(dir string) {
	if p.Manifest.Assets != "" && dir != "" {
		p.AssetsDir = filepath.Join(dir, filepath.FromSlash(p.Manifest.Assets))
	}
	if p.Manifest.Capabilities.Storage {
		p.StorageDir = p.Store.storageDir(&p.Record)
	}
}

func (s *Store) storageDir(r *Record) string { return filepath.Join(s.scope, "data", r.Owner()) }

func (p *Plugin) parse(manifestFile, catalogFile []byte) (err error) {
	if p.Manifest, err = manifest.Parse(manifestFile); err == nil {
		p.Catalog, err = manifest.ParseCatalog(catalogFile)
	}
	return err
}

func (p *Plugin) loadPackage() error {
	stored, err := p.Store.openPackage(&p.Record)
	if err != nil {
		return p.errDamaged(err)
	}
	manifestFile, err := stored.read(pack.ManifestFile)
	if err != nil {
		return p.errDamaged(err)
	}
	catalogFile, err := stored.read(pack.CatalogFile)
	if err != nil {
		return p.errDamaged(err)
	}
	// These are the bytes that were installed, so a failure is no damage: a newer mcprun wrote them.
	if err := p.parse(manifestFile, catalogFile); err != nil {
		return err
	}
	module, assets, record := p.Manifest.Module, p.Manifest.Assets, p.Record
	p.ModuleDigest = stored.sums[module]
	p.ReadModule = func() ([]byte, error) {
		data, err := stored.read(module)
		return data, record.errDamaged(err)
	}
	if assets != "" {
		var passed atomic.Bool
		p.checkAssets = func() (err error) {
			if !passed.Load() {
				err = stored.checkFolder(assets)
				passed.Store(err == nil)
			}
			return record.errDamaged(err)
		}
	}
	if module == "" {
		return nil
	}
	// Hashing every module would take longer than the rest of start-up together.
	// This catches an accident early; ReadModule is the check that counts.
	if info, err := os.Stat(stored.path(module)); err != nil || info.ModTime().UnixNano() != p.ModuleTime {
		_, err := p.ReadModule()
		return err
	}
	return nil
}

func (r *Record) errDamaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its installed files are damaged: %w. To repair them: %s", err, term.Command("update", r.Name))
}
