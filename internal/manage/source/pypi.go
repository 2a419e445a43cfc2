package source

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/sigstore"
	"github.com/mcprun/mcprun/internal/state/store"
)

const pypiPrefix = "pypi:"

// The options of a pypi: source.
const (
	optionCommand = "command"
	optionWith    = "with"
	optionPython  = "python"
	// optionRanOn is the version of Python that was chosen, which a teammate needs for the same packages.
	optionRanOn = "ran-on"
)

func init() {
	Register(Kind{Prefix: pypiPrefix, Server: true, Provenance: true, Fetch: fetchPyPI, Options: serverOptions(
		Option{Name: optionCommand, Usage: "run this `PROGRAM` of a pypi: package that has several"},
		Option{Name: optionWith, Usage: "add a `PACKAGE` to a pypi: server's environment"},
		Option{Name: optionPython, Usage: "run a pypi: server on this `VERSION` of Python"},
		Option{Name: optionRanOn},
	)})
}

func fetchPyPI(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
	// uvx's NAME@VERSION is taken too.
	spec := strings.Replace(strings.TrimSuffix(r.Source[len(pypiPrefix):], "@latest"), "@", "==", 1)
	name, err := native.CheckRequirement(spec)
	if err != nil {
		return nil, err
	}
	f := &Fetched{Origin: pypiPrefix + name}
	n, err := newServer(in, r, name, func(record *store.Record) bool { return record.Origin == f.Origin })
	if err != nil {
		return nil, err
	}
	b, err := n.builder()
	if err != nil {
		return nil, err
	}
	w := native.Wants{Python: r.option(optionPython)}
	switch exact := regexp.MustCompile(`^[^<>=!~]+==[^*,;]+$`).MatchString(spec); {
	case r.Digest != "":
		w.AsOf, _ = time.Parse(time.RFC3339, r.option(optionResolved)) // without it, the digest decides alone
		w.Python = r.option(optionRanOn)
	case !exact:
		r.Options[optionFollow] = []string{spec}
	case r.Updating && r.Source == n.current.Source && r.option(optionFollow) != "":
		spec = r.option(optionFollow)
	default:
		delete(r.Options, optionFollow)
	}
	if r.Digest == "" {
		r.Options[optionResolved] = []string{time.Now().UTC().Format(time.RFC3339)}
	}
	if followed, _ := native.CheckRequirement(spec); followed != name {
		return nil, fmt.Errorf("the option follow names another package than %s", name)
	}
	w.Requirements = append([]string{spec}, r.Options[optionWith]...)
	var refusal error
	b.Vet = func(locked native.Locked) error {
		b.Vet = nil // a second resolution keeps the version
		refusal = in.checkProvenance(ctx, r, f, func() ([][]sigstore.Claim, error) { return in.pypiClaims(ctx, locked) })
		return refusal
	}
	s, version, python, err := b.PyPI(ctx, w, r.option(optionCommand))
	if refusal != nil {
		return nil, refusal
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot be installed: %w", name, err)
	}
	s.Args, r.Options[optionRanOn] = r.Options[optionArgs], []string{python}
	f.Source, f.Pin = f.Origin+regexp.MustCompile(`\[.*\]`).FindString(spec)+"=="+version, lockPin(s)
	return f, n.convertNative(ctx, s, f)
}
