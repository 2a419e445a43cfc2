package source

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/manifest"
)

// An npmSecret is one --secret: a variable, and perhaps how it is used.
type npmSecret struct{ key, how string }

// readOptions checks the options, and puts them in the form that is recorded.
// They alone decide the package: were a later grant or setting to change it, an
// update would ask for more, and a teammate would get another digest.
func (n *npmInstall) readOptions() error {
	r, options := n.r, map[string][]string{}
	maps.Copy(options, r.Options)
	settings := map[string]string{}
	maps.Copy(settings, r.Grant.Settings)
	var variables []string
	if r.Digest == "" {
		variables = lists.Keys(settings)
	}
	for _, entry := range options[optionEnv] {
		key, value, given := strings.Cut(entry, "=")
		if variables = append(variables, key); given {
			settings[key] = value
		}
	}
	if len(settings) > 0 {
		r.Grant.Settings = settings
	}
	options[optionEnv] = slices.Compact(slices.Sorted(slices.Values(variables)))
	options[optionSecret] = lists.Union(options[optionSecret], lists.Keys(r.Secrets))
	maps.DeleteFunc(options, func(_ string, values []string) bool { return len(values) == 0 })
	r.Options = options

	for _, entry := range options[optionSecret] {
		key, how, _ := strings.Cut(entry, ":")
		if name, _, hasValue := strings.Cut(key, "="); hasValue {
			return fmt.Errorf("--secret takes a name, never the value, which would stay in your shell's history: write --secret %s, and set it after installing", name)
		}
		if slices.Contains(variables, key) {
			return fmt.Errorf("%s is given both as a variable and as a secret: choose one", key)
		}
		n.secrets = append(n.secrets, npmSecret{key, how})
	}
	if r.Digest == "" && !r.Updating && len(n.current.Grant.Settings) > 0 { // installing again keeps the settings
		options[optionEnv] = slices.Sorted(slices.Values(lists.Union(options[optionEnv], lists.Keys(n.current.Grant.Settings))))
		for _, s := range n.secrets {
			options[optionEnv] = lists.Minus(options[optionEnv], []string{s.key})
		}
	}
	return nil
}

// manifest writes what the package lacks. It allows whatever the user may grant.
func (n *npmInstall) manifest(p *jsbuild.Package) (*manifest.Manifest, error) {
	m := &manifest.Manifest{
		Version: "0.0.0", Module: foreignModule, ABI: manifest.ABIQuickJS, Foreign: true, Args: n.r.Options[optionArgs],
		Capabilities: manifest.Capabilities{
			Files: manifest.FilesWrite, HTTP: []string{"*"}, Storage: n.survey.Files == manifest.FilesWrite,
			// A server that is offered roots prefers them to its arguments, and so to its grant.
			Client: lists.Minus(n.survey.Client, []string{"roots"}),
			Env:    n.r.Options[optionPassEnv],
		},
		Config: map[string]manifest.Setting{}, Secrets: map[string]manifest.Secret{},
	}
	p.Describe(m)
	m.Name = jsbuild.PluginName(n.name)
	for _, s := range n.secrets {
		secret, err := s.applyTo(m.Secrets[s.key])
		if err != nil {
			return nil, err
		}
		m.Secrets[s.key] = secret
	}
	for _, key := range lists.Keys(m.Secrets) {
		secret := m.Secrets[key]
		if len(secret.For) == 0 && !secret.Expose {
			if secret.For = n.secretRules(); len(secret.For) == 0 {
				return nil, fmt.Errorf("nothing says where the secret %s may go: name the site with --http URL, or let the server see the value with --secret %s:expose", key, key)
			}
			for _, origin := range secret.For {
				n.r.Options[optionSecret] = append(n.r.Options[optionSecret], key+":"+origin)
			}
		}
		m.Secrets[key] = secret
	}
	mentioned := lists.Filter(n.survey.Variables, func(name string) bool { return !jsbuild.IsSecret(name) })
	for _, name := range slices.Concat(mentioned, n.r.Options[optionEnv]) {
		if _, secret := m.Secrets[name]; !secret {
			m.Config[name] = manifest.Setting{Env: name, Optional: true}
		}
	}
	return m, nil
}

func (s npmSecret) applyTo(secret manifest.Secret) (manifest.Secret, error) {
	secret.Env = s.key
	switch kind, name, _ := strings.Cut(s.how, "="); {
	case s.how == "":
	case s.how == "expose":
		secret.Expose = true
	case kind == "header":
		secret.Header = name + ": {}"
	case kind == "query":
		secret.Query = name
	case strings.Contains(s.how, "://"):
		secret.For = append(secret.For, s.how)
	default:
		return secret, fmt.Errorf("--secret %s: after the colon goes a URL, header=NAME, query=NAME or expose", s.key)
	}
	return secret, nil
}

// secretRules returns where a secret may go: to the sites that the user named,
// or else to those that the server is about to be offered.
func (n *npmInstall) secretRules() []string {
	for _, typed := range [][]string{n.r.Grant.HTTP, n.current.Grant.HTTP} {
		var origins []string
		for _, text := range typed {
			if rule, err := manifest.ParseHTTPRule(text); err == nil && rule.Host() != "*" {
				origins = lists.Union(origins, []string{rule.Origin()})
			}
		}
		if len(origins) > 0 {
			return origins
		}
	}
	return n.mentionedOrigins()
}

// mentionedOrigins returns the sites in the user's variables, and those in the
// code that no variable replaces.
func (n *npmInstall) mentionedOrigins() []string {
	if !n.survey.Network {
		return nil
	}
	origins, settings := n.survey.Origins, n.settings()
	for _, name := range lists.Keys(settings) {
		if origin := originOf(settings[name]); origin != "" {
			origins = lists.Union([]string{origin}, lists.Minus(origins, []string{originOf(n.survey.Addresses[name])}))
		}
	}
	return origins
}

func originOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" && strings.HasPrefix(u.Scheme, "http") {
		return u.Scheme + "://" + u.Host
	}
	return ""
}

// unsetVariables returns those that the server reads and the user has not given.
func (n *npmInstall) unsetVariables() []string {
	given := slices.Concat(lists.Keys(n.settings()), n.r.Options[optionPassEnv])
	for _, s := range n.secrets {
		given = append(given, s.key)
	}
	return lists.Minus(n.survey.Variables, given)
}

func (n *npmInstall) variableFlags() (flags []string) {
	for _, name := range n.unsetVariables() {
		if jsbuild.IsSecret(name) {
			flags = append(flags, "--secret "+name)
		} else {
			flags = append(flags, "--env "+name+"=VALUE")
		}
	}
	return flags
}

// offerSuggestions asks, at a first install, about each site and secret that the
// code mentions. Without an answer they stay suggestions.
func (n *npmInstall) offerSuggestions(ctx context.Context) error {
	r, ui := n.r, n.in.UI
	if r.GrantMentioned {
		r.Grant.HTTP = lists.Union(r.Grant.HTTP, n.mentionedOrigins())
	}
	if r.Yes || r.Digest != "" || n.current.Name != "" || !ui.Interactive() {
		return nil
	}
	if len(r.Grant.HTTP) == 0 {
		for _, origin := range n.mentionedOrigins() {
			if yes, err := ui.Confirm(ctx, fmt.Sprintf("%s mentions %s. May it reach that site?", n.name, term.Clean(origin))); err != nil {
				return err
			} else if yes {
				r.Grant.HTTP = append(r.Grant.HTTP, origin)
			}
		}
	}
	if len(r.Grant.HTTP) == 0 {
		return nil // a secret would have nowhere to go
	}
	for _, name := range lists.Filter(n.unsetVariables(), jsbuild.IsSecret) {
		if yes, err := ui.Confirm(ctx, fmt.Sprintf("It reads %s. Give it that as a secret, which it will not see?", name)); err != nil {
			return err
		} else if yes {
			n.secrets, r.Options[optionSecret] = append(n.secrets, npmSecret{key: name}), append(r.Options[optionSecret], name)
		}
	}
	return nil
}

// notes returns what the consent screen suggests and warns of.
func (n *npmInstall) notes(m *manifest.Manifest) (notes []string) {
	if origins := n.mentionedOrigins(); len(origins) > 0 && len(n.r.Grant.HTTP)+len(n.current.Grant.HTTP) == 0 {
		notes = append(notes, "it mentions sites that are not granted. To allow one, add: --http "+strings.Join(origins, " or --http "))
	}
	if flags := n.variableFlags(); len(flags) > 0 {
		notes = append(notes, "it reads variables that are not set. To give one, add: "+strings.Join(flags, " or "))
	}
	for _, name := range lists.Filter(lists.Keys(n.r.Grant.Settings), jsbuild.IsSecret) {
		notes = append(notes, fmt.Sprintf("it will see the value of %s. To keep a credential from it, use --secret %s.", name, name))
	}
	if len(n.r.Grant.Paths)+len(n.current.Grant.Paths) == 0 && n.survey.Files != "" && slices.ContainsFunc(m.Args, isPath) {
		notes = append(notes, "an argument grants nothing. To let it use a folder, add --read FOLDER or --write FOLDER.")
	}
	if len(n.survey.LeftOut) > 0 {
		notes = append(notes, "it will not find these files: "+strings.Join(n.survey.LeftOut, ", ")+".")
	}
	for _, sentence := range n.survey.Unavailable {
		notes = append(notes, "a call will fail if it needs "+sentence+".")
	}
	return notes
}

func isPath(arg string) bool {
	return filepath.IsAbs(arg) || strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, ".")
}
