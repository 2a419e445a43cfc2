package install

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/manifest"
)

// Grants as sets. No function here changes its arguments.

// merge returns all that a or b holds. For a setting in both, b's value wins.
func merge(a, b manifest.Grant) manifest.Grant {
	settings := map[string]string{}
	maps.Copy(settings, a.Settings)
	maps.Copy(settings, b.Settings)
	return manifest.Grant{
		Paths: lists.Union(a.Paths, b.Paths), Deny: lists.Union(a.Deny, b.Deny),
		HTTP: lists.Union(a.HTTP, b.HTTP), TCP: lists.Union(a.TCP, b.TCP), Settings: settings,
		Accepted: manifest.Capabilities{
			Storage: a.Accepted.Storage || b.Accepted.Storage,
			HTTP:    lists.Union(a.Accepted.HTTP, b.Accepted.HTTP), TCP: lists.Union(a.Accepted.TCP, b.Accepted.TCP),
			Env: lists.Union(a.Accepted.Env, b.Accepted.Env), Client: lists.Union(a.Accepted.Client, b.Accepted.Client),
		},
	}
}

// without returns what a holds and b does not.
func without(a, b manifest.Grant) manifest.Grant {
	settings := maps.Clone(a.Settings)
	for name := range b.Settings {
		delete(settings, name)
	}
	return manifest.Grant{
		Paths: lists.Minus(a.Paths, b.Paths), Deny: lists.Minus(a.Deny, b.Deny),
		HTTP: lists.Minus(a.HTTP, b.HTTP), TCP: lists.Minus(a.TCP, b.TCP), Settings: settings,
		Accepted: manifest.Capabilities{
			Storage: a.Accepted.Storage && !b.Accepted.Storage,
			HTTP:    lists.Minus(a.Accepted.HTTP, b.Accepted.HTTP), TCP: lists.Minus(a.Accepted.TCP, b.Accepted.TCP),
			Env: lists.Minus(a.Accepted.Env, b.Accepted.Env), Client: lists.Minus(a.Accepted.Client, b.Accepted.Client),
		},
	}
}

// withoutReplaced returns g without its rules of each kind that typed has any of.
func withoutReplaced(g, typed manifest.Grant) manifest.Grant {
	if len(typed.HTTP) > 0 {
		g.HTTP, g.Accepted.HTTP = nil, nil
	}
	if len(typed.TCP) > 0 {
		g.TCP, g.Accepted.TCP = nil, nil
	}
	return g
}

// split parts a grant for another release into what m covers and what it does
// not. A folder that m can no longer write stays readable.
func split(m *manifest.Manifest, g manifest.Grant) (kept, dropped manifest.Grant) {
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
	kept.Accepted = without(accepted, without(accepted, m.Consent())).Accepted
	return kept, without(g, kept)
}

// sameJSON compares values as they are stored, where nil and empty are alike.
func sameJSON(a, b any) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
