package grants

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/manifest"
)

// Merge returns all that a or b holds. For a setting in both, b's value wins.
func Merge(a, b manifest.Grant) manifest.Grant {
	g := combine(a, b, lists.Union)
	g.Paths, g.Accepted.Storage = lists.Union(a.Paths, b.Paths), a.Accepted.Storage || b.Accepted.Storage
	g.Accepted.Git = a.Accepted.Git || b.Accepted.Git
	maps.Copy(g.Settings, b.Settings)
	return g
}

// Without returns what a holds and b does not.
func Without(a, b manifest.Grant) manifest.Grant {
	g := combine(a, b, lists.Minus)
	g.Paths, g.Accepted.Storage = lists.Minus(a.Paths, b.Paths), a.Accepted.Storage && !b.Accepted.Storage
	g.Accepted.Git = a.Accepted.Git && !b.Accepted.Git
	for name := range b.Settings {
		delete(g.Settings, name)
	}
	return g
}

// combine joins each list of text in a and b, and copies a's settings.
func combine(a, b manifest.Grant, join func(a, b []string) []string) manifest.Grant {
	x, y := a.Accepted, b.Accepted
	return manifest.Grant{
		Deny: join(a.Deny, b.Deny), HTTP: join(a.HTTP, b.HTTP), TCP: join(a.TCP, b.TCP), Settings: maps.Collect(maps.All(a.Settings)),
		Accepted: manifest.Capabilities{HTTP: join(x.HTTP, y.HTTP), TCP: join(x.TCP, y.TCP), Env: join(x.Env, y.Env), Client: join(x.Client, y.Client)},
	}
}

// WithoutReplaced returns g without its rules of each kind that typed has any of.
func WithoutReplaced(g, typed manifest.Grant) manifest.Grant {
	if len(typed.HTTP) > 0 {
		g.HTTP, g.Accepted.HTTP = nil, nil
	}
	if len(typed.TCP) > 0 {
		g.TCP, g.Accepted.TCP = nil, nil
	}
	return g
}

// Split parts a grant for another release into what m covers and what it does
// not. A folder that m can no longer write stays readable.
func Split(m *manifest.Manifest, g manifest.Grant) (kept, dropped manifest.Grant) {
	kept = manifest.Grant{Deny: g.Deny, Settings: map[string]string{}}
	for name, value := range g.Settings {
		if m.Covers(manifest.Grant{Settings: map[string]string{name: value}}) == nil {
			kept.Settings[name] = value
		}
	}
	if m.Capabilities.Files != "" {
		for _, p := range g.Paths {
			p.Write = p.Write && m.Capabilities.Files == manifest.FilesWrite
			kept.Paths = lists.Union(kept.Paths, []manifest.PathGrant{p})
		}
	}
	kept.HTTP = lists.Filter(g.HTTP, func(rule string) bool {
		return m.Covers(manifest.Grant{HTTP: []string{rule}, Settings: kept.Settings}) == nil
	})
	kept.TCP = lists.Filter(g.TCP, func(rule string) bool {
		return m.Covers(manifest.Grant{TCP: []string{rule}, Settings: kept.Settings}) == nil
	})
	accepted := manifest.Grant{Accepted: g.Accepted}
	kept.Accepted = Without(accepted, Without(accepted, m.Consent())).Accepted
	return kept, Without(g, kept)
}

// Same compares values as they are stored, where nil and empty are alike.
func Same(a, b any) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

// NewlyDeclared returns what consent to the new manifest adds. A user who
// replaced the declared rules with their own keeps just those.
func NewlyDeclared(was, is *manifest.Manifest, g manifest.Grant) manifest.Grant {
	added := Without(is.Consent(), was.Consent())
	if len(g.HTTP) > 0 && len(g.Accepted.HTTP) == 0 {
		added.Accepted.HTTP = nil
	}
	if len(g.TCP) > 0 && len(g.Accepted.TCP) == 0 {
		added.Accepted.TCP = nil
	}
	return added
}

// Empty reports whether g names nothing that `grant` has a flag for.
func Empty(g manifest.Grant) bool {
	c := g.Accepted
	return len(g.Paths)+len(g.Deny)+len(g.HTTP)+len(g.TCP)+len(c.Env)+len(c.Client) == 0 && !c.Storage && !c.Git
}
