package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/adopt"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// convert bundles the server, finds out what it needs, and gives f its package.
// If the server lists no tools without a grant, f says why.
func (n *npmInstall) convert(ctx context.Context, fetched *jsbuild.Fetched, f *Fetched) error {
	done := n.in.UI.Working("Bundling " + n.name)
	built, err := jsbuild.Build(ctx, fetched.Server, n.in.Store.CacheDir())
	if done(); err != nil {
		return fmt.Errorf("%s cannot be sandboxed: %w", n.name, adopt.BeyondWasm(err))
	}
	n.survey = built.Survey
	n.server = &adopt.Server{Name: n.name, Survey: n.survey, Args: n.r.Options[optionArgs], Installed: n.r.Installed()}
	return n.list(ctx, fetched.Package, built.Module, f)
}

// list is the part of convert that is the same for a native server, which has no module.
func (n *npmInstall) list(ctx context.Context, about *jsbuild.Package, module []byte, f *Fetched) (err error) {
	n.in.Limits = n.in.Limits.Or(n.current.Limits)
	n.tellServer()
	var listing *sandbox.Listing
	isNew := !n.r.Updating && n.r.Digest == ""
	if isNew {
		if listing, err = n.try(ctx, n.manifest(about), module); err != nil {
			return err
		}
	}
	m := n.manifest(about)
	if err := n.declareSecrets(m); err != nil {
		return err
	}
	p, err := n.wrap(m, module, &f.Package)
	if err != nil {
		return err
	}
	if listing == nil && isNew {
		listing = new(n.server.List(ctx, &n.in.Probe, *p))
	} else if listing == nil {
		listing = new(n.in.ListBare(ctx, *p, nil))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f.Server, f.Notes = n.server, append(f.Notes, n.server.Notes()...)
	if broken := n.server.Broken(); broken != "" {
		f.Warnings = append(f.Warnings, broken)
	}
	if refusal := n.server.Refuse(*listing); refusal != nil && refusal.Final {
		return refusal
	} else if refusal != nil {
		f.Unlisted, listing.Catalog = refusal, new(manifest.Catalog)
	}
	return f.Package.SetCatalog(listing.Catalog)
}

// wrap makes the server's package, and returns it as a plugin with nothing but its settings.
func (n *npmInstall) wrap(m *manifest.Manifest, module []byte, pkg **pack.Package) (_ *store.Plugin, err error) {
	files := pack.Files{pack.ManifestFile: m.Encode(), m.Module: module}
	record := store.Record{Name: m.Name, Grant: manifest.Grant{Settings: n.server.Grant.Settings}}
	if n.native != nil {
		files, record.Program = n.asNative(m), n.native.Program
	}
	if *pkg, err = pack.New(files); err != nil {
		return nil, fmt.Errorf("%s cannot be installed: %w", n.name, err)
	}
	return n.in.Store.Unstored(record, *pkg, ""), nil
}

// tellServer brings what is known of the server in line with the request.
func (n *npmInstall) tellServer() {
	n.server.Grant = grants.Merge(grants.WithoutReplaced(n.current.Grant, n.r.Grant), n.r.Grant)
	n.server.Given = slices.Concat(n.secretKeys(), n.r.Options[optionPassEnv])
	n.server.Hidden = lists.Filter(lists.Union(n.secretKeys(), nil), func(key string) bool { return !slices.Contains(n.secrets, npmSecret{key, "expose"}) })
}

func (n *npmInstall) secretKeys() (keys []string) {
	for _, s := range n.secrets {
		keys = append(keys, s.key)
	}
	return keys
}

// try runs the server with no grant, and offers the user what it turns out to need.
// It returns the listing if asking the finished package would give the same.
func (n *npmInstall) try(ctx context.Context, m *manifest.Manifest, module []byte) (*sandbox.Listing, error) {
	p, err := n.wrap(m, module, new(*pack.Package))
	if err != nil {
		return nil, err
	}
	listing, same := n.server.Try(ctx, &n.in.Probe, *p, n.secretKeys())
	if refusal := n.server.Refuse(listing); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if refusal != nil && refusal.Limit {
		return &listing, nil // and a second wait would show no more
	}
	if n.r.GrantMentioned {
		err = n.grantNeeds()
	} else if !n.r.Yes && n.current.Name == "" && n.in.UI.Interactive() && !n.r.Inspecting {
		err = n.offerNeeds(ctx)
	}
	if !same || len(n.secrets) > 0 {
		return nil, err
	}
	return &listing, err
}

// grantNeeds keeps a server working that until now could reach anything.
func (n *npmInstall) grantNeeds() error {
	if broken := n.server.Broken(); broken != "" {
		return adopt.NotInWasm("under mcprun " + broken)
	}
	var values []string
	for _, key := range lists.Keys(n.r.Secrets) {
		values = append(values, n.r.Secrets[key].Present())
	}
	sites, g := n.server.Sites(true, values...), &n.r.Grant
	if n.server.Browser {
		g.HTTP = lists.Union(g.HTTP, []string{"*"})
	}
	g.HTTP, g.TCP = lists.Union(g.HTTP, slices.Concat(sites, n.server.Queries(sites))), lists.Union(g.TCP, n.server.Hosts(values...))
	n.tellServer()
	for _, key := range lists.Keys(n.r.Secrets) {
		// No placeholder can stand for an address, a list of headers or a JSON document.
		if value := n.r.Secrets[key].Present(); n.server.MustSee(key) || strings.Contains(value, "://") || strings.HasPrefix(value, "{") || headerList().MatchString(value) {
			n.addSecret(key, "expose")
		}
	}
	return nil
}

var headerList = lazy.Regexp(`^(?i)(authorization|x-[a-z-]+) ?[:=]`)

// offerNeeds asks, at a first install, about each thing that the server seems to
// need. Without a yes it stays a suggestion.
func (n *npmInstall) offerNeeds(ctx context.Context) (err error) {
	s, g := n.server, &n.r.Grant
	offer := func(question string, subjects []string, take func(string)) {
		for _, subject := range subjects {
			var yes bool
			if err == nil {
				yes, err = n.in.UI.Confirm(ctx, fmt.Sprintf(question, term.Clean(subject)))
			}
			if yes {
				take(subject)
			}
		}
		n.tellServer()
	}
	addHTTP := func(rule string) { g.HTTP = append(g.HTTP, rule) }
	if len(g.HTTP) == 0 {
		offer("It uses %s. May it reach that site?", s.Sites(false), addHTTP)
	}
	offer("Its read-only tools send their queries by POST. Allow %s?", s.Queries(s.GrantedSites()), addHTTP)
	offer("It connects to %s. May it?", s.Hosts(), func(rule string) { g.TCP = append(g.TCP, rule) })
	offer("It is given a database, and needs its folder to change it. May it read and change %s?", s.DatabaseFolders(), func(path string) {
		g.Paths = append(g.Paths, manifest.PathGrant{Path: path, Write: true})
	})
	offer("It is given the path %s. May it read there?", s.Paths(), func(path string) { g.Paths = append(g.Paths, manifest.PathGrant{Path: path}) })
	credentials := lists.Filter(s.Unset(), jsbuild.IsSecret)
	if n.r.Entry != nil && len(n.secrets) > 0 { // the entry names those that it needs, and the rest are other ways to log in
		credentials = nil
	}
	offer("It reads %s, and must see the value. Give it that as a secret?", lists.Filter(credentials, s.MustSee), func(key string) { n.addSecret(key, "expose") })
	if len(g.HTTP) > 0 { // or a secret would have nowhere to go
		hidden := slices.DeleteFunc(credentials, s.MustSee)
		offer("It reads %s. Give it that as a secret, which it will not see?", hidden, func(key string) { n.addSecret(key, "") })
	}
	if err == nil {
		*g, err = grants.Check(n.in.Store, *g)
	}
	return err
}

func (n *npmInstall) addSecret(key, how string) {
	n.secrets = append(n.secrets, npmSecret{key, how})
	if how != "" {
		key += ":" + how
	}
	n.r.Options[optionSecret] = append(n.r.Options[optionSecret], key)
	n.tellServer()
}

// Stored is the kind for an installed server that has yet to list its tools. It fetches nothing.
var Stored = Kind{Fetch: func(_ context.Context, in *Env, r *Request) (*Fetched, error) {
	record, err := in.Store.Record(r.As)
	if err != nil {
		return nil, err
	}
	f := &Fetched{Source: record.Source, Origin: record.Origin, Pin: record.Pin, Signature: record.Signature, Program: record.Program, Unlisted: fmt.Errorf("%s has no grant to list its tools under", r.As)}
	if f.Package, err = in.Store.Package(record); err != nil {
		return nil, err
	}
	m := f.Package.Manifest
	f.Server = &adopt.Server{
		Name: r.As, Installed: r.As, Args: m.Args, Given: slices.Concat(lists.Keys(m.Secrets), m.Capabilities.Env),
		Native: record.Program != nil, Unconfined: record.Unconfined(),
		Survey: jsbuild.Survey{Variables: lists.Keys(m.Config), Network: true, Tools: true},
	}
	return f, nil
}}
