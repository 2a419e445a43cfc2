package manage

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
)

// SetSecret stores a plugin's secret. If value is empty, read asks for it. What a
// command says while it is tried goes to commandLog.
func (m *Manager) SetSecret(ctx context.Context, name, key string, value store.SecretValue, read func(context.Context, string) (string, error), commandLog io.Writer) error {
	p, err := m.Plugin(name)
	if err != nil {
		return err
	}
	origins, err := p.Store.Secrets(p).Origins(key)
	if err != nil {
		return err
	}
	goesTo := hostfuncs.DescribeOrigins(origins)
	if value.Command != "" {
		err = p.Store.Secrets(p).TryCommand(ctx, value.Command, commandLog)
	} else if value == (store.SecretValue{}) {
		value.Value, err = read(ctx, fmt.Sprintf("%s's %s, for %s:", name, key, goesTo))
	}
	if err == nil {
		err = install.SetSecret(m.UI, p, key, value)
	}
	if err != nil {
		return fmt.Errorf("the secret was not set: %w", err)
	}
	if value.Env != "" {
		m.UI.Warn("%s must be set where mcprun serves; desktop hosts do not pass on your shell's variables", value.Env)
	} else if n := len(value.Value); n > 0 && n < hostfuncs.MinSecretLength {
		m.UI.Warn("a value of under %d characters is too short to be blanked in results", hostfuncs.MinSecretLength)
	}
	m.UI.Printf("Set %s's %s. It goes only to %s.\n", name, key, term.Clean(goesTo))
	if !p.Unlisted() {
		return nil
	}
	return m.open(p.Store, func(in session) error { // its server may have been waiting for this
		_, err := in.list(ctx, p, false)
		return err
	})
}

// RemoveSecret deletes a plugin's secret.
func (m *Manager) RemoveSecret(name, key string) error {
	p, err := m.Plugin(name)
	if err == nil {
		err = p.Store.Secrets(p).Remove(key)
	}
	if err == nil {
		m.UI.Printf("Removed %s's %s.\n", name, term.Clean(key))
	}
	return err
}

// Secrets describes the secrets of the plugin name, or with "" of every plugin.
func (m *Manager) Secrets(name string) ([]store.SecretInfo, error) {
	infos := []store.SecretInfo{}
	if name != "" {
		p, err := m.Plugin(name)
		if err != nil {
			return nil, err
		}
		listed, err := p.Store.Secrets(p).List()
		return append(infos, listed...), err
	}
	for _, st := range m.Stores() {
		listed, problems := st.ListSecrets()
		infos = append(infos, listed...)
		for _, problem := range problems {
			m.UI.Warn("%v", problem)
		}
	}
	return infos, nil
}

// A TrustedKey is a publisher, with the installed plugins that they signed.
type TrustedKey struct {
	ID string `json:"id"`
	store.Publisher
	Plugins []string `json:"plugins,omitempty"`
}

// Trust adds a publisher's key, a file or its one line, under the user's own label.
func (m *Manager) Trust(typed, label string) error {
	key, err := pack.LoadKey(typed)
	if err == nil {
		err = m.User.Trust(key, label)
	}
	if err == nil {
		m.UI.Printf("Trusted %s. Each of its plugins still needs your consent.\n", key.Short())
	}
	return err
}

// Trusted lists the trusted keys.
func (m *Manager) Trusted() ([]TrustedKey, error) {
	signed := map[pack.Key][]string{}
	for _, st := range m.Stores() {
		names, _ := st.Names() // list reports what cannot be read
		for _, name := range names {
			if r, err := st.Record(name); err == nil {
				signed[r.Publisher] = append(signed[r.Publisher], name)
			}
		}
	}
	trusted, err := m.User.Trusted()
	keys := []TrustedKey{}
	for _, p := range trusted {
		keys = append(keys, TrustedKey{p.Key.ID(), p, signed[p.Key]})
	}
	return keys, err
}

// Distrust removes the one trusted key that typed names: as Trust takes it, or by its ID or label.
func (m *Manager) Distrust(typed string) error {
	trusted, err := m.Trusted()
	given, _ := pack.LoadKey(typed)
	found := lists.Filter(trusted, func(k TrustedKey) bool { // minisign prints an ID without its leading zeros
		return k.Key == given || k.Key.Short() == typed || k.Name != "" && k.Name == typed || strings.EqualFold(strings.TrimLeft(k.ID, "0"), strings.TrimLeft(typed, "0"))
	})
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return fmt.Errorf("%.80s is not a trusted key. To see those that are: %s", typed, term.Command("trust", "list"))
	case len(found) > 1:
		return fmt.Errorf("%s names %d keys: give the whole key, from %s", typed, len(found), term.Command("trust", "list"))
	}
	if err := m.User.Distrust(found[0].Key); err != nil {
		return err
	}
	m.UI.Printf("Key %s is no longer trusted.\n", found[0].ID)
	if names := found[0].Plugins; len(names) > 0 {
		m.UI.Printf("These plugins are skipped from now on: %s\n", strings.Join(names, ", "))
	}
	return nil
}
