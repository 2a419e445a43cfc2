package migrate

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
)

// journalFile holds hosts' files as they were, tokens included, so it is as
// private as the secrets beside it.
const journalFile = "imports.json"

type journal struct {
	Format int `json:"format"`
	// Imports is oldest first.
	Imports []*record `json:"imports"`
	// Failed holds why each move failed, by its key.
	Failed map[string]string `json:"failed,omitempty"`
}

// A record is one run of import on one file. It is written before each step
// that it describes, so it may claim more than happened, and never less.
type record struct {
	Path string `json:"path"`
	// Created is the plugins that the import installed.
	Created []string `json:"created,omitempty"`

	// The rest is set just before the host's file is written.
	Before      []byte `json:"before,omitempty"`
	AfterSHA256 string `json:"after_sha256,omitempty"`
	// Moved maps each entry that was taken out to its plugin.
	Moved map[string]string `json:"moved,omitempty"`
}

func readJournal(st *store.Store) (*journal, error) {
	j := new(journal)
	return j, st.ReadState(journalFile, j, &j.Format)
}

func updateJournal(st *store.Store, change func(*journal)) error {
	j := new(journal)
	return st.UpdateState(journalFile, j, &j.Format, func() error {
		change(j)
		j.Imports = slices.DeleteFunc(j.Imports, func(r *record) bool { return len(r.Created)+len(r.Moved) == 0 })
		return nil
	})
}

// last returns the latest import of the file at path, or nil.
func (j *journal) last(path string) *record {
	for _, r := range slices.Backward(j.Imports) {
		if r.Path == path {
			return r
		}
	}
	return nil
}

// unfinished returns the record of the import in progress, which may be one
// that an earlier run left.
func (j *journal) unfinished(path string) *record {
	r := j.last(path)
	if r == nil || r.Moved != nil {
		r = &record{Path: path}
		j.Imports = append(j.Imports, r)
	}
	return r
}

// user returns an import, other than except, that relies on a plugin.
func (j *journal) user(plugin string, except *record) *record {
	for _, r := range j.Imports {
		for _, name := range r.Moved {
			if name == plugin && r != except {
				return r
			}
		}
	}
	return nil
}

// Moved returns the entries that import has taken out of file, each with the
// plugin that took its place.
func Moved(st *store.Store, file hosts.File) (map[string]string, error) {
	j, err := readJournal(st)
	moved := map[string]string{}
	for _, r := range j.Imports {
		for server, plugin := range r.Moved {
			if r.Path == file.Path {
				moved[server] = plugin
			}
		}
	}
	return moved, err
}

// Undone says what Undo did.
type Undone struct {
	// Exact is set if the file is byte for byte what it was.
	Exact bool
	// Restored names entries, and Removed plugins.
	Restored, Removed []string
}

// Undo reverses the latest import of file. The entries come back before their
// plugins go, so it too can be killed at any point, and then run again.
func Undo(st *store.Store, file hosts.File) (*Undone, error) {
	j, err := readJournal(st)
	if err != nil {
		return nil, err
	}
	r := j.last(file.Path)
	if r == nil {
		return nil, fmt.Errorf("nothing has been imported from %s", file.Path)
	}
	undone := new(Undone)
	if r.Moved != nil {
		if err := r.restore(st, file, undone); err != nil {
			return nil, err
		}
	}
	for _, name := range r.Created {
		if j.user(name, r) == nil && st.Has(name) {
			if err := uninstall(st, name); err != nil {
				return nil, err
			}
			undone.Removed = append(undone.Removed, name)
		}
	}
	return undone, updateJournal(st, func(j *journal) {
		if r := j.last(file.Path); r != nil {
			for _, name := range r.Created {
				if heir := j.user(name, r); heir != nil {
					heir.Created = append(heir.Created, name)
				}
			}
			*r = record{}
		}
	})
}

func (r *record) restore(st *store.Store, file hosts.File, undone *Undone) error {
	config, err := file.Open()
	if err != nil {
		return err
	}
	before, err := file.Parse(r.Before)
	if err != nil {
		return err
	}
	for _, server := range before.Servers() {
		if _, moved := r.Moved[server.Name]; moved {
			undone.Restored = append(undone.Restored, server.Name)
		}
	}
	if pack.Sum(config.Bytes()) == r.AfterSHA256 || bytes.Equal(config.Bytes(), r.Before) {
		undone.Exact = true
		return config.Replace(r.Before)
	}

	// Something else has changed the file, and its changes must stay.
	for _, name := range undone.Restored {
		if err := config.Restore(name, before); err != nil {
			return err
		}
	}
	if r.leavesIdle(st, before, config) {
		if err := config.Remove(hosts.EntryName); err != nil {
			return err
		}
	}
	if _, err := config.Backup(st.Home()); err != nil {
		return err
	}
	return config.Save()
}

// leavesIdle reports whether mcprun's entry came with the import and will have
// nothing to serve without it.
func (r *record) leavesIdle(st *store.Store, before, now *hosts.Config) bool {
	_, had := before.Server(hosts.EntryName)
	entry, _ := now.Server(hosts.EntryName)
	_, flags := entry.Home()
	installed, err := st.Names()
	others := slices.DeleteFunc(installed, func(name string) bool { return slices.Contains(r.Created, name) })
	return !had && len(flags) == 0 && len(others) == 0 && err == nil
}
