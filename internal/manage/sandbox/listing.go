package sandbox

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A Listing is how one attempt to have a server list its tools went.
type Listing struct {
	// Catalog is set, though it may be empty, unless Err is.
	Catalog *manifest.Catalog
	Err     error
	// Failure is Err's text, with the secrets blanked.
	Failure string
	// Denials are what the gates refused it meanwhile, and Log the end of what it logged.
	Denials []*hostfuncs.Denial
	Log     string
	// Posts are the origins that it sent a POST.
	Posts []string
}

// ListBare asks the server p for its tools with its settings alone: no grant,
// secret or storage, and a scratch folder in the place of the user's files. If it
// answers, then, unless nil, may go on to call it there.
func (b *Probe) ListBare(ctx context.Context, p store.Plugin, then func(*runtime.Plugin, *manifest.Catalog)) Listing {
	p.Grant = manifest.Grant{Settings: p.Grant.Settings}
	return b.list(ctx, &p, func(spec *runtime.Spec) { spec.Storage, spec.Secrets, spec.Scratch = "", nil, true }, then)
}

// ListGranted asks the server p for its tools under its grant, but with no power
// to change files: its folders are read-only, and its storage is thrown away.
// given holds the secrets that are not stored yet.
func (b *Probe) ListGranted(ctx context.Context, p store.Plugin, given map[string]store.SecretValue) Listing {
	p.Grant.Paths, p.StorageDir = slices.Clone(p.Grant.Paths), ""
	for i := range p.Grant.Paths {
		p.Grant.Paths[i].Write = false
	}
	if len(p.Grant.Paths) > 0 { // without any, the runtime gives it a scratch folder
		dir, err := os.MkdirTemp("", "mcprun-")
		if err != nil {
			return Listing{Err: err}
		}
		defer func() { _ = atomicfile.RemoveTree(dir) }() // it is among the temporary files
		p.StorageDir = dir
	}
	return b.list(ctx, &p, func(spec *runtime.Spec) { spec.Secrets = WithGiven(spec.Secrets, spec.Access, given) }, nil)
}

func (b *Probe) list(ctx context.Context, p *store.Plugin, edit func(*runtime.Spec), then func(*runtime.Plugin, *manifest.Catalog)) (l Listing) {
	b.Log.Take()
	p.Catalog = nil
	l.Err = b.Use(p, "Asking "+p.Name+" what it offers", edit, func(runner *runtime.Plugin) (err error) {
		// An upstream server or a token's issuer is asked by POST.
		gates := &hostfuncs.Call{Risk: manifest.RiskWrite}
		l.Catalog, err = runner.CatalogAsGranted(ctx, &runtime.Call{Gates: gates})
		if l.Denials, l.Posts, l.Log = gates.Denials(), gates.Posts(), b.Log.Take(); err == nil && then != nil {
			then(runner, l.Catalog)
		}
		if err != nil {
			l.Failure = runner.Scrub(err.Error())
		} else if text := string(l.Catalog.Encode()); runner.Scrub(text) != text { // it is stored, and shown to the model
			l.Catalog, err = manifest.ParseCatalog([]byte(runner.Scrub(text)))
		}
		return err
	})
	return l
}

// A Tail keeps the last lines that plugins logged. A nil one keeps none.
type Tail struct {
	mu    sync.Mutex
	lines []string
}

// Add has the form of runtime.Options.Log.
func (t *Tail) Add(_, _, message string) {
	const maxLines = 200
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines[max(0, len(t.lines)-maxLines):], message)
}

// Take returns the lines, and forgets them.
func (t *Tail) Take() string {
	if t == nil {
		return ""
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.Join(t.lines, "\n")
	t.lines = nil
	return text
}
