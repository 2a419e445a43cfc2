package consent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/gitsettings"
	"github.com/mcprun/mcprun/internal/manage/scan"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Summary is all that a user needs to judge a plugin: the consent screen, and
// the JSON of inspect. Its text is the plugin's own, not yet safe to show.
type Summary struct {
	Name         string `json:"name"`
	Version      string `json:"version"`
	Description  string `json:"description,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	Source       string `json:"source"`
	Pin          string `json:"pin,omitempty"`
	Digest       string `json:"digest,omitempty"`
	Previous     string `json:"previous,omitempty"`
	Installed    bool   `json:"installed"`
	Disabled     bool   `json:"disabled,omitempty"`
	Bundled      bool   `json:"bundled,omitempty"`
	// Publisher is "" for a bundled or unsigned plugin.
	Publisher     pack.Key `json:"publisher,omitempty"`
	PublisherName string   `json:"publisher_name,omitempty"`
	Trusted       bool     `json:"trusted"`
	// Signature is what Sigstore showed, and Entry the name that a registry lists it under.
	Signature *store.Signature `json:"signature,omitempty"`
	Entry     string           `json:"entry,omitempty"`
	// Args is the command line that such an entry gives its server.
	Args []string `json:"args,omitempty"`

	ABI manifest.ABI `json:"abi"`
	// Confinement is "wasm", "os", "remote" or "none". Command and Runtime are a native server's:
	// how it starts, and what it can read beyond the system's folders.
	Confinement string                `json:"confinement"`
	Command     []string              `json:"command,omitempty"`
	Runtime     []string              `json:"runtime,omitempty"`
	Declares    manifest.Capabilities `json:"declares"`
	Grant       manifest.Grant        `json:"grant"`
	Limits      manifest.Limits       `json:"limits"`
	// Can is what the plugin can reach, in plain words, and NotGranted what it
	// declares beyond that.
	Can        []string      `json:"can"`
	NotGranted []string      `json:"not_granted,omitempty"`
	Settings   []Setting     `json:"settings,omitempty"`
	Tools      []ToolSummary `json:"tools"`
	// Extras is its prompts and resources.
	Extras     []Extra  `json:"extras,omitempty"`
	Always     []string `json:"always,omitempty"`
	AlwaysFlow bool     `json:"always_flow,omitempty"`
	// AlwaysSites are the hosts that it reaches without asking.
	AlwaysSites []string `json:"always_sites,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	Notes       []string `json:"notes,omitempty"`
	// Needs is set for an installed plugin that is inspected.
	Needs []Need `json:"needs,omitempty"`
}

// A Setting is one of a plugin's settings, with the value in force.
type Setting struct {
	Name        string `json:"name"`
	Value       string `json:"value"`
	Description string `json:"description,omitempty"`
	// From is "you", "default", "required" or "optional"; the last two have no value.
	From string `json:"from"`
	// Taken is set if installing fills it in. Value is then only a summary.
	Taken bool `json:"-"`
}

// A ToolSummary is a tool, under the name that clients see.
type ToolSummary struct {
	manifest.Tool
	Enabled bool `json:"enabled"`
}

// An Extra is a prompt, a resource or a resource template.
type Extra struct {
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Describe summarises p under its grant.
func Describe(p *store.Plugin) (*Summary, error) {
	m := p.Manifest
	access, err := p.Access()
	if err != nil {
		return nil, err
	}
	s := &Summary{
		Name: p.Name, Version: m.Version, Description: m.Description,
		Instructions: strings.TrimSpace(m.Instructions + "\n" + p.Catalog.Instructions),
		Source:       credential.Redact(p.Source), Pin: p.Pin, Digest: p.Digest,
		Installed: p.Installed, Disabled: p.Disabled, Bundled: p.Bundled, Publisher: p.Publisher, Trusted: p.Bundled,
		ABI: m.ABI, Declares: m.Capabilities, Grant: p.Grant, Limits: policy.LimitsOf(p).Limits,
		Settings: Settings(p), Tools: []ToolSummary{}, AlwaysFlow: p.AlwaysFlow, AlwaysSites: p.AlwaysSites,
	}
	s.addConfinement(m)
	if s.Signature = p.Signature; p.Entry != nil {
		s.Entry, s.Args = p.Entry.Name, m.Args
	}
	if p.Previous != nil {
		s.Previous = p.Previous.Version
	}
	if p.Publisher != "" {
		trusted, err := p.Store.Trusted()
		if err != nil {
			return nil, err
		}
		if known := trusted.Find(p.Publisher); known != nil {
			s.Trusted, s.PublisherName = true, known.Name
		}
	}
	s.Can, s.NotGranted, s.Warnings = powers(p, access), notGranted(p), dangers(p, access)
	for _, err := range policy.IdleDenies(access.Deny(), access.Paths()) {
		s.Warnings = append(s.Warnings, err.Error()+".")
	}
	s.Warnings = append(s.Warnings, outside(p.Catalog)...)
	for _, why := range p.Catalog.LeftOut {
		s.Warnings = append(s.Warnings, "Left out: "+why+".")
	}
	for _, f := range scan.Plugin(m, p.Catalog) {
		s.Warnings = append(s.Warnings, f.String()+".")
	}
	if p.AsksForMore {
		s.Notes = append(s.Notes, "this mcprun's version of it asks for more than you accepted. To review that: "+term.Command("update", p.Name))
	}
	s.addCatalog(p)
	return s, nil
}

func (s *Summary) addCatalog(p *store.Plugin) {
	for _, t := range p.Catalog.Tools {
		enabled := p.Enabled(t)
		t.Name = p.ClientName(t.Name)
		s.Tools = append(s.Tools, ToolSummary{t, enabled})
	}
	for _, name := range p.Always {
		s.Always = append(s.Always, p.ClientName(name))
	}
	for _, prompt := range p.Catalog.Prompts {
		s.Extras = append(s.Extras, Extra{"prompt", p.ClientName(prompt.Name), prompt.Description})
	}
	for _, r := range p.Catalog.Resources {
		s.Extras = append(s.Extras, Extra{"resource", r.URI, r.Description})
	}
	for _, r := range p.Catalog.Templates {
		s.Extras = append(s.Extras, Extra{"resource", r.URITemplate, r.Description})
	}
}

// Settings returns p's settings, sorted by name.
func Settings(p *store.Plugin) []Setting {
	names := lists.Keys(p.Manifest.Config)
	if p.Manifest.TakesAnySetting() {
		names = slices.Sorted(slices.Values(lists.Union(names, lists.Keys(p.Grant.Settings))))
	}
	settings := []Setting{}
	for _, name := range names {
		declared := p.Manifest.Config[name]
		if declared.Fills != "" {
			continue // only its parts are stored
		}
		s := Setting{Name: name, Description: declared.Description, From: "required", Taken: declared.From != ""}
		if value, typed := p.Grant.Settings[name]; typed {
			if s.Value, s.From = value, "you"; declared.From != "" {
				s.Value = gitsettings.Summary(value)
			}
		} else if declared.Default != nil {
			s.Value, s.From = *declared.Default, "default"
		} else if declared.Optional {
			s.From = "optional"
		}
		settings = append(settings, s)
	}
	return settings
}

// Shown returns the value, with where it came from unless the user typed it.
func (s Setting) Shown() string {
	switch s.From {
	case "you":
		return cmp.Or(s.Value, `""`)
	case "default":
		return cmp.Or(s.Value, `""`) + " (default)"
	}
	return fmt.Sprintf("not set (%s)", s.From)
}
