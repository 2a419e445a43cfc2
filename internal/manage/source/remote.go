package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

const (
	remotePrefix = "remote:"
	// optionHeader holds header lines. One with {} carries a secret, and makes it required.
	optionHeader = "header"
	// optionClient holds what the server may ask of the client, besides elicitation.
	optionClient = "client"
)

func init() {
	Register(Kind{Prefix: remotePrefix, NoCode: true, Fetch: fetchRemote, Options: []Option{
		{Name: optionHeader, Usage: "send a remote: server the header `LINE`, with {} in place of a secret, as in 'X-API-Key: {}'"},
		{Name: optionClient, Usage: "let a remote: server use the client `FEATURE` sampling or roots"},
	}})
}

// fetchRemote writes a package for a server, with what it offers now. If it
// wants credentials first, the catalog stays empty until the user has given them.
func fetchRemote(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
	address, err := parseRemote(r.Source[len(remotePrefix):])
	if err != nil {
		return nil, err
	}
	m, err := remoteManifest(address, r)
	if err != nil {
		return nil, err
	}
	f := &Fetched{Source: remotePrefix + m.URL}
	if f.Package, err = pack.New(pack.Files{pack.ManifestFile: m.Encode()}); err != nil {
		return nil, fmt.Errorf("%s cannot be installed: %w", f.Source, err)
	}
	// The user typed this host, so it may be a private one.
	typed := m.Capabilities.HTTP
	record := store.Record{Name: m.Name, Origin: f.Source}
	current, err := in.Store.Plugin(m.Name)
	replaces := err == nil && !r.Inspecting && current.Manifest.ABI.Traits().Remote && current.Publisher == ""
	same := replaces && current.Manifest.URL == m.URL
	// Another address gets no token before the user has accepted it, even on the same host.
	if same || replaces && r.AcceptChanges {
		record.Origin, record.Limits = current.Origin, current.Limits // for its secrets and its login
	}
	if len(r.Grant.HTTP) == 0 && (!same || !r.Updating) && r.Entry == nil {
		r.Grant.HTTP = typed
	}
	switch {
	case r.Entry != nil: // a private address takes the user's own rule
		if record.Grant.Accepted.HTTP, record.Grant.HTTP = typed, r.Grant.HTTP; replaces {
			record.Grant.HTTP = lists.Union(r.Grant.HTTP, current.Grant.HTTP)
		}
	case r.FromProject && !same:
		record.Grant.Accepted.HTTP = typed // a cloned file must not make mcprun post to a private address unasked
	default:
		record.Grant.HTTP = typed
	}
	if address.Scheme == "http" && !isLoopback(address.Hostname()) {
		f.Notes = append(f.Notes, "its address is http, so your calls and any token cross the network unencrypted.")
	}

	// Nor may a cloned file have the user's variables sent unasked.
	record.Grant.Accepted.Env = m.Capabilities.Env
	if r.FromProject && len(m.Capabilities.Env) > 0 && (!same || len(lists.Minus(m.Capabilities.Env, current.Grant.Accepted.Env)) > 0) {
		f.Notes = append(f.Notes, "its headers hold your variables, so it is asked for its tools only once you have accepted it.")
		return f, f.Package.SetCatalog(new(manifest.Catalog))
	}

	catalog, err := in.askServer(ctx, in.Store.Unstored(record, f.Package, ""), r.Secrets)
	if denial, denied := errors.AsType[*hostfuncs.Denial](err); denied && r.Entry != nil && len(denial.Flag) > 0 {
		return nil, fmt.Errorf("%s %w, and an entry cannot allow that. If you trust it: %s", m.Name, denial, term.Command("install", registry.Prefix+r.Entry.Name, "--as", m.Name, "--http", typed[0]))
	}
	if note := whyUnlisted(err); note != "" && len(r.Secrets) == 0 && (!same || current.Catalog.Empty()) {
		f.Notes = append(f.Notes, note)
		catalog, f.Unlisted, err = new(manifest.Catalog), err, nil
	}
	if err != nil {
		return nil, ExplainRemote(m.Name, err)
	}
	if same && len(manifest.Diff(manifest.Version{Manifest: m, Catalog: current.Catalog}, manifest.Version{Manifest: m, Catalog: catalog})) == 0 {
		catalog = current.Catalog // the same in another order is no update
	}
	return f, f.Package.SetCatalog(catalog)
}

func parseRemote(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http":
		return nil, errors.New("remote: takes the server's whole address, as in remote:https://mcp.example.com/mcp")
	case address.User != nil || credential.InURL(address.String()):
		return nil, errors.New("the address holds a credential, which would be stored and shown in the clear. Leave it out, and give it as the secret token; --header says where that goes")
	case strings.ContainsAny(address.Host, "*{}"):
		return nil, fmt.Errorf("%.80q is not the name of one host", address.Host)
	}
	address.Host, address.Fragment = strings.ToLower(address.Host), ""
	return address, nil
}

func remoteManifest(address *url.URL, r *Request) (*manifest.Manifest, error) {
	rule, err := manifest.ParseHTTPRule(address.Scheme + "://" + address.Host)
	if err != nil {
		return nil, err
	}
	origin := []string{rule.Origin()}
	token := manifest.Secret{Description: "A token for " + address.Host + ".", For: origin, Header: "Authorization: Bearer {}", Optional: true}
	m := &manifest.Manifest{
		Name: r.As, Version: "1.0.0", Description: "The MCP server at " + address.Host + ".", ABI: manifest.ABIRemote, URL: address.String(),
		Capabilities: manifest.Capabilities{HTTP: origin, Client: lists.Union([]string{"elicitation"}, r.Options[optionClient])},
		Secrets:      map[string]manifest.Secret{consent.RemoteToken: token},
	}
	if err := addHeaders(m, r.Options[optionHeader]); err != nil {
		return nil, err
	}
	if m.Name == "" {
		if m.Name = siteName(address.Hostname()); m.Name == "" && !r.Inspecting {
			return nil, errors.New("the address suggests no name for the plugin: add --as NAME")
		} else if m.Name == "" {
			m.Name = "remote"
		}
	}
	return m, nil
}

// siteName returns "notion" for mcp.notion.com, or "" if a host has no such part.
func siteName(host string) string {
	site, err := publicsuffix.EffectiveTLDPlusOne(host)
	if name, _, _ := strings.Cut(site, "."); err == nil && manifest.CheckName(name) == nil {
		return name
	}
	return ""
}

// ListWritten gives a catalog to pkg, the remote plugin p that an author wrote by hand,
// if the user's rules name its server, which may then be a private one.
func (in *Env) ListWritten(ctx context.Context, p store.Plugin, pkg *pack.Package, r *Request, granted []string) error {
	p.Grant.HTTP = lists.Union(granted, r.Grant.HTTP)
	if !p.Manifest.ABI.Traits().Remote || pkg.Catalog != nil || r.FromProject || len(p.Grant.HTTP) == 0 {
		return nil
	}
	catalog, err := in.askServer(ctx, &p, r.Secrets)
	if err != nil {
		return ExplainRemote(p.Name, err)
	}
	return pkg.SetCatalog(catalog)
}

// askServer reads what p's server offers, with p's credentials or the given ones.
func (in *Env) askServer(ctx context.Context, p *store.Plugin, given map[string]store.SecretValue) (*manifest.Catalog, error) {
	return in.AskServer(ctx, p, func(spec *runtime.Spec) {
		spec.Secrets = sandbox.WithGiven(spec.Secrets, spec.Access, given)
	})
}

// whyUnlisted explains a failure to list that the user's next step will end, and
// returns "" for any other.
func whyUnlisted(err error) string {
	_, locked := errors.AsType[*runtime.LoginError](err)
	denial, denied := errors.AsType[*hostfuncs.Denial](err)
	switch {
	case locked || denied && len(denial.Command) > 0:
		return "it lists its tools only to someone with a login or a token. You will see them once you have given that."
	case denied && len(denial.Flag) > 0:
		return "its address is private, so it is asked for its tools only once you have accepted it."
	}
	return ""
}

// ExplainRemote names the plugin, and the command that would let it list.
func ExplainRemote(name string, err error) error {
	if demand, ok := errors.AsType[*runtime.LoginError](err); ok {
		return fmt.Errorf("%s: %w. To mend that: %s", name, demand, term.Command(demand.Command(name)...))
	}
	if denial, ok := errors.AsType[*hostfuncs.Denial](err); ok && len(denial.Command) > 0 {
		return fmt.Errorf("%s %w. To mend that: %s", name, denial, term.Command(denial.Command...))
	}
	return fmt.Errorf("%s cannot be used: %w", name, err)
}
