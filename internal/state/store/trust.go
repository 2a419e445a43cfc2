package store

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcprun/mcprun/internal/state/pack"
)

// A Publisher is a key whose plugins the user accepts.
type Publisher struct {
	Key pack.Key `json:"key"`
	// Name is the user's own label for the key. No package can set it.
	Name  string    `json:"name,omitempty"`
	Added time.Time `json:"added"`
}

// Publishers is the list of trusted keys.
type Publishers []Publisher

// Find returns the entry for key, or nil if key is not trusted.
func (ps Publishers) Find(key pack.Key) *Publisher {
	if i := slices.IndexFunc(ps, func(p Publisher) bool { return p.Key == key }); i >= 0 {
		return &ps[i]
	}
	return nil
}

type trustFile struct {
	Format     int        `json:"format"`
	Publishers Publishers `json:"publishers"`
}

func (s *Store) trustPath() string { return filepath.Join(s.home, "trust.json") }

// Trusted returns the trusted keys, oldest first.
func (s *Store) Trusted() (Publishers, error) {
	var file trustFile
	if err := readVersioned(s.trustPath(), &file, &file.Format); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return file.Publishers, nil
}

// Trust adds key, or renames it if it is trusted already and name is not "".
func (s *Store) Trust(key pack.Key, name string) error {
	return s.locked(func() error { return s.trust(key, name) })
}

func (s *Store) trust(key pack.Key, name string) error {
	trusted, err := s.Trusted()
	if err != nil {
		return err
	}
	switch known := trusted.Find(key); {
	case known == nil:
		trusted = append(trusted, Publisher{key, name, time.Now().UTC().Truncate(time.Second)})
	case name == "":
		return nil
	default:
		known.Name = name
	}
	return s.logged(s.writeVersioned(s.trustPath(), trustFile{Format, trusted}), "trust", "", string(key))
}

// Distrust removes key. Its plugins stay installed, and are skipped.
func (s *Store) Distrust(key pack.Key) error {
	return s.locked(func() error {
		trusted, err := s.Trusted()
		if err != nil {
			return err
		}
		trusted = slices.DeleteFunc(trusted, func(p Publisher) bool { return p.Key == key })
		return s.logged(s.Urgent().writeVersioned(s.trustPath(), trustFile{Format, trusted}), "distrust", "", string(key))
	})
}
