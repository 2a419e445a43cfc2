package install

import (
	"context"
	"fmt"
	"os"

	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// Complete gives pkg a catalog if it has none, from its manifest or by asking
// its module, and checks the catalog.
func (in *Installer) Complete(ctx context.Context, pkg *pack.Package) (err error) {
	m := pkg.Manifest
	if pkg.Catalog == nil {
		var catalog *manifest.Catalog
		if m.DeclaresTools() {
			catalog, err = m.Catalog()
		} else {
			catalog, err = in.AskCatalog(ctx, pkg, nil)
		}
		if err == nil {
			err = pkg.SetCatalog(catalog)
		}
		if err != nil {
			return err
		}
	}
	if err := m.CheckCatalog(pkg.Catalog); err != nil {
		return fmt.Errorf("%s cannot be used: %w", m.Name, err)
	}
	return nil
}

// AskCatalog compiles pkg's module and asks it what it offers. It runs with the
// given settings, and with no grant, secret or storage.
func (in *Installer) AskCatalog(ctx context.Context, pkg *pack.Package, settings map[string]string) (catalog *manifest.Catalog, err error) {
	var dir string
	if pkg.Manifest.Assets != "" {
		if dir, err = os.MkdirTemp("", "mcprun-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		if err := store.Unpack(pkg, dir); err != nil {
			return nil, err
		}
	}
	record := store.Record{Name: pkg.Manifest.Name, Grant: manifest.Grant{Settings: settings}}
	if pkg.Manifest.ABI.Traits().Remote {
		record.Grant.Accepted.HTTP = pkg.Manifest.Capabilities.HTTP // which reach public addresses only
	}
	err = in.run(in.Store.Unstored(record, pkg, dir), func(p *runtime.Plugin) (err error) {
		catalog, err = p.Catalog(ctx)
		return err
	})
	return catalog, err
}

// Check compiles p's module into the cache, and fails if it could never answer
// a call. pkg holds p's files, and is nil for a bundled plugin.
func (in *Installer) Check(ctx context.Context, p *store.Plugin, pkg *pack.Package) error {
	switch abi := p.Manifest.ABI.Traits(); {
	case pkg == nil:
		return in.run(p, func(p *runtime.Plugin) error { return p.Precompile(ctx) })
	case !abi.Server && !abi.Remote:
		// Only a module that has started is known to fit its ABI.
		_, err := in.AskCatalog(ctx, pkg, p.Grant.Settings)
		return err
	}
	// An ordinary server may not start without its secrets.
	return in.run(p, func(p *runtime.Plugin) error { return p.Compile(ctx) })
}

func (in *Installer) run(p *store.Plugin, use func(*runtime.Plugin) error) error {
	access, err := p.Access()
	if err != nil {
		return err
	}
	spec := sandbox.Spec(p, access)
	spec.Storage, spec.Secrets, spec.Login = "", nil, nil
	runner := in.Runtime.Plugin(spec)
	defer runner.Close()
	defer in.UI.Working("Compiling " + p.Name)()
	if err := use(runner); err != nil && p.Manifest.Foreign {
		return fmt.Errorf("%s cannot be used as a hyper-mcp plugin: %w\nAny other module needs a plugin.toml beside it that names its abi; then install that folder", p.Name, err)
	} else if err != nil {
		return fmt.Errorf("%s cannot be used: %w", p.Name, err)
	}
	return nil
}
