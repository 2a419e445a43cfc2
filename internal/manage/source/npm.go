package source

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/mcprun/mcprun/internal/manage/adopt"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/sigstore"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

const npmPrefix = "npm:"

// The options of an npm: source.
const (
	// optionArgs is the server's command line.
	optionArgs = "args"
	// optionEnv holds KEY=VALUE for each variable. Once installed it holds KEY
	// alone, and the value is a setting.
	optionEnv = "env"
	// optionPassEnv holds the names of variables that come from mcprun's own environment.
	optionPassEnv = "pass-env"
	// optionSecret holds KEY or KEY:HOW for each secret.
	optionSecret = "secret"
	// optionFollow is the tag or range that update asks for. The recorded source
	// names one version, so that another machine can install the same.
	optionFollow = "follow"
	// optionResolved is when the dependencies were chosen, for the same purpose.
	optionResolved = "resolved"
	// optionLimits holds the memory and the time that a project's server was installed
	// with. They go into its manifest, so that a teammate is asked for the same.
	optionLimits = "limits"
)

func init() {
	Register(Kind{
		Prefix: npmPrefix, Server: true, Provenance: true, Fetch: fetchNPM,
		Options: serverOptions(Option{Name: OptionNative}),
	})
}

func checkVariable(variable string) error {
	if key, _, ok := strings.Cut(variable, "="); !ok || key == "" {
		return fmt.Errorf("--env takes KEY=VALUE, not %.80q", variable)
	}
	return nil
}

// An npmInstall is one package on its way from the registry to a plugin.
type npmInstall struct {
	in      *Env
	r       *Request
	name    string
	secrets []npmSecret
	// current is the record of the same package under the same name, or an empty one.
	current *store.Record
	survey  jsbuild.Survey
	server  *adopt.Server
	limits  manifest.Limits
	// native is set if it runs as a process.
	native *native.Server
}

func fetchNPM(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
	name, selector, err := jsbuild.SplitSpec(r.Source[len(npmPrefix):])
	if err != nil {
		return nil, err
	}
	n, err := newServer(in, r, name, func(record *store.Record) bool { return record.Origin == npmPrefix+name })
	if err != nil {
		return nil, err
	}
	var builder *native.Builder
	if r.wantsNative() {
		if builder, err = n.builder(); err != nil {
			return nil, err
		}
	}
	fetched, err := n.download(ctx, selector)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be installed: %w", name, err)
	}
	defer fetched.Close()
	version := fetched.Package.Version
	f := &Fetched{Source: npmPrefix + name + "@" + version, Origin: npmPrefix + name, Pin: fetched.Integrity}
	if n.current.Source == f.Source && n.current.Pin != f.Pin {
		return nil, fmt.Errorf("%s %s is refused: its integrity hash has changed since it was installed, which a published version's never should\n  installed  %s\n  offered    %s",
			name, version, n.current.Pin, f.Pin)
	}
	if err := in.checkProvenance(ctx, r, f, func() ([][]sigstore.Claim, error) { return in.npmClaims(ctx, fetched) }); err != nil {
		return nil, err
	}
	if builder == nil {
		if err := fetched.CheckProgram(); err != nil {
			return nil, fmt.Errorf("%s cannot be installed: %w", name, adopt.BeyondWasm(err))
		}
		return f, n.convert(ctx, fetched, f)
	}
	s, err := builder.NPM(ctx, fetched)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be installed: %w", name, err)
	}
	s.Args = r.Options[optionArgs]
	return f, n.convertNative(ctx, s, f)
}

// download fetches the version that the request means, and records how to find it again.
func (n *npmInstall) download(ctx context.Context, selector string) (*jsbuild.Fetched, error) {
	options, first := n.r.Options, func(values []string) string { return strings.Join(values[:min(len(values), 1)], "") }
	var asOf time.Time
	switch exact := semver.IsValid("v"+selector) && strings.Count(selector, ".") >= 2; {
	case n.r.Digest != "":
		asOf, _ = time.Parse(time.RFC3339, first(options[optionResolved])) // without it, the digest decides alone
	case !exact:
		options[optionFollow] = []string{cmp.Or(selector, "latest")}
	case n.r.Updating && n.r.Source == n.current.Source:
		selector = cmp.Or(first(options[optionFollow]), selector)
	default:
		delete(options, optionFollow)
	}
	if asOf.IsZero() {
		options[optionResolved] = []string{time.Now().UTC().Format(time.RFC3339)}
	}
	defer n.in.UI.Working("Fetching " + n.name)()
	return jsbuild.Fetch(ctx, n.name+"@"+cmp.Or(selector, "latest"), asOf)
}
