package manifest

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// A Grant is what the user allowed one plugin. It is plain data, to be stored;
// Intersect turns it into authority.
type Grant struct {
	Paths []PathGrant `json:"paths,omitempty"`
	// Deny holds globs that hide files inside Paths.
	Deny []string `json:"deny,omitempty"`
	// HTTP and TCP hold the rules that the user typed.
	HTTP []string `json:"http,omitempty"`
	TCP  []string `json:"tcp,omitempty"`
	// Accepted holds the declared capabilities that the user consented to, as
	// the manifest spelled them. Its Files is unused: Paths says it all.
	Accepted Capabilities `json:"accepted,omitzero"`
	// Settings holds the values that the user typed, never a default.
	Settings map[string]string `json:"settings,omitempty"`
}

// A PathGrant is one folder or file.
type PathGrant struct {
	// Path is absolute, in the host's form.
	Path string `json:"path"`
	// Guest is where the guest sees it. "" means at Path.
	Guest string `json:"guest,omitempty"`
	Write bool   `json:"write,omitempty"`
}

// ParsePathGrant reads PATH or PATH::GUEST. It expands a leading ~ and makes
// PATH absolute, and does not look at the disk.
func ParsePathGrant(s string, write bool) (PathGrant, error) {
	host, guest, mapped := strings.Cut(s, "::")
	if host == "" || strings.ContainsRune(s, 0) {
		return PathGrant{}, fmt.Errorf("%q is not a path: name a folder or a file", s)
	}
	if mapped {
		if guest = path.Clean(guest); !path.IsAbs(guest) {
			return PathGrant{}, fmt.Errorf("%q: the path after :: must start with /", s)
		}
		if strings.HasPrefix(guest+"/", "/.mcprun/") {
			return PathGrant{}, fmt.Errorf("%q: /.mcprun is reserved for assets and storage", s)
		}
	}
	if host == "~" || strings.HasPrefix(filepath.ToSlash(host), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return PathGrant{}, fmt.Errorf("cannot expand %q (%w): write the whole path", s, err)
		}
		host = home + host[1:]
	}
	host, err := filepath.Abs(host)
	return PathGrant{Path: host, Guest: guest, Write: write}, err
}

// String returns PATH or PATH::GUEST.
func (p PathGrant) String() string {
	if p.Guest == "" {
		return p.Path
	}
	return p.Path + "::" + p.Guest
}

// Consent returns what accepting the manifest grants: all that it declares,
// except folders. A foreign plugin declared nothing itself, so it gets no network.
func (m *Manifest) Consent() Grant {
	c := m.Capabilities
	accepted := Capabilities{Storage: c.Storage, Git: c.Git, Env: slices.Clone(c.Env), Client: slices.Clone(c.Client)}
	if m.AsksByName() {
		accepted.HTTP, accepted.TCP = slices.Clone(c.HTTP), slices.Clone(c.TCP)
	}
	return Grant{Accepted: accepted}
}

// Covers reports the first part of g that is malformed, or that the manifest
// does not declare and Intersect would therefore leave without effect.
func (m *Manifest) Covers(g Grant) error {
	for _, name := range sortedKeys(g.Settings) {
		if s, ok := m.Config[name]; !ok && !m.TakesAnySetting() {
			return fmt.Errorf("%s has an %w", m.Name, textfile.Unknown("setting", name, sortedKeys(m.Config)))
		} else if s.Fills != "" {
			return fmt.Errorf("the setting %s may hold a password, so it is never stored: give its parts, %s", name, strings.Join(Placeholders(s.Fills), ", "))
		}
	}
	a, err := Intersect(m, g)
	if err != nil {
		return err
	}
	return errors.Join(m.coversPaths(g), a.coversRules())
}

func (m *Manifest) coversPaths(g Grant) error {
	places := map[string]string{}
	for _, p := range g.Paths {
		other, taken := places[p.Guest]
		places[p.Guest] = p.Path
		switch {
		case taken && p.Guest != "" && other != p.Path:
			return fmt.Errorf("%s and %s cannot both appear at %s: take one away, or choose another place", other, p.Path, p.Guest)
		case m.Capabilities.Files == "":
			return fmt.Errorf("%s cannot be granted %s: its manifest does not declare files", m.Name, p)
		case p.Write && m.Capabilities.Files != FilesWrite:
			return fmt.Errorf(`%s cannot be granted writing to %s: its manifest declares only files = "read", so use --read`, m.Name, p)
		}
	}
	for _, glob := range g.Deny {
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return fmt.Errorf("%q is not a glob: check its brackets and braces", glob)
		}
	}
	return nil
}

func (a *Access) coversRules() error {
	undeclared := func(rule fmt.Stringer, kind string, declared []string) error {
		if len(declared) == 0 {
			return fmt.Errorf("%s cannot be granted %s: its manifest does not declare %s", a.manifest.Name, rule, kind)
		}
		return fmt.Errorf("%s cannot be granted %s: its manifest declares only %s = %q", a.manifest.Name, rule, kind, declared)
	}
	for _, typed := range a.http.typed {
		if !slices.ContainsFunc(a.http.declared, func(d declared[HTTPRule]) bool { return d.rule.covers(typed) }) {
			return undeclared(typed, "http", a.manifest.Capabilities.HTTP)
		}
	}
	for _, typed := range a.tcp.typed {
		if !slices.ContainsFunc(a.tcp.declared, func(d declared[TCPRule]) bool { return d.rule.covers(typed.Host(), typed.port) }) {
			return undeclared(typed, "tcp", a.manifest.Capabilities.TCP)
		}
	}
	return nil
}
