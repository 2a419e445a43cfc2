package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// A syntax reads and edits one file format. Each edit returns the new text.
type syntax interface {
	decode(text string) (map[string]any, error)
	// set gives those fields to the entry name of the top-level table list.
	set(text, list, name string, fields []field) (string, error)
	remove(text, list, name string) (string, error)
}

// A Config is one host's config file, with any edits that are not yet saved.
type Config struct {
	File

	saved    []byte // as on disk; nil if there is no file
	text     string
	document map[string]any
	edited   bool
}

const byteOrderMark = "\xef\xbb\xbf"

// Parse reads data as the content of f.
func (f File) Parse(data []byte) (*Config, error) {
	c := &Config{File: f, saved: data}
	key := f.Host.layout.key
	var err error
	if c.text, err = textfile.Decode(data); err == nil {
		c.document, err = c.syntax().decode(c.text)
	}
	if list := c.document[key]; list != nil && c.entries() == nil {
		line := lineAt(c.text, max(0, strings.Index(c.text, key)))
		err = fmt.Errorf("line %d: %s must hold servers by name", line, key)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.Path, err)
	}
	return c, nil
}

func (c *Config) syntax() syntax {
	if c.Host.layout.toml {
		return tomlSyntax{}
	}
	return jsonSyntax{}
}

func (c *Config) entries() map[string]any {
	entries, _ := c.document[c.Host.layout.key].(map[string]any)
	return entries
}

// Servers returns the file's entries, sorted by name.
func (c *Config) Servers() []Server {
	entries := c.entries()
	var servers []Server
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		servers = append(servers, c.server(name, entries[name]))
	}
	return servers
}

// LocalServers yields the entries that Claude Code keeps in the user's file for
// a single folder each, with that folder.
func (c *Config) LocalServers() iter.Seq2[string, Server] {
	return func(yield func(string, Server) bool) {
		folders, _ := c.document["projects"].(map[string]any)
		for _, folder := range slices.Sorted(maps.Keys(folders)) {
			settings, _ := folders[folder].(map[string]any)
			for _, server := range (&Config{File: c.File, document: settings}).Servers() {
				if !yield(folder, server) {
					return
				}
			}
		}
	}
}

// Server returns the entry of that name.
func (c *Config) Server(name string) (Server, bool) {
	entry, ok := c.entries()[name]
	return c.server(name, entry), ok
}

// Set makes the entry name start that command. Whatever else the user gave an
// existing entry, such as variables or a timeout, stays.
func (c *Config) Set(name, command string, args []string) error {
	old, _ := c.Server(name)
	if old.Command == command && slices.Equal(old.Args, args) {
		return nil
	}
	if old.URL != "" {
		// No host accepts an entry with both an address and a command.
		if err := c.Remove(name); err != nil {
			return err
		}
	}
	text, err := c.syntax().set(c.text, c.Host.layout.key, name, c.Host.layout.fields(command, args))
	return c.apply(name, text, err)
}

// Restore copies the entry name from an earlier version of the file, unless
// there is an entry of that name now.
func (c *Config) Restore(name string, earlier *Config) error {
	entry, _ := earlier.entries()[name].(map[string]any)
	if _, taken := c.Server(name); taken || entry == nil {
		return nil
	}
	var fields []field
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		fields = append(fields, field{key, entry[key]})
	}
	text, err := c.syntax().set(c.text, c.Host.layout.key, name, fields)
	return c.apply(name, text, err)
}

// Remove takes the entry name out, if it is there.
func (c *Config) Remove(name string) error {
	if _, ok := c.Server(name); !ok {
		return nil
	}
	text, err := c.syntax().remove(c.text, c.Host.layout.key, name)
	return c.apply(name, text, err)
}

// apply adopts the outcome of an edit to the entry name, after checking that
// the rest of the file still means what it did. A host's config can hold years
// of settings, so a mistake here must end in a refusal rather than a loss.
func (c *Config) apply(name, text string, err error) error {
	next := &Config{File: c.File, saved: c.saved, text: text, edited: true}
	if err == nil {
		next.document, err = c.syntax().decode(text)
	}
	if err == nil && !reflect.DeepEqual(c.without(name), next.without(name)) {
		err = errors.New("the edit would change other settings; make it by hand")
	}
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", c.Path, err)
	}
	*c = *next
	return nil
}

func (c *Config) without(name string) map[string]any {
	entries := map[string]any{}
	maps.Copy(entries, c.entries())
	delete(entries, name)
	document := maps.Clone(c.document)
	document[c.Host.layout.key] = entries
	return document
}

// Edited reports whether there is anything to save.
func (c *Config) Edited() bool { return c.edited }

// UTF16 reports whether the file on disk is UTF-16, as Windows PowerShell
// writes it. Hosts read UTF-8, so that is how an edited file is saved.
func (c *Config) UTF16() bool { return bytes.IndexByte(c.saved, 0) >= 0 }

// Bytes returns the file's content, edits included.
func (c *Config) Bytes() []byte {
	switch {
	case !c.edited:
		return c.saved
	case bytes.HasPrefix(c.saved, []byte(byteOrderMark)):
		return []byte(byteOrderMark + c.text)
	}
	return []byte(c.text)
}
