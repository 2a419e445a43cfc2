package manage

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/doctor"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// InForce returns what a server with those flags would serve now.
func (m *Manager) InForce(flags policy.Flags) (*policy.Policy, error) {
	settings, err := m.Settings()
	if err != nil {
		return nil, err
	}
	return policy.Resolve(m.Scope, settings, flags), nil
}

// FolderPlugins is policy.FolderPlugins, without any whose name another plugin has taken.
func (m *Manager) FolderPlugins(flags policy.Flags) []string {
	return lists.Filter(policy.FolderPlugins(flags), func(name string) bool {
		r, err := m.StoreOf(name).Record(name)
		return errors.Is(err, store.ErrNotInstalled) || err == nil && r.Bundled && r.Source == name
	})
}

// ListServed is List as a server with those flags sees it: with the plugins and the
// folders that the flags add, and with the reason for each plugin that it leaves out.
func (m *Manager) ListServed(flags policy.Flags) ([]Listed, error) {
	inForce, err := m.InForce(flags)
	if err != nil {
		return nil, err
	}
	var rows []Listed
	trusted, _ := m.User.Trusted() // if it is unreadable, each signed plugin says so
	for _, s := range inForce.Plugins {
		row := pluginRow(s.Plugin, trusted)
		if row.Status = "ready"; s.Unlisted() || len(doctor.Needs(s.Plugin)) > 0 {
			row.Status = "needs attention"
		}
		rows = append(rows, row)
	}
	for _, skipped := range lists.Filter(inForce.Skipped, func(s policy.Skipped) bool { return !s.Stale }) {
		row := Listed{Name: skipped.Name, Status: "skipped", Problem: skipped.Reason}
		if p, err := m.Plugin(skipped.Name); err == nil && skipped.Chosen {
			row = pluginRow(p, trusted)
			row.Status = "disabled"
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return rows, nil
}

// A Detail is one plugin as a server sees it, with all that the user can change.
type Detail struct {
	// Summary has the grant in force.
	*consent.Summary
	// Stored is the grant in its record, and FromFlags the folders that the server's flags add.
	Stored    manifest.Grant
	FromFlags []manifest.PathGrant
	// Served is false if the server leaves it out. Skipped is the reason, if there is one.
	Served  bool
	Skipped string
	// Switchable is set if Enable takes it and its tools.
	Switchable bool
	Findings   []doctor.Finding
	Secrets    []store.SecretInfo
	// SecretDescriptions are the manifest's, by key.
	SecretDescriptions map[string]string
	LoggedIn           bool
}

// Detail describes an installed or a bundled plugin under a server's flags.
func (m *Manager) Detail(name string, flags policy.Flags) (*Detail, error) {
	p, err := m.Plugin(name)
	if err != nil {
		return nil, err
	}
	inForce, err := m.InForce(flags)
	if err != nil {
		return nil, err
	}
	d := &Detail{Stored: p.Grant, Switchable: p.Installed || slices.Contains(servedUnasked(), name), SecretDescriptions: map[string]string{}}
	if i := slices.IndexFunc(inForce.Plugins, func(s policy.Served) bool { return s.Name == name }); i >= 0 {
		p, d.Served = inForce.Plugins[i].Plugin, true
		d.FromFlags = lists.Filter(p.Grant.Paths, func(path manifest.PathGrant) bool {
			return !slices.ContainsFunc(d.Stored.Paths, func(own manifest.PathGrant) bool { return own.Path == path.Path && (own.Write || !path.Write) })
		})
	} else if i := slices.IndexFunc(inForce.Skipped, func(s policy.Skipped) bool { return s.Name == name }); i >= 0 {
		d.Skipped = inForce.Skipped[i].Reason
	}
	if d.Summary, err = consent.Describe(p); err != nil {
		return nil, err
	}
	for key, secret := range p.Manifest.Secrets {
		d.SecretDescriptions[key] = secret.Description
	}
	d.Findings, d.LoggedIn = doctor.Needs(p), p.Manifest.ABI.Traits().Remote && oauth.LoggedIn(p)
	d.Secrets, _ = p.Store.Secrets(p).List() // a damaged file is among the findings
	return d, nil
}
