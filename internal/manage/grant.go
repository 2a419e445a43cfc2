package manage

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// edit changes the record of an installed plugin, and returns the plugin as it then is.
func (m *Manager) edit(st *store.Store, name string, edit func(*store.Plugin) error) (p *store.Plugin, err error) {
	err = m.change(st, func() (_ []string, err error) {
		p, err = st.Change(name, edit)
		return []string{name}, err
	})
	return p, err
}

// installBundled is edit for a bundled plugin that has no record yet.
func (m *Manager) installBundled(st *store.Store, name string, edit func(*store.Plugin) error) (*store.Plugin, error) {
	p, err := st.Bundled(name)
	if err != nil {
		return nil, err
	}
	err = st.Install(name, nil, func(current *store.Record) (*store.Record, error) {
		if current != nil {
			return nil, store.ErrChangedMeanwhile(name)
		}
		return &p.Record, edit(p)
	})
	if err == nil {
		m.UI.Printf("Installed %s.\n", name)
	}
	return p, err
}

func (m *Manager) showPowers(p *store.Plugin) error {
	summary, err := consent.Describe(p)
	if err == nil {
		m.UI.ShowPowers("Now "+p.Name, summary)
	}
	return err
}

// Grant adds typed to what a plugin has, and with declared all that its manifest
// declares, except folders. That is consent, so it installs a bundled plugin if need be.
func (m *Manager) Grant(name string, typed manifest.Grant, declared bool) error {
	st := m.StoreOf(name)
	if !declared && grants.Empty(grants.Without(typed, manifest.Grant{Deny: typed.Deny})) {
		st = st.Urgent()
	}
	add := func(p *store.Plugin) error {
		if declared {
			typed = grants.Merge(p.Manifest.Consent(), typed)
		}
		return grants.Add(p, typed)
	}
	edit := m.edit
	if declared && st.OnlyBundled(name) {
		edit = m.installBundled
	}
	p, err := edit(st, name, add)
	if err != nil {
		return err
	}
	return m.showPowers(p)
}

// Revoke takes typed from a plugin, and with always its "always" answers. With
// neither, it takes everything.
func (m *Manager) Revoke(name string, typed manifest.Grant, always bool) error {
	all := grants.Empty(typed) && !always
	if st := m.StoreOf(name); always && grants.Empty(typed) && st.OnlyBundled(name) && len(st.BundledSites(name)) > 0 {
		return m.ForgetSites(name, st.BundledSites(name)...)
	}
	p, err := m.edit(m.StoreOf(name).Urgent(), name, func(p *store.Plugin) error {
		if all || always {
			p.Always, p.AlwaysFlow, p.AlwaysSites = nil, false, nil
		}
		if all {
			grants.RevokeAll(&p.Record)
		} else if !grants.Empty(typed) {
			return grants.Revoke(p, typed)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if always {
		m.UI.Printf("Took back every \"always\" answer for %s: you will be asked again.\n", p.Name)
	}
	if all {
		m.UI.Printf("Took back all of %s's permissions and \"always\" answers. To grant again what it declares: %s\n",
			p.Name, term.Command("grant", p.Name, "--declared"))
		secrets, _ := p.Store.Secrets(p).List() // a damaged file yields no secret either
		for _, s := range secrets {
			if s.Source != "" && p.Manifest.Secrets[s.Key].Expose {
				m.UI.Printf("It can still see its secret %s. To delete that: %s\n", s.Key, term.Command("secret", "remove", p.Name, s.Key))
			}
		}
	}
	if grants.Empty(typed) {
		return nil
	}
	for _, path := range typed.Paths {
		if wider := grants.Reaches(p, path); wider != "" {
			m.UI.Warn("%s still reaches %s, through its grant of %s", p.Name, path.Path, wider)
		}
	}
	return m.showPowers(p)
}

// ForgetSites has the flow guard ask again before a plugin reaches those hosts.
func (m *Manager) ForgetSites(name string, hosts ...string) (err error) {
	without := func(sites []string) []string { return lists.Minus(sites, hosts) }
	if st := m.StoreOf(name).Urgent(); st.OnlyBundled(name) {
		err = st.ChangeBundledSites(name, without)
	} else {
		_, err = m.edit(st, name, func(p *store.Plugin) error {
			p.AlwaysSites = without(p.AlwaysSites)
			return nil
		})
	}
	if err == nil {
		m.UI.Printf("You will be asked again before %s reaches %s.\n", name, term.Clean(strings.Join(hosts, ", ")))
	}
	return err
}

// Configure sets and unsets a plugin's settings. The secrets inside a typed URL
// go to the secret store.
func (m *Manager) Configure(name string, typed map[string]string, unset []string) error {
	var secrets map[string]string
	p, err := m.edit(m.StoreOf(name), name, func(p *store.Plugin) error {
		for _, key := range unset {
			if err := grants.Unset(p, key); err != nil {
				return err
			}
		}
		settings, found, err := p.Manifest.Unfold(typed)
		if secrets = found; err != nil {
			return err
		}
		for _, key := range lists.Keys(p.Manifest.Secrets) {
			_, setting := p.Manifest.Config[key]
			if _, given := settings[key]; given && !setting {
				return fmt.Errorf("%s is a secret of %s, and no setting: %s", key, name, term.Command("secret", "set", name, key))
			}
		}
		return grants.Add(p, manifest.Grant{Settings: settings})
	})
	if p == nil {
		return err
	}
	for _, key := range lists.Keys(secrets) { // even if only the project's file could not be written
		if err := install.SetSecret(m.UI, p, key, store.SecretValue{Value: secrets[key]}); err != nil {
			return fmt.Errorf("the settings were changed, but the secret %s was not: %w", key, err)
		}
	}
	if err != nil {
		return err
	}
	m.UI.Printf("Changed %s of %s.\n", term.Count(len(typed)+len(unset), "setting"), name)
	// A setting can be part of an address, and so move what the plugin reaches.
	if c := p.Manifest.Capabilities; len(c.HTTP)+len(c.TCP) > 0 && p.Manifest.AsksByName() {
		err = m.showPowers(p)
	}
	consent.TellNeeds(m.UI, consent.Needs(p))
	return err
}

// Limit gives a plugin the limits in set, after forgetting the user's earlier ones
// if reset. It returns the limits and the rate that are then in force.
func (m *Manager) Limit(name string, set store.Overrides, reset bool) (limits policy.Limits, rate policy.Setting[int], err error) {
	if reset || set != (store.Overrides{}) {
		err = m.StoreOf(name).Limit(name, func(o *store.Overrides) {
			if reset {
				*o = store.Overrides{}
			}
			o.Limits, o.Rate = set.Limits.Or(o.Limits), cmp.Or(set.Rate, o.Rate)
		})
	}
	p, errPlugin := m.Plugin(name)
	settings, errSettings := m.Settings()
	if err := cmp.Or(err, errPlugin, errSettings); err != nil {
		return limits, rate, err
	}
	return policy.LimitsOf(p), policy.Resolve(m.Scope, settings, policy.Flags{}).GuardsOf(&p.Record).Rate, nil
}
