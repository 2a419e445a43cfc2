// Package scratch holds what a query cannot keep in memory.
package scratch

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// inMemory spares a small query the disk.
const inMemory = 4 << 20

// A Space makes files in a folder, and closes them together.
type Space struct {
	Dir   string
	files map[*File]bool
}

// New returns an empty file.
func (s *Space) New() *File {
	f := &File{space: s}
	if s.files == nil {
		s.files = map[*File]bool{}
	}
	s.files[f] = true
	return f
}

// Close discards every file.
func (s *Space) Close() {
	for f := range s.files {
		_ = f.Close() // its contents are not wanted
	}
}

// A File starts in memory, and moves to the disk when it grows. There it has no
// name, so that none of the user's data is left behind by a call that is killed.
type File struct {
	space *Space
	data  []byte
	disk  *os.File
	size  int64
}

// Size returns the file's length.
func (f *File) Size() int64 { return f.size }

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if f.disk != nil {
		return f.disk.ReadAt(p, offset)
	}
	if n := copy(p, f.data[min(offset, f.size):]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}

// WriteAt implements [io.WriterAt].
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	size := max(f.size, offset+int64(len(p)))
	if f.disk == nil && size <= inMemory {
		f.data, f.size = append(f.data, make([]byte, size-f.size)...), size
		return copy(f.data[offset:], p), nil
	}
	err := f.moveToDisk()
	if err == nil {
		_, err = f.disk.WriteAt(p, offset)
	}
	if err != nil {
		return 0, fmt.Errorf("the query needs more temporary space than the plugin's storage gives it (%w): select fewer columns or rows before sorting or joining", err)
	}
	f.size = size
	return len(p), nil
}

func (f *File) moveToDisk() (err error) {
	if f.disk != nil {
		return nil
	}
	name := filepath.Join(f.space.Dir, rand.Text())
	if f.disk, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return err
	}
	_ = os.Remove(name) // a system that refuses while it is open allows it in Close
	_, err = f.disk.WriteAt(f.data, 0)
	f.data = nil
	return err
}

// Truncate shortens the file.
func (f *File) Truncate(size int64) error {
	f.size = min(f.size, size)
	if f.disk != nil {
		return f.disk.Truncate(f.size)
	}
	f.data = f.data[:f.size]
	return nil
}

// Close discards the file.
func (f *File) Close() error {
	delete(f.space.files, f)
	disk := f.disk
	if *f = (File{space: f.space}); disk != nil {
		defer os.Remove(disk.Name())
		return disk.Close()
	}
	return nil
}
