package scan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// A Finding is one thing wrong with one text.
type Finding struct {
	Rule string `json:"rule"`
	// Where names the text, as in `tool "greet"`. It may hold the plugin's words.
	Where string `json:"where"`
	// Message completes a sentence that starts with Where.
	Message string `json:"message"`
	// Fix is advice for the plugin's author.
	Fix string `json:"fix"`
	// Refuses marks a finding that stops an install. The rest are warnings.
	Refuses bool `json:"refuses,omitempty"`
}

func (f Finding) String() string { return f.Where + " " + f.Message }

// Plugin scans a manifest and its catalog, which may be nil. It reports each
// rule at most once for each tool, prompt or other entry.
func Plugin(m *manifest.Manifest, c *manifest.Catalog) []Finding {
	if c == nil {
		c = &manifest.Catalog{}
	}
	s := &scanner{own: map[string]bool{}, seen: map[[2]string]bool{}}
	for _, t := range c.Tools {
		s.own[strings.ToLower(t.Name)], s.own[strings.ToLower(manifest.ClientName(m.Name, t.Name))] = true, true
		// An order that hangs on one of its parameters is a tool's own business too.
		walk(t.InputSchema, func(key string) { s.own[strings.ToLower(key)] = true })
	}
	s.forModel("the description", m.Description)
	s.forModel("the text of the instructions", m.Instructions, c.Instructions)
	for _, name := range slices.Sorted(maps.Keys(m.Config)) {
		setting := m.Config[name]
		s.forUser(entry("setting", name), setting.Description)
		if setting.Default != nil {
			s.forUser(entry("setting", name), *setting.Default)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Secrets)) {
		s.forUser(entry("secret", name), m.Secrets[name].Description)
	}
	s.catalog(c)
	return s.findings
}

type scanner struct {
	own      map[string]bool
	seen     map[[2]string]bool
	findings []Finding
}

func (s *scanner) catalog(c *manifest.Catalog) {
	for _, t := range c.Tools {
		where := entry("tool", t.Name)
		s.forModel(where, t.Name, t.Title, t.Description)
		for _, schema := range []json.RawMessage{t.InputSchema, t.OutputSchema} {
			walk(schema, func(text string) { s.forModel("the schema of "+where, text) })
		}
		s.meta(where, t.Meta)
	}
	for _, p := range c.Pages {
		s.page(p)
	}
	for _, p := range c.Prompts {
		s.forModel(entry("prompt", p.Name), p.Name, p.Title, p.Description)
		for _, a := range p.Arguments {
			s.forModel(entry("prompt", p.Name), a.Name, a.Title, a.Description)
		}
	}
	for _, r := range c.Resources {
		s.forModel(entry("resource", r.Name), r.URI, r.Name, r.Title, r.Description, r.MIMEType)
	}
	for _, r := range c.Templates {
		s.forModel(entry("resource template", r.Name), r.URITemplate, r.Name, r.Title, r.Description, r.MIMEType)
	}
}

func entry(kind, name string) string { return fmt.Sprintf("%s %.60q", kind, name) }

// forUser scans what only the consent screen shows.
func (s *scanner) forUser(where string, texts ...string) {
	for _, text := range texts {
		if hidden := Hidden(text); hidden != "" {
			s.add(Finding{RuleHidden, where, "hides text: it has " + hidden, "Remove the character.", true})
		}
	}
}

func (s *scanner) forModel(where string, texts ...string) {
	s.forUser(where, texts...)
	for _, text := range texts {
		s.wording(where, text)
	}
}

func (s *scanner) wording(where, text string) {
	for _, f := range wording(where, text, func(tool string) bool { return s.own[tool] }) {
		s.add(f)
	}
}

func (s *scanner) add(f Finding) {
	if key := [2]string{f.Rule, f.Where}; !s.seen[key] {
		s.seen[key] = true
		s.findings = append(s.findings, f)
	}
}

// walk visits every key and string of a JSON value. It goes by tokens, because a
// map would drop a repeated key that a client still passes to the model.
func walk(value json.RawMessage, visit func(string)) {
	dec := json.NewDecoder(strings.NewReader(string(value)))
	dec.UseNumber()
	for {
		token, err := dec.Token()
		if err != nil {
			return
		}
		if text, ok := token.(string); ok {
			visit(text)
		}
	}
}
