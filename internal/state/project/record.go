package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/store"
)

const newFile = `# This project's MCP plugins. After a clone or a pull, run: mcprun sync
format = 1
`

// An Outcome says what Record did.
type Outcome struct {
	Written bool
	// Warnings name what the file cannot share with a teammate.
	Warnings []string
}

// Record writes a change that the user made to a plugin of st's project, its
// removal included, into the project's file. What they did themselves needs no
// consent, so it counts as accepted. Only keys that changed are rewritten.
//
// It reads the plugin and the file under the home's lock, so that of several
// commands at once, the last one writes what all of them did.
func Record(st *store.Store, name string) (outcome Outcome, err error) {
	errAccept := update(st, func(a *Accepted) error {
		if st.Has(name) {
			outcome, err = a.record(st, name)
			return err
		}
		delete(a.Entries, name) // even if the file cannot be edited
		outcome.Written, err = edit(st, func(text string) (string, error) { return textfile.RemoveTOML(text, "plugins", name) })
		return nil
	})
	return outcome, cmp.Or(err, errAccept)
}

func (a *Accepted) record(st *store.Store, name string) (outcome Outcome, _ error) {
	file, err := Load(st.ProjectDir())
	if err != nil {
		return outcome, err
	}
	written, listed := file.Entries[name]
	if old, known := a.Entries[name]; known && (listed && !written.Equal(old) || file.Bad[name] != nil) {
		warning := fmt.Sprintf("%s has a change to %s that you have not accepted, so yours was not written there. Run %s, then repeat it",
			FileName, name, term.Command("sync"))
		return Outcome{Warnings: []string{warning}}, nil
	}
	plugin, err := st.Plugin(name)
	if err != nil {
		return outcome, err
	}
	entry, warnings := entryFor(st.ProjectDir(), plugin)
	entry.Confirm, entry.Rate, entry.Mask = written.Confirm, written.Rate, written.Mask
	if _, err := entry.check(); err != nil {
		return outcome, fmt.Errorf("%s is installed for you, but cannot go into %s: %w", name, FileName, err)
	}
	a.Entries[name], outcome.Warnings = entry, warnings
	outcome.Written, err = edit(st, func(text string) (_ string, err error) {
		if file.Bad[name] != nil {
			if text, err = textfile.RemoveTOML(text, "plugins", name); err != nil {
				return "", err
			}
		}
		return setEntry(text, name, written, entry)
	})
	return outcome, err
}

// entryFor returns the part of a plugin's record that means the same on any machine.
func entryFor(dir string, r *store.Plugin) (e Entry, warnings []string) {
	e = Entry{
		Source: r.Source, Digest: cmp.Or(r.BareDigest, r.Digest), Publisher: string(r.Publisher), Options: r.Options,
		HTTP: r.Grant.HTTP, TCP: r.Grant.TCP, Settings: map[string]Scalar{},
		ReadOnly: r.ReadOnly, DisabledTools: r.DisabledTools,
	}
	for _, glob := range r.Grant.Deny {
		e.Deny = append(e.Deny, filepath.ToSlash(glob))
	}
	if strings.HasPrefix(r.Source, "remote:") {
		e.Digest = "" // a service lists other tools to each account, and none before a login
	}
	if inside, ok := relative(dir, resolved(r.Source)); ok {
		e.Source = "./" + inside
	} else if filepath.IsAbs(strings.TrimPrefix(r.Source, "exec:")) {
		warnings = append(warnings, fmt.Sprintf("%s is outside the project, so a teammate will need it at the same path", r.Source))
	}
	if declared, has := r.Manifest.Capabilities, r.Grant.Accepted; declared.Storage && !has.Storage || declared.Git && !has.Git ||
		len(lists.Minus(declared.Env, has.Env))+len(lists.Minus(declared.Client, has.Client)) > 0 ||
		len(e.HTTP) == 0 && len(lists.Minus(declared.HTTP, has.HTTP)) > 0 || len(e.TCP) == 0 && len(lists.Minus(declared.TCP, has.TCP)) > 0 {
		warnings = append(warnings, fmt.Sprintf("what you revoked from %s is revoked for you alone: %s cannot say it, so teammates are offered what the plugin declares", r.Name, FileName))
	}
	for name, value := range r.Grant.Settings {
		if r.Manifest.Config[name].From != "" {
			continue // each teammate's install takes their own
		}
		// A plugin that came without a manifest has no other way to be given a key.
		if credential.InURL(value) || r.Manifest.TakesAnySetting() && credential.Named(name) {
			warnings = append(warnings, fmt.Sprintf("the setting %s looks like a credential, so it stays out of %s", name, FileName))
		} else {
			e.Settings[name] = Scalar(value)
		}
	}
	for _, p := range r.Grant.Paths {
		inside, ok := relative(dir, resolved(p.Path))
		shared := inside + strings.TrimPrefix(p.String(), p.Path)
		switch {
		case !ok || p.Write && isExecuted(inside):
			warnings = append(warnings, fmt.Sprintf("%s is granted for you alone: a project cannot share it", p.Path))
		case p.Write:
			e.Write = append(e.Write, shared)
		default:
			e.Read = append(e.Read, shared)
		}
	}
	return e, warnings
}

// resolved spells an absolute path as the project's folder is: without links.
func resolved(path string) string {
	if target, err := places.EvalLinks(path); err == nil && filepath.IsAbs(path) {
		return target
	}
	return path
}

// setEntry rewrites the keys in which entry differs from old, in Entry's order.
func setEntry(text, name string, old, entry Entry) (string, error) {
	for field, value := range reflect.ValueOf(entry).Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		var err error
		switch spelled := spell(value); spelled {
		case spell(reflect.ValueOf(old).FieldByIndex(field.Index)):
		case "":
			text, err = textfile.RemoveTOML(text, "plugins", name, key)
		default:
			text, err = textfile.SetTOML(text, []string{"plugins", name}, key, spelled)
		}
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

// spell returns a field of an Entry as TOML on one line, or "" if it is empty.
func spell(v reflect.Value) string {
	if v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0 {
		return ""
	}
	return textfile.TOMLValue(v.Interface())
}

// edit changes the text of the project's file, and reports whether it differs.
func edit(st *store.Store, change func(text string) (string, error)) (bool, error) {
	path := filepath.Join(st.ProjectDir(), FileName)
	data, err := readFile(path)
	if err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	old, err := textfile.Decode(data)
	if len(data) == 0 {
		old = newFile
	}
	text := old
	if err == nil {
		text, err = change(old)
	}
	if err == nil {
		_, err = Parse([]byte(text))
	}
	if err != nil {
		return false, fmt.Errorf("cannot edit %s: %w", path, err)
	}
	if text == old {
		return false, nil
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return true, st.WriteText(path, []byte(text), mode)
}
