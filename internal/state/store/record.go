package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

// A Release is one version of a plugin, and where it came from.
type Release struct {
	// Source is what update asks again: an absolute path, a URL, a reference
	// such as npm:PACKAGE, or a bundled plugin's name.
	Source string `json:"source"`
	// Pin is what the source resolved to, such as an image's digest, if anything.
	Pin string `json:"pin,omitempty"`
	// Options is what the source needs to make the package again.
	Options map[string][]string `json:"options,omitempty"`
	// Entry is set if a registry named Source. update asks that first.
	Entry *Entry `json:"entry,omitempty"`
	// Signature is set if Sigstore showed who signed it. Each later release must have the same signer.
	Signature *Signature `json:"signature,omitempty"`
	// Version is the version as installed. A bundled plugin has since followed
	// the binary's, so show the manifest's.
	Version string `json:"version"`
	// Digest names the package. A bundled plugin has none.
	Digest string `json:"digest,omitempty"`
	// BareDigest is set for a server that lists its tools only under its grant. It names
	// the package with an empty catalog, which is the same for every user.
	BareDigest string `json:"bare_digest,omitempty"`
	// Program is set for a native server that mcprun prepared.
	Program *Program `json:"program,omitempty"`
	// Verified is a hash of the key, digest and signature that passed at install.
	// If the stored ones hash to anything else, the signature is verified again.
	Verified string `json:"verified,omitempty"`
	// ModuleTime is the module's modification time when it was last checked, in
	// nanoseconds. A module with another time is checked before it is listed.
	ModuleTime int64 `json:"module_time,omitempty"`
}

// A Signature is what Sigstore showed at install.
type Signature struct {
	Signer pack.Key `json:"signer"`
	// Repository, Workflow and Commit are set if a CI job signed.
	Repository string `json:"repository,omitempty"`
	Workflow   string `json:"workflow,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// Provenance is set for a package of npm or PyPI, whose dependencies the signature does not cover.
	Provenance bool `json:"provenance,omitempty"`
}

// An Entry is a plugin's place in a registry, and what the user said of it.
type Entry struct {
	Registry string `json:"registry"`
	Name     string `json:"name"`
	// Version is "" unless the user asked for one.
	Version string `json:"version,omitempty"`
	// Via is the kind of package or remote that was chosen, which updates keep to.
	Via string `json:"via"`
	// Options are the user's own, and Answers the values of the entry's inputs.
	Options map[string][]string `json:"options,omitempty"`
	Answers map[string]string   `json:"answers,omitempty"`
}

// A Record is all that the user decided about one installed plugin. Replacing
// its file is the one step that installs, updates or changes the plugin.
type Record struct {
	Format int `json:"format"`
	// Name is the installed name, which --as can make other than the manifest's.
	Name string `json:"name"`
	Release
	// Bundled marks a plugin that is read from the binary, under the name in Source.
	Bundled bool `json:"bundled,omitempty"`
	// BundledManifest is the plugin.toml that the user accepted for it.
	BundledManifest string `json:"bundled_manifest,omitempty"`
	// Publisher is the key or identity that the user accepted, or "" for a bundled or unsigned plugin.
	Publisher pack.Key `json:"publisher,omitempty"`
	// FirstPublisher, if set, is a key that Publisher has replaced. Secrets and storage stay under it.
	FirstPublisher pack.Key `json:"first_publisher,omitempty"`
	// Origin is where a package with no signature of its own was first installed
	// from, without a version. It stands in for the publisher of an unsigned plugin.
	Origin string `json:"origin,omitempty"`
	// Previous is what rollback returns to.
	Previous *Previous `json:"previous,omitempty"`

	Grant manifest.Grant `json:"grant"`
	// Limits and Rate (calls a minute; 0 is off) override the manifest and
	// config.toml where they are set.
	Limits manifest.Limits `json:"limits,omitzero"`
	Rate   *int            `json:"rate,omitempty"`

	Disabled bool `json:"disabled,omitempty"`
	// DisabledTools, EnabledTools and Always hold tools' names as the catalog has
	// them, without the plugin's prefix. Use Enabled to decide.
	DisabledTools []string `json:"disabled_tools,omitempty"`
	// ReadOnly disables every tool above RiskRead that is not in EnabledTools,
	// including those that later versions add.
	ReadOnly     bool     `json:"read_only,omitempty"`
	EnabledTools []string `json:"enabled_tools,omitempty"`
	NoPrefix     bool     `json:"no_prefix,omitempty"`
	// Always is the tools that run without confirmation, and AlwaysFlow that the
	// flow guard no longer asks.
	Always     []string `json:"always,omitempty"`
	AlwaysFlow bool     `json:"always_flow,omitempty"`
	// AlwaysSites are the hosts about which the flow guard no longer asks.
	AlwaysSites []string `json:"always_sites,omitempty"`
}

// Previous is the release that an update replaced.
type Previous struct {
	Release
	// Dropped is the part of the grant that the newer release had no use for.
	Dropped manifest.Grant `json:"dropped"`
}

// Enabled reports whether the user has left tool t switched on. It does not
// consider Disabled, which switches off the whole plugin.
func (r *Record) Enabled(t manifest.Tool) bool {
	if r.ReadOnly && t.Risk > manifest.RiskRead && !slices.Contains(r.EnabledTools, t.Name) {
		return false
	}
	return !slices.Contains(r.DisabledTools, t.Name)
}

// LikelyConfinement is what the record shows of it, for a plugin whose manifest cannot be read.
func (r *Record) LikelyConfinement() string {
	switch {
	case r.Unconfined():
		return "none"
	case r.Program != nil:
		return "os"
	case strings.HasPrefix(r.Source, "remote:"):
		return "remote"
	}
	return "wasm"
}

// ClientName returns what clients call the plugin's tool or prompt.
func (r *Record) ClientName(name string) string {
	if r.NoPrefix {
		return manifest.ClientName("", name)
	}
	return manifest.ClientName(r.Name, name)
}

// Owner returns a file name for the publisher and the installed name together,
// to which secrets and storage belong.
func (r *Record) Owner() string {
	publisher := "key " + string(cmp.Or(r.FirstPublisher, r.Publisher))
	if r.Bundled {
		publisher = "bundled " + r.Source
	} else if r.Publisher == "" {
		publisher = "unsigned " + r.Origin
	}
	return r.Name + "." + shortHash(publisher)
}

// ErrNotInstalled matches the error for a name that has no record.
var ErrNotInstalled = errors.New("not installed")

func (s *Store) recordsDir() string { return filepath.Join(s.scope, "plugins") }

func (s *Store) recordPath(name string) string { return filepath.Join(s.recordsDir(), name+".json") }

// Names returns the names of the installed plugins, sorted.
func (s *Store) Names() ([]string, error) {
	entries, err := os.ReadDir(s.recordsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok && manifest.CheckName(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Has reports whether a plugin is installed as name, working or not.
func (s *Store) Has(name string) bool {
	if manifest.CheckName(name) != nil {
		return false
	}
	_, err := os.Stat(s.recordPath(name))
	return err == nil
}

// Record returns the record of the plugin installed as name, without looking at
// its package.
func (s *Store) Record(name string) (*Record, error) {
	if manifest.CheckName(name) != nil {
		return nil, s.errNotInstalled(name)
	}
	var r Record
	if err := readVersioned(s.recordPath(name), &r, &r.Format); errors.Is(err, fs.ErrNotExist) {
		return nil, s.errNotInstalled(name)
	} else if err != nil {
		return nil, err
	}
	if r.Name != name || !r.Bundled && !isDigest(r.Digest) {
		return nil, fmt.Errorf("%s is damaged: it does not describe %s", s.recordPath(name), name)
	}
	return &r, nil
}

func (s *Store) errNotInstalled(name string) error {
	if slices.Contains(BundledNames(), name) {
		return fmt.Errorf("%s is %w. To install it: %s", name, ErrNotInstalled, term.Command("install", name))
	}
	names, _ := s.Names()
	if near := textfile.Nearest(name, names); near != "" {
		return fmt.Errorf("%s is %w: did you mean %s?", name, ErrNotInstalled, near)
	}
	return fmt.Errorf("%s is %w. To see what is: %s", name, ErrNotInstalled, term.Command("list"))
}

// Update changes a plugin's record. No other process changes the home meanwhile,
// so change must be quick, and must not call a method that writes to the store.
// If change fails, nothing is written.
func (s *Store) Update(name string, change func(*Record) error) error {
	if !s.Has(name) {
		return s.errNotInstalled(name)
	}
	return s.locked(func() error {
		r, err := s.Record(name)
		if err != nil {
			return err
		}
		was, _ := s.Record(name) // a copy that change cannot change
		if err := change(r); err != nil {
			return err
		}
		return s.writeRecord(was, r)
	})
}

func (s *Store) writeRecord(was, r *Record) error {
	err := s.writeVersioned(s.recordPath(r.Name), r)
	if err == nil {
		s.logRecord(was, r)
	}
	return err
}

// Change is Update for an edit that needs the manifest. It returns the plugin as it then is.
func (s *Store) Change(name string, edit func(*Plugin) error) (p *Plugin, err error) {
	err = s.Update(name, func(r *Record) error {
		if p, err = s.Load(r); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		err = edit(p)
		*r = p.Record
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}
