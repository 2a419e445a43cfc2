package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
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
)

func init() {
	Register(Kind{
		Prefix: npmPrefix, NeverSigned: true, Fetch: fetchNPM,
		Options: []Option{
			{Name: optionArgs}, {Name: optionFollow}, {Name: optionResolved},
			{Name: optionEnv, Usage: "give an npm: server a variable, as `KEY=VALUE`", Check: checkVariable},
			{Name: optionPassEnv, Usage: "let an npm: server see the variable `KEY`, as it is where mcprun runs"},
			{Name: optionSecret, Usage: "give an npm: server the variable `KEY` as a secret that it cannot see"},
		},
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
}

func fetchNPM(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
	name, selector, err := jsbuild.SplitSpec(r.Source[len(npmPrefix):])
	if err != nil {
		return nil, err
	}
	n := &npmInstall{in: in, r: r, name: name, current: new(store.Record)}
	if record, err := in.Store.Record(cmp.Or(r.As, jsbuild.PluginName(name))); err == nil && record.Origin == npmPrefix+name && !r.Inspecting {
		n.current = record
	}
	if err := n.readOptions(); err != nil {
		return nil, err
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
	if f.Package, err = n.convert(ctx, fetched); err != nil {
		return nil, err
	}
	f.Notes = n.notes(f.Package.Manifest)
	return f, nil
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

// convert bundles the server, and asks it for its catalog.
func (n *npmInstall) convert(ctx context.Context, fetched *jsbuild.Fetched) (*pack.Package, error) {
	done := n.in.UI.Working("Bundling " + n.name)
	built, err := jsbuild.Build(ctx, fetched.Server, n.in.Store.CacheDir())
	if done(); err != nil {
		return nil, fmt.Errorf("%s cannot be sandboxed: %w", n.name, err)
	}
	n.survey = built.Survey
	if err := n.offerSuggestions(ctx); err != nil {
		return nil, err
	}
	m, err := n.manifest(fetched.Package)
	if err != nil {
		return nil, err
	}
	pkg, err := pack.New(pack.Files{pack.ManifestFile: m.Encode(), m.Module: built.Module})
	if err != nil {
		return nil, fmt.Errorf("%s cannot be installed: %w", n.name, err)
	}
	catalog, err := n.in.AskCatalog(ctx, pkg, n.settings())
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, n.explain(cmp.Or(errors.Unwrap(err), err))
	}
	return pkg, pkg.SetCatalog(catalog)
}

// settings returns the values that the server will run with.
func (n *npmInstall) settings() map[string]string {
	settings := map[string]string{}
	maps.Copy(settings, n.current.Grant.Settings)
	maps.Copy(settings, n.r.Grant.Settings)
	return settings
}

// explain says why a server may have failed to list its tools.
func (n *npmInstall) explain(err error) error {
	var hints []string
	if flags := n.variableFlags(); len(flags) > 0 {
		hints = append(hints, "If it needs a variable, give it with one of: "+strings.Join(flags, ", "))
	}
	if len(n.r.Options[optionArgs]) == 0 {
		hints = append(hints, "If it needs arguments, put them after --.")
	}
	if len(n.survey.LeftOut) > 0 {
		hints = append(hints, "These files were left out: "+strings.Join(n.survey.LeftOut, ", ")+".")
	}
	for _, sentence := range n.survey.Unavailable {
		hints = append(hints, "It cannot use "+sentence+".")
	}
	return fmt.Errorf("%s is refused, since it did not start in the sandbox: %w\n\n%s", n.name, err, term.CleanLines(strings.Join(hints, "\n")))
}
