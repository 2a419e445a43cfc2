package source

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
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
	return n.readLimits()
}

func (n *npmInstall) readLimits() error {
	if limits := n.r.Limits.Or(n.current.Limits); n.in.Store.ProjectDir() != "" && limits != (manifest.Limits{}) && n.r.Digest == "" && !n.r.Updating {
		limits = limits.Or(manifest.DefaultLimits())
		n.r.Options[optionLimits] = []string{limits.Memory.String(), limits.Timeout.String()}
	}
	switch both := n.r.Options[optionLimits]; len(both) {
	case 0:
		return nil
	case 2:
		return errors.Join(n.limits.Memory.UnmarshalText([]byte(both[0])), n.limits.Timeout.UnmarshalText([]byte(both[1])))
	}
	return errors.New(`the option limits takes a size and a duration, as in ["512MiB", "1m"]`)
}

// manifest writes what the package lacks. It allows whatever the user may grant.
func (n *npmInstall) manifest(p *jsbuild.Package) *manifest.Manifest {
	m := &manifest.Manifest{
		Version: "0.0.0", Module: foreignModule, ABI: manifest.ABIQuickJS, Foreign: true, Args: n.r.Options[optionArgs],
		Capabilities: manifest.Capabilities{
			Files: manifest.FilesWrite, HTTP: []string{"*"}, TCP: []string{manifest.AnyTCP}, Storage: n.survey.Files == manifest.FilesWrite,
			// A server that is offered roots prefers them to its arguments, and so to its grant.
			Client: lists.Minus(n.survey.Client, []string{"roots"}),
			Env:    n.r.Options[optionPassEnv],
		},
		Config: map[string]manifest.Setting{}, Secrets: map[string]manifest.Secret{}, Limits: n.limits,
	}
	p.Describe(m)
	m.Name = jsbuild.PluginName(n.name)
	mentioned := lists.Filter(n.survey.Variables, func(name string) bool { return !jsbuild.IsSecret(name) })
	for _, name := range lists.Minus(slices.Concat(mentioned, n.r.Options[optionEnv]), n.secretKeys()) {
		m.Config[name] = manifest.Setting{Env: name, Optional: true}
	}
	return m
}

// declareSecrets adds the secrets to m, each with the places that it may go.
func (n *npmInstall) declareSecrets(m *manifest.Manifest) error {
	for _, s := range n.secrets {
		secret, err := s.applyTo(m.Secrets[s.key])
		if err != nil {
			return err
		}
		m.Secrets[s.key] = secret
	}
	for _, key := range lists.Keys(m.Secrets) {
		secret := m.Secrets[key]
		if secret.Expose {
			secret = manifest.Secret{Env: key, Expose: true}
		} else if len(secret.For) == 0 {
			if secret.For = n.secretRules(); len(secret.For) == 0 && n.r.Inspecting {
				n.r.Notes = append(n.r.Notes, "it takes the secret "+key+". Which site that goes to cannot be told yet.")
				delete(m.Secrets, key)
				continue
			} else if len(secret.For) == 0 {
				return fmt.Errorf("nothing says where the secret %s may go: name the site with --http URL, or let the server see the value with --secret %s:expose", key, key)
			}
			for _, origin := range secret.For {
				n.r.Options[optionSecret] = append(n.r.Options[optionSecret], key+":"+origin)
			}
		}
		m.Secrets[key] = secret
	}
	return nil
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
	if origins := n.server.GrantedSites(); len(origins) > 0 {
		return origins
	} else if len(n.server.Grant.TCP) > 0 {
		return nil // it is a password for that connection
	}
	return n.server.Sites(false)
}
