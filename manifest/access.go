package manifest

import (
	"fmt"
	"maps"
	"slices"
)

// Access is what a plugin may do: its manifest's declaration ∩ the user's
// grant. The gates narrow it further by each call's risk level. It is immutable.
type Access struct {
	manifest *Manifest
	paths    []PathGrant
	deny     []string
	storage  bool
	git      bool
	env      []string
	client   []string
	settings map[string]string
	http     ruleSet[HTTPRule]
	tcp      ruleSet[TCPRule]
	secrets  map[string][]HTTPRule
}

// Intersect returns what both m and g allow. It fails only on a rule or a
// setting that cannot be read. m must not be changed afterwards.
func Intersect(m *Manifest, g Grant) (*Access, error) {
	c := m.Capabilities
	a := &Access{
		manifest: m,
		deny:     slices.Clone(g.Deny),
		storage:  c.Storage && g.Accepted.Storage,
		git:      c.Git && g.Accepted.Git,
		env:      both(c.Env, g.Accepted.Env),
		client:   both(c.Client, g.Accepted.Client),
		settings: m.settings(g.Settings),
		secrets:  map[string][]HTTPRule{},
	}
	if c.Files != "" {
		for _, p := range g.Paths {
			p.Write = p.Write && c.Files == FilesWrite
			a.paths = append(a.paths, p)
		}
	}
	var err error
	if a.http, err = newRuleSet(c.HTTP, g.Accepted.HTTP, g.HTTP, a.settings, g.Settings, ParseHTTPRule); err != nil {
		return nil, err
	}
	if slices.Contains(g.TCP, AnyTCP) {
		_, err = ParseTCPRule(AnyTCP)
		return nil, err
	}
	if a.tcp, err = newRuleSet(c.TCP, g.Accepted.TCP, g.TCP, a.settings, g.Settings, m.parseDeclaredTCP); err != nil {
		return nil, err
	}
	for key, secret := range m.Secrets {
		set, err := newRuleSet(secret.For, nil, nil, a.settings, nil, ParseHTTPRule)
		if err != nil {
			return nil, fmt.Errorf("secret %s: %w", key, err)
		}
		for _, d := range set.declared {
			a.secrets[key] = append(a.secrets[key], d.rule)
		}
	}
	return a, nil
}

func both(declared, accepted []string) []string {
	consented := make(map[string]bool, len(accepted))
	for _, s := range accepted {
		consented[s] = true
	}
	return slices.DeleteFunc(slices.Clone(declared), func(s string) bool { return !consented[s] })
}

// settings returns the defaults, overlaid with the user's values.
func (m *Manifest) settings(typed map[string]string) map[string]string {
	values := map[string]string{}
	for name, s := range m.Config {
		if s.Default != nil {
			values[name] = *s.Default
		}
	}
	for name, value := range typed {
		if _, ok := m.Config[name]; ok || m.TakesAnySetting() {
			values[name] = value
		}
	}
	return values
}

// Manifest returns the manifest that a was made from. Do not change it.
func (a *Access) Manifest() *Manifest { return a.manifest }

// Paths returns the granted folders and files, in the user's order.
func (a *Access) Paths() []PathGrant { return slices.Clone(a.paths) }

// CanWrite reports whether any path is granted for writing.
func (a *Access) CanWrite() bool {
	return slices.ContainsFunc(a.paths, func(p PathGrant) bool { return p.Write })
}

// Deny returns the globs that hide files.
func (a *Access) Deny() []string { return slices.Clone(a.deny) }

// Storage reports whether the plugin has its private folder.
func (a *Access) Storage() bool { return a.storage }

// Git reports whether the plugin may write the objects, refs, logs and index of
// the repositories in its writable folders.
func (a *Access) Git() bool { return a.git }

// Env returns the names of the host's variables that the guest gets.
func (a *Access) Env() []string { return slices.Clone(a.env) }

// Client reports whether the guest may ask the client for "elicitation",
// "sampling" or "roots".
func (a *Access) Client(name string) bool { return slices.Contains(a.client, name) }

// Settings returns every setting that has a value, defaults included.
func (a *Access) Settings() map[string]string { return maps.Clone(a.settings) }

// MissingSettings returns the required settings that have no value, sorted.
func (a *Access) MissingSettings() []string {
	return slices.DeleteFunc(sortedKeys(a.manifest.Config), func(name string) bool {
		_, set := a.settings[name]
		return set || a.manifest.Config[name].Optional
	})
}

// SecretRules returns the rules for the requests that carry a secret.
func (a *Access) SecretRules(key string) []HTTPRule { return slices.Clone(a.secrets[key]) }

// HTTPRules returns the granted rules, to be shown: the accepted ones with
// their settings filled in, then the typed ones, except any that a changed
// setting has left without effect. Only HTTP decides a request.
func (a *Access) HTTPRules() []HTTPRule {
	rules := a.http.accepted()
	for _, typed := range a.http.typed {
		methods, inEffect := a.declaredMethods(typed)
		if !inEffect {
			continue
		}
		if len(typed.methods) == 0 {
			typed.methods = methods
		}
		rules = append(rules, typed)
	}
	return rules
}

func shareOrigin(a, b HTTPRule) bool {
	return a.coversOrigin(b.scheme, string(b.host), b.port) || b.coversOrigin(a.scheme, string(a.host), a.port)
}

// declaredMethods returns the methods that the manifest declares for a typed
// rule's origin, or nil if that may be any. found is false if it declares no
// rule for that origin.
func (a *Access) declaredMethods(typed HTTPRule) (methods []string, found bool) {
	for _, d := range a.http.declared {
		if !shareOrigin(d.rule, typed) {
			continue
		}
		if len(d.rule.methods) == 0 {
			return nil, true
		}
		methods = append(methods, d.rule.methods...)
	}
	slices.Sort(methods)
	return slices.Compact(methods), len(methods) > 0
}

// TCPRules is HTTPRules for TCP.
func (a *Access) TCPRules() []TCPRule {
	rules := a.tcp.accepted()
	for _, typed := range a.tcp.typed {
		if slices.ContainsFunc(a.tcp.declared, func(d declared[TCPRule]) bool {
			return d.rule.covers(typed.Host(), typed.port) || typed.covers(d.rule.Host(), d.rule.port)
		}) {
			rules = append(rules, typed)
		}
	}
	return rules
}
