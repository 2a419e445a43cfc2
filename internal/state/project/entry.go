package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
)

// An Entry is one plugin of a project. docs/projects.md describes each key.
type Entry struct {
	Source    string `toml:"source" json:"source"`
	Digest    string `toml:"digest,omitempty" json:"digest,omitempty"`
	Publisher string `toml:"publisher,omitempty" json:"publisher,omitempty"`
	// Options is what the source needs to make the package again.
	Options map[string][]string `toml:"options,omitempty" json:"options,omitempty"`

	Settings map[string]Scalar `toml:"settings,omitempty" json:"settings,omitempty"`
	// Read and Write are relative to the project, with forward slashes.
	Read  []string `toml:"read,omitempty" json:"read,omitempty"`
	Write []string `toml:"write,omitempty" json:"write,omitempty"`
	Deny  []string `toml:"deny,omitempty" json:"deny,omitempty"`
	HTTP  []string `toml:"http,omitempty" json:"http,omitempty"`
	TCP   []string `toml:"tcp,omitempty" json:"tcp,omitempty"`

	ReadOnly      bool     `toml:"read_only,omitempty" json:"read_only,omitempty"`
	DisabledTools []string `toml:"disabled_tools,omitempty" json:"disabled_tools,omitempty"`
	Confirm       string   `toml:"confirm,omitempty" json:"confirm,omitempty"`
	Rate          int      `toml:"rate,omitzero" json:"rate,omitempty"`
	Mask          []string `toml:"mask,omitempty" json:"mask,omitempty"`
}

// A Scalar is a setting's value, which people also write as a number or a boolean.
type Scalar string

// UnmarshalTOML implements toml.Unmarshaler.
func (s *Scalar) UnmarshalTOML(value any) error {
	switch value.(type) {
	case string, int64, bool:
		*s = Scalar(fmt.Sprint(value))
		return nil
	}
	return errors.New("put the value in quotes")
}

// check returns the key at fault with any error. What depends on the plugin's
// manifest or on the disk is checked by sync.
func (e *Entry) check() (key string, err error) {
	if credential.InURL(strings.TrimPrefix(e.Source, "remote:")) {
		return "source", errHoldsSecret("source")
	}
	for name, value := range e.Settings {
		if credential.InURL(string(value)) {
			return "settings", errHoldsSecret("the setting " + name)
		}
	}
	if e.Publisher != "" {
		if _, err := pack.ParseKey([]byte(e.Publisher)); err != nil {
			return "publisher", fmt.Errorf("publisher: %w", err)
		}
	}
	if err := checkPaths(e.Read, false); err != nil {
		return "read", err
	}
	if err := checkPaths(e.Write, true); err != nil {
		return "write", err
	}
	for _, glob := range e.Deny {
		// Written on Windows, it would hide nothing elsewhere, and nobody would be told.
		if strings.ContainsFunc(glob, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
			return "deny", fmt.Errorf("the deny glob %q has a backslash or an escape: write / between folders, on every system", glob)
		}
	}
	kinds := []string{"phone", "email", "card", "token"}
	for i, kind := range e.Mask {
		if e.Mask[i] = strings.ToLower(kind); !slices.Contains(kinds, e.Mask[i]) {
			return "mask", textfile.Unknown("mask", kind, kinds)
		}
	}
	guards := e.guards()
	key, err = guards.check()
	e.Confirm = guards.Confirm
	return key, err
}

func (e Entry) guards() Guards { return Guards{Confirm: e.Confirm, Rate: e.Rate} }

func errHoldsSecret(what string) error {
	return fmt.Errorf("%s holds a password, and this file is shared; give it as a secret instead", what)
}

// Equal reports whether two entries ask for the same.
func (e Entry) Equal(other Entry) bool {
	// Encoding makes an empty list and a missing one alike.
	a, _ := json.Marshal(e)
	b, _ := json.Marshal(other)
	return string(a) == string(b)
}

// Beyond lists what e asks for that the accepted entry old did not. It does not
// look inside a new package, which is the installer's job.
func (e Entry) Beyond(old Entry) []string {
	var more []string
	add := func(format string, items ...string) {
		for _, item := range items {
			more = append(more, fmt.Sprintf(format, item))
		}
	}
	if e.Publisher != old.Publisher || e.Publisher == "" && e.Source != old.Source {
		add("another origin, %s", e.Source)
	}
	add("to read %s", lists.Minus(e.Read, slices.Concat(old.Read, old.Write))...)
	add("to change %s", lists.Minus(e.Write, old.Write)...)
	add("no longer to hide %s", lists.Minus(old.Deny, e.Deny)...)
	add("to reach %s", lists.Minus(slices.Concat(e.HTTP, e.TCP), slices.Concat(old.HTTP, old.TCP))...)
	// With no rules of its own, an entry has all of those that its plugin declares.
	if len(e.HTTP) == 0 && len(old.HTTP) > 0 || len(e.TCP) == 0 && len(old.TCP) > 0 {
		more = append(more, "to reach every address that the plugin declares")
	}
	// A setting can name a host, so no change to one is known to be harmless.
	for _, name := range slices.Sorted(maps.Keys(e.Settings)) {
		if value, known := old.Settings[name]; !known || value != e.Settings[name] {
			add("the setting %s", name+" = "+string(e.Settings[name]))
		}
	}
	add("the default for the setting %s", lists.Minus(slices.Sorted(maps.Keys(old.Settings)), slices.Collect(maps.Keys(e.Settings)))...)
	if old.ReadOnly && !e.ReadOnly {
		more = append(more, "its tools that change things")
	}
	add("the tool %s", lists.Minus(old.DisabledTools, e.DisabledTools)...)
	add("no longer to mask: %s", lists.Minus(old.Mask, e.Mask)...)
	return append(more, e.guards().Loosened(old.guards())...)
}
