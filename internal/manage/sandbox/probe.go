package sandbox

import (
	"context"
	"fmt"
	"os"

	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A Probe runs a plugin outside any server, to learn what it offers or whether it works.
type Probe struct {
	Store   *store.Store
	UI      consent.User
	Runtime *runtime.Runtime
	// Log, if set, is where Runtime logs.
	Log *Tail
	// Limits, where set, override those of every plugin that is run.
	Limits manifest.Limits
}

// Complete gives pkg a catalog if it has none, from its manifest or by asking
// its module, and checks the catalog.
func (b *Probe) Complete(ctx context.Context, pkg *pack.Package) (err error) {
	m := pkg.Manifest
	if pkg.Catalog == nil {
		var catalog *manifest.Catalog
		if m.DeclaresTools() {
			catalog, err = m.Catalog()
		} else {
			catalog, err = b.AskCatalog(ctx, pkg, nil)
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
func (b *Probe) AskCatalog(ctx context.Context, pkg *pack.Package, settings map[string]string) (catalog *manifest.Catalog, err error) {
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
	err = b.run(b.Store.Unstored(record, pkg, dir), func(p *runtime.Plugin) (err error) {
		catalog, err = p.Catalog(ctx)
		return err
	})
	return catalog, err
}

// Check compiles p's module into the cache, and fails if it could never answer
// a call. pkg holds p's files, and is nil for a bundled plugin.
func (b *Probe) Check(ctx context.Context, p *store.Plugin, pkg *pack.Package) error {
	switch abi := p.Manifest.ABI.Traits(); {
	case pkg == nil:
		return b.run(p, func(p *runtime.Plugin) error { return p.Precompile(ctx) })
	case !abi.Server && !abi.Remote && !abi.Component:
		// Only a module that has started is known to fit its ABI.
		_, err := b.AskCatalog(ctx, pkg, p.Grant.Settings)
		return err
	}
	// An ordinary server may not start without its secrets.
	return b.run(p, func(p *runtime.Plugin) error { return p.Compile(ctx) })
}

func (b *Probe) run(p *store.Plugin, use func(*runtime.Plugin) error) error {
	bare := func(spec *runtime.Spec) { spec.Storage, spec.Secrets, spec.Login = "", nil, nil }
	if err := b.Use(p, "Compiling "+p.Name, bare, use); err != nil && p.Manifest.Foreign && !p.Manifest.ABI.Traits().Component {
		return fmt.Errorf("%s cannot be used as a hyper-mcp plugin: %w\nAny other module needs a plugin.toml beside it that names its abi; then install that folder", p.Name, err)
	} else if err != nil {
		return fmt.Errorf("%s cannot be used: %w", p.Name, err)
	}
	return nil
}

// AskServer reads what the server of the remote plugin p offers. edit changes how it is asked.
func (b *Probe) AskServer(ctx context.Context, p *store.Plugin, edit func(*runtime.Spec)) (catalog *manifest.Catalog, err error) {
	err = b.Use(p, "Asking "+p.Name+" what it offers", func(spec *runtime.Spec) {
		spec.Catalog = nil
		edit(spec)
	}, func(runner *runtime.Plugin) (err error) {
		catalog, err = runner.Catalog(ctx)
		return err
	})
	return catalog, err
}

// Use lends p to use, under its grant and as edit changes its spec, while the user sees label.
func (b *Probe) Use(p *store.Plugin, label string, edit func(*runtime.Spec), use func(*runtime.Plugin) error) error {
	rules, err := managed.Current()
	if err != nil {
		return err
	}
	p = new(*p)
	// What may not be installed may still be looked at, or built by its author, with no folder.
	if err := policy.Bind(rules, p); err != nil && (len(p.Grant.Paths) > 0 || p.Unconfined()) {
		return err
	}
	access, err := p.Access()
	if err != nil {
		return err
	}
	spec := Spec(p, access)
	spec.Limits = b.Limits.Or(spec.Limits)
	edit(&spec)
	runner := b.Runtime.Plugin(spec)
	defer runner.Close()
	defer b.UI.Working(label)()
	return use(runner)
}
