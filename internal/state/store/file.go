package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

// Urgent returns s for a change that only takes away, which a plugin must not be
// able to prevent by filling the disk, or for one that cannot be made again.
func (s *Store) Urgent() *Store {
	urgent := *s
	urgent.urgent = true
	return &urgent
}

// WriteText replaces a JSON or TOML file in one rename. If s is Urgent, and the
// disk has no room for a second copy or a reader on Windows will not let go, it
// writes over the old text instead.
func (s *Store) WriteText(path string, data []byte, perm fs.FileMode) error {
	err := atomicfile.Write(path, data, perm)
	if s.urgent && (diskFull(err) || atomicfile.Busy(err)) && overwrite(path, data) == nil {
		return nil
	}
	return err
}

func diskFull(err error) bool {
	const windowsDiskFull = syscall.Errno(112)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || runtime.GOOS == "windows" && errors.Is(err, windowsDiskFull)
}

// overwrite pads with blank lines, so that the file is whole after each step,
// and a text that does not fit leaves the old one.
func overwrite(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	blank := func(n int64) []byte { return bytes.Repeat([]byte("\n"), int(max(n, 0))) }
	was, size := info.Size(), int64(len(data))
	if _, err := f.WriteAt(blank(size-was), was); err != nil {
		return errors.Join(err, f.Truncate(was))
	}
	if _, err := f.WriteAt(append(data, blank(was-size)...), 0); err != nil {
		return err
	}
	_ = os.Chtimes(filepath.Dir(path), time.Time{}, time.Now()) // as a rename would, for Stamp
	return errors.Join(f.Truncate(size), f.Sync())
}

// A NewerFormatError is a file that a later mcprun wrote. It is left untouched.
type NewerFormatError struct {
	Path   string
	Format int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("%s has format %d, and this mcprun reads only format %d: upgrade mcprun", e.Path, e.Format, Format)
}

// readVersioned reads the JSON file at path into v, whose format field is format.
func readVersioned(path string, v any, format *int) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// A field of another type does not stop the decoder, so the format is known
	// even when the rest is not understood.
	err = json.Unmarshal(data, v)
	if *format > Format {
		return &NewerFormatError{path, *format}
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func (s *Store) writeVersioned(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	return s.WriteText(path, append(data, '\n'), fileMode)
}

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
