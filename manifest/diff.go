package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/dialect"
)

// A Version is one release of a plugin, as the user is asked to accept it.
type Version struct {
	Manifest *Manifest
	Catalog  *Catalog
}

// A Change is one difference between two versions. Old is "" for something
// added, and New for something removed.
type Change struct {
	Subject  string
	Old, New string
	// Widens is set if the change gives the plugin more power or alters what
	// the model reads, so that it needs the user's consent.
	Widens bool
}

// Diff lists every difference between two versions but their version numbers,
// in the order of their subjects.
func Diff(old, new Version) []Change {
	before, after := old.facts(), new.facts()
	subjects := map[string]bool{}
	for _, side := range []facts{before, after} {
		for subject := range side {
			subjects[subject] = true
		}
	}
	var changes []Change
	for _, subject := range sortedKeys(subjects) {
		if was, is := before[subject], after[subject]; was.text != is.text {
			_, kept := after[subject]
			widens := kept && (is.rank == 0 || is.rank > was.rank)
			changes = append(changes, Change{subject, was.text, is.text, widens})
		}
	}
	return changes
}

// A fact is one thing that the user accepts. Any new text widens, unless the
// fact has a rank and the rank did not rise. A fact that goes away never does.
type fact struct {
	text string
	rank int64
}

type facts map[string]fact

// item adds the parts of one setting, secret, tool or the like, as pairs of
// name and text. An empty part is kept: emptying a description is a rewording.
func (f facts) item(subject string, parts ...string) {
	for i := 0; i < len(parts); i += 2 {
		f[strings.TrimSpace(subject+" "+parts[i])] = fact{text: parts[i+1]}
	}
}

func (v Version) facts() facts {
	f, m := facts{}, v.Manifest
	f.item("", "description", m.Description, "instructions", m.Instructions, "abi", string(m.ABI), "url", m.URL,
		"args", list(m.Args), "foreign", flag(m.Foreign))
	f.capabilities(m.Capabilities)
	f.process(m.Process)
	limits := m.Limits.Or(DefaultLimits())
	f["limit memory"] = fact{limits.Memory.String(), int64(limits.Memory)}
	f["limit timeout"] = fact{limits.Timeout.String(), int64(limits.Timeout)}
	f["limit concurrency"] = fact{fmt.Sprint(limits.Concurrency), int64(limits.Concurrency)}
	for name, value := range m.Headers {
		f.item("header "+name, "", value)
	}
	for name, s := range m.Config {
		f.item("setting "+name, "", need(s.Optional || s.Default != nil), "description", s.Description, "default", quoted(s.Default), "variable", s.Env, "fills", s.Fills, "from", s.From)
	}
	for name, s := range m.Secrets {
		f.item("secret "+name, "", need(s.Optional), "description", s.Description, "sent to", list(s.For),
			"header", s.Header, "query", s.Query, "seen by the plugin", flag(s.Expose), "variable", s.Env)
	}
	for _, t := range m.Tools {
		f.item(entry("tool", t.Name), "args", list(t.Args), "input", quoted(t.Input), "export", t.Export)
	}
	if v.Catalog != nil {
		f.catalog(v.Catalog)
	}
	return f
}

func (f facts) capabilities(c Capabilities) {
	switch c.Files {
	case FilesRead:
		f["capability files"] = fact{"read", 1}
	case FilesWrite:
		f["capability files"] = fact{"write", 2}
	}
	if c.Storage {
		f["capability storage"] = fact{text: "yes"}
	}
	if c.Git {
		f["capability git"] = fact{text: "yes"}
	}
	for kind, values := range map[string][]string{"http": c.HTTP, "tcp": c.TCP, "env": c.Env, "client": c.Client} {
		for _, value := range values {
			if value != AnyTCP { // which asks for nothing
				f["capability "+kind+" "+value] = fact{text: value}
			}
		}
	}
}

func (f facts) catalog(c *Catalog) {
	f.item("", "server instructions", c.Instructions)
	for _, t := range c.Tools {
		f.item(entry("tool", t.Name), append(t.parts(), "icons", string(t.Icons), "_meta", canonicalMeta(t.Meta))...)
	}
	for _, p := range c.Pages {
		f.item(entry("page", p.URI), p.parts()...)
	}
	for _, p := range c.Prompts {
		arguments, _ := json.Marshal(slices.SortedFunc(slices.Values(p.Arguments), func(a, b PromptArgument) int { return strings.Compare(a.Name, b.Name) }))
		f.item(entry("prompt", p.Name), "", p.Name, "title", p.Title, "description", p.Description, "arguments", dialect.Canonical(arguments),
			"icons", string(p.Icons))
	}
	for _, r := range c.Resources {
		f.item(entry("resource", r.URI), "", r.URI, "name", r.Name, "title", r.Title, "description", r.Description, "type", r.MIMEType, "icons", string(r.Icons))
	}
	for _, r := range c.Templates {
		f.item(entry("template", r.URITemplate), "", r.URITemplate, "name", r.Name, "title", r.Title, "description", r.Description, "type", r.MIMEType,
			"icons", string(r.Icons))
	}
}

func (t Tool) parts() []string {
	return []string{
		"risk", t.Risk.String(), "title", t.Title, "description", t.Description,
		"input schema", dialect.Canonical(t.InputSchema), "output schema", dialect.Canonical(t.OutputSchema),
		"idempotent", flag(t.Idempotent), "dedupe", flag(t.Dedupe), "needs a write grant", flag(t.WritesFiles),
	}
}

// Equal reports whether Diff would find no change between two tools, but for
// their icons and _meta, which do not change what a call does.
func (t Tool) Equal(other Tool) bool {
	return t.Name == other.Name && slices.Equal(t.parts(), other.parts())
}

// entry quotes a name that could pass for another entry's part.
func entry(kind, name string) string {
	if strings.ContainsAny(name, ` "`) || name != strings.TrimSpace(name) {
		return fmt.Sprintf("%s %q", kind, name)
	}
	return kind + " " + name
}

func list(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf("%q", values)
}

func quoted(s *string) string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%q", *s)
}

func flag(set bool) string {
	if set {
		return "yes"
	}
	return ""
}

func need(optional bool) string {
	if optional {
		return "optional"
	}
	return "required"
}
