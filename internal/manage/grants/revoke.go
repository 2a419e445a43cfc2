package grants

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// Revoke takes away each part of typed, with all that was granted inside it. A
// part that takes nothing away is an error, so that a slip cannot pass for safety.
func Revoke(p *store.Plugin, typed manifest.Grant) error {
	gone := manifest.Grant{Deny: typed.Deny, Accepted: typed.Accepted}
	missing := Without(gone, p.Grant)
	if missing.Accepted.Storage {
		return errNotGranted(p, "storage")
	}
	if missing.Accepted.Git {
		return errNotGranted(p, "writing to git repositories")
	}
	if names := slices.Concat(missing.Deny, missing.Accepted.Env, missing.Accepted.Client); len(names) > 0 {
		return errNotGranted(p, names[0])
	}
	for _, path := range typed.Paths {
		found := lists.Filter(p.Grant.Paths, func(g manifest.PathGrant) bool { return Within(g.Path, path.Path) && (g.Write || !path.Write) })
		if len(found) == 0 {
			return errPathNotGranted(p, path)
		}
		gone.Paths = append(gone.Paths, found...)
	}
	var errHTTP, errTCP error
	gone.HTTP, gone.Accepted.HTTP, errHTTP = matchRules(p, typed.HTTP, p.Grant.HTTP, p.Grant.Accepted.HTTP, namesHTTP)
	gone.TCP, gone.Accepted.TCP, errTCP = matchRules(p, typed.TCP, p.Grant.TCP, p.Grant.Accepted.TCP, namesTCP)
	if err := errors.Join(errHTTP, errTCP); err != nil {
		return err
	}
	narrow(&p.Record, Without(p.Grant, gone))
	return nil
}

// RevokeAll takes away every permission. Settings and deny globs stay, since
// they permit nothing.
func RevokeAll(r *store.Record) {
	narrow(r, manifest.Grant{Deny: r.Grant.Deny, Settings: r.Grant.Settings})
}

// narrow sets a smaller grant, and keeps a rollback from widening it again.
func narrow(r *store.Record, g manifest.Grant) {
	r.Grant = g
	if r.Previous != nil {
		r.Previous = &store.Previous{Release: r.Previous.Release, Dropped: manifest.Grant{Settings: r.Previous.Dropped.Settings}}
	}
}

// matchRules returns the typed and the accepted rules that any of wanted names.
func matchRules(p *store.Plugin, wanted, typed, accepted []string, names func(want, rule string) bool) (goneTyped, goneAccepted []string, _ error) {
	access, err := p.Access()
	if err != nil {
		return nil, nil, err
	}
	settings := access.Settings()
	for _, want := range wanted {
		match := func(rule string) bool {
			filled := manifest.Expand(rule, func(name string) string { return strings.TrimRight(settings[name], "/") })
			return want == "*" || want == rule || names(want, filled) || strings.HasSuffix(rule, "}") && names(want, filled+"/*")
		}
		a, b := lists.Filter(typed, match), lists.Filter(accepted, match)
		if len(a)+len(b) == 0 {
			return nil, nil, errNotGranted(p, want)
		}
		goneTyped, goneAccepted = append(goneTyped, a...), append(goneAccepted, b...)
	}
	return goneTyped, goneAccepted, nil
}

// namesHTTP reports whether want is rule, perhaps without its methods and path.
func namesHTTP(want, rule string) bool {
	w, errWant := manifest.ParseHTTPRule(want)
	r, errRule := manifest.ParseHTTPRule(rule)
	return errWant == nil && errRule == nil &&
		(w.String() == r.String() || w.String() == r.Origin() || w.String() == Address(r))
}

// Address returns a rule without its methods.
func Address(r manifest.HTTPRule) string {
	text := r.String()
	return text[strings.LastIndexByte(text, ' ')+1:]
}

func namesTCP(want, rule string) bool {
	w, errWant := manifest.ParseTCPRule(want)
	r, errRule := manifest.ParseTCPRule(rule)
	return errWant == nil && errRule == nil && w == r
}

func errNotGranted(p *store.Plugin, what string) error {
	return fmt.Errorf("%s has no grant of %s, so nothing was changed. To see what it has: %s", p.Name, what, term.Command("inspect", p.Name))
}

func errPathNotGranted(p *store.Plugin, path manifest.PathGrant) error {
	if wider := Reaches(p, path); wider != "" {
		return fmt.Errorf("%s reaches %s through its grant of %s, so nothing was changed. Revoke that, or hide this part: %s",
			p.Name, path.Path, wider, term.Command("grant", p.Name, "--deny", path.Path))
	}
	if path.Write {
		return errNotGranted(p, "writing to "+path.Path)
	}
	return errNotGranted(p, path.Path)
}

// Reaches returns the granted folder that gives p the access in path, or "".
func Reaches(p *store.Plugin, path manifest.PathGrant) string {
	for _, g := range p.Grant.Paths {
		if Within(path.Path, g.Path) && (g.Write || !path.Write) {
			return g.Path
		}
	}
	return ""
}
