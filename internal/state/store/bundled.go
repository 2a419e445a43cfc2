package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/bundled"
	"github.com/mcprun/mcprun/manifest"
)

// BundledNames returns the plugins that the binary holds, sorted.
func BundledNames() []string { return bundled.Names() }

// Bundled returns a bundled plugin with the grant that it declares, as if it
// were installed. It shares its storage and secrets with the installed one.
func (s *Store) Bundled(name string) (*Plugin, error) {
	if name == bundled.Verifier {
		return nil, fmt.Errorf("%s is not a plugin, but a part of install", name)
	}
	return s.bundled(name)
}

// Verifier returns the guest that checks Sigstore's signatures.
func (s *Store) Verifier() (*Plugin, error) { return s.bundled(bundled.Verifier) }

func (s *Store) bundled(name string) (*Plugin, error) {
	p := &Plugin{Record: Record{Format: Format, Name: name, Bundled: true, Release: Release{Source: name}}, Store: s}
	if err := p.loadBundled(); err != nil {
		return nil, err
	}
	p.Version, p.Grant = p.Manifest.Version, p.Manifest.Consent()
	p.locate("")
	if c := p.Manifest.Capabilities; len(c.HTTP)+len(c.TCP) > 0 {
		p.AlwaysSites = s.BundledSites(name)
	}
	if err := s.readBundledLimits(&p.Record); err != nil {
		return nil, err
	}
	return p, nil
}

// loadBundled reads this binary's version of the plugin.
func (p *Plugin) loadBundled() error {
	b, err := bundled.Open(p.Source)
	if err != nil {
		return err
	}
	p.ModuleDigest, p.ReadModule = b.Digest, b.Module
	if err := p.parse(b.Manifest, b.Catalog); err != nil {
		return err
	}
	if !p.Installed {
		p.BundledManifest = string(b.Manifest)
	}
	if p.BundledManifest == string(b.Manifest) {
		return nil
	}
	if p.consented, err = manifest.Parse([]byte(p.BundledManifest)); err != nil {
		return fmt.Errorf("the manifest in its record cannot be read: %w", err)
	}
	p.AsksForMore = slices.ContainsFunc(manifest.Diff(manifest.Version{Manifest: p.consented}, manifest.Version{Manifest: p.Manifest}), GivesPower)
	holdBack(p.Manifest, p.consented, p.Grant)
	return nil
}

// GivesPower reports whether a change lets a plugin reach or learn more, as
// opposed to rewording it.
func GivesPower(c manifest.Change) bool {
	kind, _, _ := strings.Cut(c.Subject, " ")
	return c.Widens && !strings.HasSuffix(c.Subject, " description") &&
		(kind == "capability" || kind == "secret" || kind == "setting" && strings.HasSuffix(c.Subject, " default"))
}

// holdBack undoes what a newer manifest could gain under a grant made for the
// consented one. A new capability needs no undoing, as the grant lacks it.
func holdBack(m, consented *manifest.Manifest, g manifest.Grant) {
	// A default can be the host in an accepted rule.
	for name, setting := range m.Config {
		if old, ok := consented.Config[name]; ok {
			setting.Default = old.Default
			m.Config[name] = setting
		}
	}
	for name := range m.Secrets {
		if old, ok := consented.Secrets[name]; ok {
			m.Secrets[name] = old
		}
	}
	// A typed rule takes its methods and path from the declared ones.
	if len(g.HTTP) > 0 {
		m.Capabilities.HTTP = consented.Capabilities.HTTP
	}
	if len(g.TCP) > 0 {
		m.Capabilities.TCP = consented.Capabilities.TCP
	}
}

// Consented returns the manifest that the user accepted, which for a bundled
// plugin may be an earlier binary's.
func (p *Plugin) Consented() *manifest.Manifest {
	if p.consented != nil {
		return p.consented
	}
	return p.Manifest
}
