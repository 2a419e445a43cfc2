package managed

import (
	"cmp"
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Refusal names the rule that forbids something, and its file.
type Refusal struct{ What, Rule, File string }

func (r *Refusal) Error() string {
	return fmt.Sprintf("the managed policy forbids %s (%s in %s)", r.What, r.Rule, r.File)
}

func (r *Rules) refuse(rule, format string, args ...any) error {
	return &Refusal{fmt.Sprintf(format, args...), rule, r.File}
}

// first returns the first file's refusal.
func (p Policy) first(judge func(*Rules) error) error {
	for _, r := range p {
		if err := judge(r); err != nil {
			return err
		}
	}
	return nil
}

// CheckSource judges where a plugin comes from.
func (p Policy) CheckSource(source string) error {
	return p.first(func(r *Rules) error {
		if r.Sources != nil && !slices.ContainsFunc(r.Sources, func(pattern string) bool { return sourceMatches(pattern, source) }) {
			return r.refuse("sources", "the source %s", credential.Redact(source))
		}
		return nil
	})
}

// CheckConfinement judges how a plugin would be confined.
func (p Policy) CheckConfinement(confinement string) error {
	return p.first(func(r *Rules) error {
		switch {
		case r.Confinement != nil && !slices.Contains(r.Confinement, confinement):
			return r.refuse("confinement", "the confinement %q", confinement)
		case confinement == "none" && len(r.DenyHosts) > 0:
			return r.refuse("deny_hosts", "a plugin that nothing can keep from a host")
		case confinement == "none" && len(r.DenyPaths) > 0:
			return r.refuse("deny_paths", "a plugin that nothing can keep from a path")
		}
		return nil
	})
}

// CheckPlugin judges whether a plugin may be installed or run at all.
func (p Policy) CheckPlugin(plugin *store.Plugin) error {
	if len(p) == 0 {
		return nil
	}
	if err := p.CheckConfinement(plugin.Manifest.Confinement()); err != nil || plugin.Bundled {
		return err
	}
	sources := []string{plugin.Source}
	for _, more := range plugin.Options["with"] {
		sources = append(sources, "pypi:"+more)
	}
	if plugin.Manifest.ABI.Traits().Remote { // also if a package names the server
		sources = append(sources, "remote:"+plugin.Manifest.URL)
	} else if err := p.first(func(r *Rules) error { return r.checkPublisher(&plugin.Record) }); err != nil {
		return err
	}
	for _, source := range sources {
		if err := p.CheckSource(source); err != nil {
			return err
		}
	}
	for _, mounted := range plugin.Runnable().Process.Mounts { // which do not pass the file gate
		if err := p.checkMount(mounted); err != nil {
			return err
		}
	}
	return nil
}

// Allows is CheckPlugin under the policy of the moment.
func Allows(plugin *store.Plugin) error {
	p, err := Current()
	return cmp.Or(err, p.CheckPlugin(plugin))
}

func (r *Rules) checkPublisher(record *store.Record) error {
	signer := record.Publisher
	if signer == "" && record.Signature != nil && slices.Contains(r.Publishers, string(record.Signature.Signer)) {
		signer = record.Signature.Signer
	}
	switch {
	case signer == "" && r.Unsigned != nil && !*r.Unsigned:
		return r.refuse("unsigned = false", "a plugin that nobody signed")
	case signer == "" && r.Publishers != nil && r.Unsigned == nil:
		return r.refuse("publishers", "a plugin that nobody signed")
	case signer != "" && r.Publishers != nil && !slices.Contains(r.Publishers, string(signer)):
		return r.refuse("publishers", "the publisher %s", signer.Short())
	}
	return nil
}

// CheckHost judges a host's name, or an address that one led to.
func (p Policy) CheckHost(host string) error {
	if normal, err := manifest.NormalHost(host); err == nil {
		host = normal
	}
	address, _ := netip.ParseAddr(host)
	return p.first(func(r *Rules) error {
		for _, pattern := range r.DenyHosts {
			network, _ := netip.ParsePrefix(pattern)
			if suffix, wild := strings.CutPrefix(pattern, "*"); host == pattern || wild && strings.HasSuffix("."+host, suffix) || network.Contains(address) {
				return r.refuse(fmt.Sprintf("deny_hosts %q", pattern), "the host %s", host)
			}
		}
		return nil
	})
}

// DeniedHosts returns the patterns of CheckHost.
func (p Policy) DeniedHosts() (patterns []string) {
	for _, r := range p {
		patterns = append(patterns, r.DenyHosts...)
	}
	return patterns
}

// RefuseHost is CheckHost under the policy of the moment, for hostfuncs.Network.
func RefuseHost(host string) error {
	p, err := Current()
	return cmp.Or(err, p.CheckHost(host))
}

// Explain names the rule in the denial of a file that the policy hides, and offers no grant for it.
func (p Policy) Explain(d *hostfuncs.Denial) {
	if d.Action == "reach" || !filepath.IsAbs(d.Resource) && !strings.HasPrefix(d.Resource, "/") {
		return
	}
	if err := p.CheckPath(d.Resource); err != nil {
		d.Reason, d.Flag = err.Error(), nil
	} else if i := slices.IndexFunc(p, func(r *Rules) bool { return len(r.DenyPaths) > 0 }); i >= 0 && (strings.HasSuffix(d.Reason, "--deny") || strings.Contains(d.Reason, "hidden or protected")) {
		d.Reason += ", or it may be hidden by deny_paths in " + p[i].File
	}
}

// Deny returns the globs that hide files from every plugin.
func (p Policy) Deny() (globs []string) {
	for _, r := range p {
		globs = append(globs, r.DenyPaths...)
	}
	return globs
}

// CheckPath says which rule hides a path, for a message. The file gate decides, with the globs of Deny.
func (p Policy) CheckPath(path string) error {
	return p.checkPath(path, "the path %s", func(glob, path string) bool {
		if !filepath.IsAbs(glob) && !strings.HasPrefix(glob, "/") {
			glob = "**/" + glob
		}
		matched, _ := doublestar.Match(strings.TrimSuffix(glob, "/")+"/**", path) // one that is no pattern is a name
		return matched || strings.HasPrefix(path+"/", glob+"/")
	})
}

// checkMount refuses a folder that lies in a hidden one, or above one.
func (p Policy) checkMount(mount string) error {
	if err := p.CheckPath(mount); err != nil {
		return err
	}
	return p.checkPath(mount, "a native server whose code is in %s, which it would see whole", func(glob, path string) bool {
		return strings.HasPrefix(glob, strings.TrimSuffix(path, "/")+"/")
	})
}

func (p Policy) checkPath(path, what string, hides func(glob, path string) bool) error {
	spellings := func(name string) []string {
		resolved, _ := places.EvalLinks(name)
		return slices.DeleteFunc([]string{strings.ToLower(filepath.ToSlash(name)), strings.ToLower(filepath.ToSlash(resolved))}, func(s string) bool { return s == "" })
	}
	return p.first(func(r *Rules) error {
		for _, glob := range r.DenyPaths {
			for _, spelled := range spellings(glob) {
				if slices.ContainsFunc(spellings(path), func(path string) bool { return hides(spelled, path) }) {
					return r.refuse(fmt.Sprintf("deny_paths %q", glob), what, path)
				}
			}
		}
		return nil
	})
}

// CheckGrant refuses a grant that names what the policy would keep from the plugin anyway.
func (p Policy) CheckGrant(g manifest.Grant) error {
	var hosts []string
	for _, text := range g.HTTP {
		if rule, err := manifest.ParseHTTPRule(text); err == nil {
			hosts = append(hosts, rule.Host())
		}
	}
	for _, text := range g.TCP {
		if rule, err := manifest.ParseTCPRule(text); err == nil {
			hosts = append(hosts, rule.Host())
		}
	}
	for _, host := range hosts {
		if err := p.CheckHost(host); err != nil {
			return err
		}
	}
	for _, path := range g.Paths {
		if err := p.CheckPath(path.Path); err != nil {
			return err
		}
	}
	return nil
}
