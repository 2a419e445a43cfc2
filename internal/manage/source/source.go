// Package source gets plugins from where they are kept, and stores nothing. A
// kind of source is one file that calls Register; install's flags follow from it.
package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/manage/adopt"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Kind is one kind of place that plugins come from.
type Kind struct {
	// Prefix starts the sources of this kind, as in "oci://".
	Prefix string
	// Server marks a kind that makes a package of somebody's server. Unless it has
	// Provenance, a request without --unsigned is refused before anything is fetched.
	Server, Provenance bool
	// NoCode marks a kind whose packages mcprun writes itself and that hold nothing
	// to run, so that they need no signature.
	NoCode bool
	// Options are the keys of Request.Options that this kind takes.
	Options []Option
	// Fetch gets r.Source. It may add to r.Grant and r.Secrets what the user agreed to when asked.
	Fetch func(ctx context.Context, in *Env, r *Request) (*Fetched, error)
	// Resolve, in place of Fetch, makes r a request for another kind of source.
	Resolve func(ctx context.Context, in *Env, r *Request) error
}

// An Option with a Usage is also a repeatable flag of install, whose values Check, if set, may refuse.
type Option struct {
	Name, Usage string
	Check       func(value string) error
}

// An Env is what fetching needs.
type Env struct {
	sandbox.Probe
	// Transport carries downloads.
	Transport http.RoundTripper
	// Drafts hold a native server's files until it is installed, and Network carries its build's requests.
	Drafts  *store.Drafts
	Network *hostfuncs.Network
}

// A Request is what the user asked to install, and what they agreed to beforehand.
type Request struct {
	Source string
	// As is the name to install under, if not the manifest's.
	As string
	// Options holds the flags of one kind of source, by their names. They are
	// recorded, and given again at an update, so they must hold no secret.
	Options map[string][]string

	// Grant holds the folders, rules and settings that the user typed. They are
	// added to what an installed plugin has, except that HTTP and TCP rules
	// replace all others.
	Grant manifest.Grant
	// FreshGrant starts from what the manifest declares even if the plugin is
	// installed, so that Grant is all that the user typed.
	FreshGrant bool
	// Limits become the user's own for the plugin, and hold while it lists its tools.
	Limits manifest.Limits
	// GrantMentioned adds the sites and hosts that an npm: server seems to need.
	GrantMentioned bool
	// Secrets are stored once the plugin is.
	Secrets            map[string]store.SecretValue
	ReadOnly, NoPrefix bool

	// Key is the publisher that the package must have, trusted from then on.
	Key pack.Key
	// Digest, if set, is the digest that the package must have.
	Digest string
	// Unsigned accepts a plugin that has no publisher.
	Unsigned bool
	// Unconfined runs a native server with no sandbox. It is no option, so that no project's file can hold it.
	Unconfined bool
	// Yes accepts the permissions shown, and asks no further question.
	Yes bool
	// AcceptChanges accepts a version that can do more or reads differently.
	AcceptChanges bool
	// AllowDowngrade accepts a lower version than the installed one.
	AllowDowngrade bool

	// Updating and Inspecting say which command is asking, if not install. An update
	// that is Checking will change nothing, and one that is Listing fetches nothing.
	Updating, Inspecting, Checking, Listing bool
	// FromProject marks a request that came with a clone. Its Key says who must have
	// signed, and only Trusts are the publishers that the user vouched for.
	FromProject   bool
	Trusts        []pack.Key
	DisabledTools []string

	// Entry is set if a registry named Source, which the user therefore did not type.
	// Notes and Warnings are what the consent screen adds of it.
	Entry           *store.Entry
	Notes, Warnings []string
	fileSHA256      string
}

// installedAs returns the record of that name, or with "" all that can be read.
func (in *Env) installedAs(as string) (records []*store.Record, _ error) {
	names, err := in.Store.Names()
	for _, name := range names {
		if as != "" && as != name {
			continue
		} else if record, err := in.Store.Record(name); err == nil {
			records = append(records, record)
		}
	}
	return records, err
}

// Unsigned is the refusal of a source for want of --unsigned.
func Unsigned(name string) error {
	return fmt.Errorf("%s %w, so nothing shows who made it or that it is unchanged. To install it all the same, sandboxed like any other, add --unsigned", credential.Redact(name), ErrUnsigned)
}

// ErrUnsigned matches the refusal of a plugin that has no publisher, unless Unsigned is set.
var ErrUnsigned = errors.New("is unsigned")

// Installed returns the plugin's name if the command that asks takes none of install's flags.
func (r *Request) Installed() string {
	if r.Updating {
		return r.As
	}
	return ""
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
	// Signature is who signed what Pin names, if Sigstore shows that.
	Signature *store.Signature
	// Notes and Warnings are added to the consent screen.
	Notes, Warnings []string
	// Unlisted is why a server's catalog is empty, if it is.
	Unlisted error
	// Server is what is known of a Node server, which if Unlisted is asked again under its grant.
	Server *adopt.Server
	// Program is set for a server that runs as a process.
	Program *store.Program

	bareComponent bool
}

// Continues reports whether f comes from the same place as the release that was
// installed from source: the same folder or address, or another version of it.
func (f *Fetched) Continues(source string) bool {
	if rest, ok := strings.CutPrefix(source, f.Origin); ok && f.Origin != "" {
		return rest == "" || strings.ContainsRune("@:=[", rune(rest[0]))
	}
	return source == f.Source || filepath.IsAbs(source) && grants.Within(source, f.Source) && grants.Within(f.Source, source)
}

var kinds []Kind

// Register adds a kind of source. Call it from init.
func Register(k Kind) { kinds = append(kinds, k) }

// Kinds returns those that have a prefix.
func Kinds() []Kind { return slices.Clone(kinds) }

// KindOf returns the kind of a source. With no known prefix, it is a bundled plugin or a path.
func KindOf(source string) Kind {
	for _, k := range kinds {
		if len(source) >= len(k.Prefix) && strings.EqualFold(source[:len(k.Prefix)], k.Prefix) {
			return k
		}
	}
	if isScript(source) {
		return scriptKind()
	}
	return fileKind("", fetchLocal)
}
