package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

// Urgent returns s for a change that only takes away, which a plugin must not be
// able to prevent by filling the disk.
func (s *Store) Urgent() *Store {
	urgent := *s
	urgent.urgent = true
	return &urgent
}

// WriteText replaces a JSON or TOML file in one rename. If the disk has no room
// for a second copy and s is Urgent, it writes over the old text instead.
func (s *Store) WriteText(path string, data []byte, perm fs.FileMode) error {
	err := atomicfile.Write(path, data, perm)
	if s.urgent && diskFull(err) && overwrite(path, data) == nil {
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
