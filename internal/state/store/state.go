package store

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// ReadState reads a JSON file that another package keeps in this store's own
// folder into v, whose format field is format. A missing file leaves v as it is.
func (s *Store) ReadState(name string, v any, format *int) error {
	err := readVersioned(filepath.Join(s.scope, name), v, format)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// UpdateState is ReadState, then change, then a write of v, while no other
// process changes the home. change has the duties that it has in Update.
func (s *Store) UpdateState(name string, v any, format *int, change func() error) error {
	return s.locked(func() error {
		if err := s.ReadState(name, v, format); err != nil {
			return err
		}
		if err := change(); err != nil {
			return err
		}
		*format = Format
		return s.writeVersioned(filepath.Join(s.scope, name), v)
	})
}
