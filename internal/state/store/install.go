package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

// Install stores pkg, trusts its publisher and records it as name. It asks for
// no consent: that is the caller's job. pkg is nil for a bundled plugin.
//
// decide gets the record that name has now, or nil, and returns the new one, in
// which Install fills in what the package determines. It runs under the lock, as
// Update's function does.
//
// The record is replaced last, so a crash leaves the old plugin or the new one.
func (s *Store) Install(name string, pkg *pack.Package, decide func(current *Record) (*Record, error)) error {
	if err := manifest.CheckName(name); err != nil {
		return err
	}
	return s.locked(func() error {
		current, err := s.Record(name)
		if err != nil && !errors.Is(err, ErrNotInstalled) {
			return err
		}
		was, _ := s.Record(name) // a copy that decide cannot change
		r, err := decide(current)
		if err != nil {
			return err
		}
		r.Format, r.Name, r.Bundled = Format, name, pkg == nil
		defer s.sweep() // the release that this one pushes out, or this one if it fails
		if pkg != nil {
			r.Version, r.Digest, r.Publisher = pkg.Manifest.Version, pkg.Digest(), pkg.Publisher
			if err := errors.Join(s.putPackage(r, pkg), s.putProgram(r.Program)); err != nil {
				return err
			}
		}
		if r.Publisher != "" {
			if err := s.trust(r.Publisher, ""); err != nil {
				return err
			}
		}
		return s.writeRecord(was, r)
	})
}

// Remove uninstalls a plugin, even a damaged one. Its storage and secrets stay.
func (s *Store) Remove(name string) error {
	if s.OnlyBundled(name) {
		return fmt.Errorf("%s is %w, so there is nothing to remove", name, ErrNotInstalled)
	} else if !s.Has(name) {
		return s.errNotInstalled(name)
	}
	return s.locked(func() error {
		_, err := s.Record(name)
		if _, newer := errors.AsType[*NewerFormatError](err); newer || errors.Is(err, ErrNotInstalled) {
			return err
		}
		if err := os.Remove(s.recordPath(name)); err != nil {
			return err
		}
		atomicfile.SyncDir(s.recordsDir())
		s.Log("remove", name)
		s.sweep()
		return nil
	})
}

// Storage returns the storage folders that plugins have left under name: one
// for each publisher that has had it.
func (s *Store) Storage(name string) []string {
	data := filepath.Join(s.scope, "data")
	entries, _ := os.ReadDir(data)
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), name+".") {
			dirs = append(dirs, filepath.Join(data, entry.Name()))
		}
	}
	return dirs
}

// ErrChangedMeanwhile is for a decide that finds another record than it planned for.
func ErrChangedMeanwhile(name string) error {
	return fmt.Errorf("another command changed %s meanwhile, so this one changed nothing: run it again", name)
}
