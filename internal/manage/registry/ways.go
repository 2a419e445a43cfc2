package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/pack"
)

// The kinds of Way that can run, from the strongest confinement to the weakest.
const (
	ViaPackage = "mcprun"
	ViaImage   = "oci"
	ViaNPM     = "npm"
	ViaPyPI    = "pypi"
	ViaRemote  = "remote"
)

// Vias returns those kinds.
func Vias() []string { return []string{ViaPackage, ViaImage, ViaNPM, ViaPyPI, ViaRemote} }

// A Way is one of an entry's packages or remotes.
type Way struct {
	Via string
	// Confinement is "wasm", "os" or "remote", and How says it in words.
	Confinement, How string
	// Unusable, if not "", says what it is and why it cannot run here.
	Unusable string
	// Refusal is set if that is the managed policy.
	Refusal error
	// Source is what install takes. A remote's may have {variables} yet.
	Source string

	pkg    Package
	remote Remote
}

var (
	// An identifier that could pass for a flag, a path or an address would lead elsewhere than it says.
	npmName  = lazy.Regexp(`^(@[a-zA-Z0-9][\w.~-]*/)?[a-zA-Z0-9][\w.~-]*$`)
	pypiName = lazy.Regexp(`^[a-zA-Z0-9][\w.-]*(\[[\w.,-]+\])?$`)
	exact    = lazy.Regexp(`^[0-9][\w.+!-]*$`)
)

// Ways returns the entry's packages and remotes, the best first. jail is why
// this system cannot confine a process, or nil.
func (e *Entry) Ways(jail error, rules managed.Policy) (ways []Way) {
	for _, p := range e.Server.Packages {
		ways = append(ways, packageWay(p, e.Server.Meta.Provided.Plugin == true, jail))
	}
	for _, r := range e.Server.Remotes {
		w := Way{Via: ViaRemote, Confinement: "remote", How: "on its owner's servers", Source: "remote:" + r.URL, remote: r}
		if r.Type != "streamable-http" && r.Type != "sse" {
			w.Unusable = fmt.Sprintf("a remote server on the unknown transport %.40q", r.Type)
		}
		ways = append(ways, w)
	}
	for i := range ways {
		w := &ways[i]
		if w.Unusable = cmp.Or(w.Unusable, w.exposedSecret()); w.Unusable != "" {
			continue
		}
		if w.Refusal = w.forbidden(rules); w.Refusal != nil {
			w.Unusable = "ruled out, as " + w.Refusal.Error()
		}
	}
	rank := func(w Way) int {
		if w.Unusable != "" {
			return 2 * len(Vias())
		} else if w.remote.Type == "sse" {
			return len(Vias())
		}
		return slices.Index(Vias(), w.Via)
	}
	slices.SortStableFunc(ways, func(a, b Way) int { return cmp.Compare(rank(a), rank(b)) })
	return ways
}

func packageWay(p Package, isPlugin bool, jail error) Way {
	w := Way{Via: p.RegistryType, Confinement: "wasm", How: "in the Wasm sandbox", pkg: p}
	switch {
	case (w.Via == ViaPackage || w.Via == "mcpb") && (strings.HasSuffix(p.Identifier, pack.Extension) || strings.HasSuffix(p.Identifier, ".wasm")):
		if w.Via, w.Source = ViaPackage, p.Identifier; !strings.HasPrefix(w.Source, "https://") && !strings.HasPrefix(w.Source, "http://") {
			w.Unusable = "a package with no address"
		}
	case w.Via == ViaImage:
		if w.Source = "oci://" + p.Identifier; !isPlugin {
			w.Unusable = "a container image"
		}
	case w.Via == ViaNPM:
		w.How += ", from npm"
		w.fromIndex(npmName().MatchString(p.Identifier), "@", "https://registry.npmjs.org")
	case w.Via == ViaPyPI:
		w.Confinement, w.How = "os", "as a confined process, from PyPI"
		if w.fromIndex(pypiName().MatchString(p.Identifier), "==", "https://pypi.org"); jail != nil && w.Unusable == "" {
			w.Unusable = "a Python package, and this system cannot confine a process"
		}
	default:
		w.Unusable = fmt.Sprintf("a package of the kind %.20q", p.RegistryType)
	}
	return w
}

// fromIndex completes the way of a package whose usual home is the given address.
func (w *Way) fromIndex(validName bool, at, usual string) {
	p := w.pkg
	if w.Source = w.Via + ":" + p.Identifier; p.Version != "" && p.Version != "latest" {
		w.Source += at + p.Version
		validName = validName && exact().MatchString(p.Version)
	}
	switch base := strings.TrimSuffix(strings.TrimRight(p.RegistryBaseURL, "/"), "/simple"); {
	case !validName:
		w.Unusable = fmt.Sprintf("%.80q, which is not a package's name and version", w.Source)
	case base != "" && base != usual: // the public package of that name may be anybody's
		w.Unusable = fmt.Sprintf("a package in %.80q: point your package manager there, and install %s", base, w.Source)
	case p.Transport.Type != "" && p.Transport.Type != "stdio":
		w.Unusable = "a package that listens on a port"
	}
}

// forbidden leaves an address with variables to be judged once they are filled in.
func (w *Way) forbidden(rules managed.Policy) error {
	err := rules.CheckConfinement(w.Confinement)
	if !strings.Contains(w.Source, "{") {
		err = cmp.Or(err, rules.CheckSource(w.Source))
	}
	return err
}

// exposedSecret finds a secret that would have to be stored and shown in the clear.
func (w *Way) exposedSecret() string {
	for _, argument := range w.pkg.PackageArguments {
		if argument.IsRequired && argument.secret() {
			return "a package that takes a secret on its command line"
		}
	}
	if (Input{Value: w.remote.URL, Variables: w.remote.Variables}).secret() {
		return "a remote server that takes a secret in its address"
	}
	return ""
}

// Choose returns the best way to run the entry, or the best of the kind via.
func (e *Entry) Choose(via string, jail error, rules managed.Policy) (Way, error) {
	var others []string
	var refusal error
	for _, w := range e.Ways(jail, rules) {
		// Only pulling an image shows whether it holds Wasm, so the user may ask for that.
		if w.Via == via && via == ViaImage || w.Unusable == "" && (via == "" || via == w.Via) {
			return w, nil
		}
		if via == "" || via == w.Via {
			refusal = cmp.Or(refusal, w.Refusal)
		}
		others = append(others, cmp.Or(w.Unusable, "a way by "+w.Via))
	}
	switch {
	case refusal != nil:
		return Way{}, fmt.Errorf("%s is refused: %w", e.Server.Name, refusal)
	case len(others) == 0:
		return Way{}, fmt.Errorf("%s lists no package and no remote server", e.Server.Name)
	case via != "":
		return Way{}, fmt.Errorf("%s cannot run by %s. It has: %s", e.Server.Name, via, strings.Join(others, "; "))
	}
	return Way{}, fmt.Errorf("%s cannot run here. It has only: %s", e.Server.Name, strings.Join(others, "; "))
}
