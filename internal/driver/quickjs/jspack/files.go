package jspack

import (
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

// An Entry is a file of the archive, or a folder that the name of one implies.
type Entry struct {
	Name string
	// Type is fs.ModeDir or 0.
	Type fs.FileMode
	Size int64
}

// from returns the files whose names sort at or after name.
func (m *Module) from(name string) []*zip.File {
	at, _ := slices.BinarySearchFunc(m.files, name, func(f *zip.File, name string) int { return strings.Compare(f.Name, name) })
	return m.files[at:]
}

// Stat describes a file or folder.
func (m *Module) Stat(name string) (_ Entry, found bool) {
	if rest := m.from(name); len(rest) > 0 && rest[0].Name == name {
		return Entry{Name: path.Base(name), Size: int64(min(rest[0].UncompressedSize64, MaxFileSize+1))}, true
	}
	rest := m.from(name + "/")
	return Entry{Name: path.Base(name), Type: fs.ModeDir}, len(rest) > 0 && strings.HasPrefix(rest[0].Name, name+"/")
}

// List returns what a folder holds, or nil if there is no such folder.
func (m *Module) List(folder string) (entries []Entry) {
	folder += "/"
	for rest := m.from(folder); len(rest) > 0 && strings.HasPrefix(rest[0].Name, folder); {
		name, _, isFolder := strings.Cut(rest[0].Name[len(folder):], "/")
		if !isFolder {
			entries, rest = append(entries, Entry{Name: name}), rest[1:]
			continue
		}
		// "0" comes right after "/", and so after all that is in the folder.
		entries, rest = append(entries, Entry{Name: name, Type: fs.ModeDir}), m.from(folder+name+"0")
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// Names yields the name of each file.
func (m *Module) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range m.files {
			if !yield(f.Name) {
				return
			}
		}
	}
}

// Read returns one file.
func (m *Module) Read(name string) ([]byte, error) { return m.ReadUpTo(name, MaxFileSize) }

// ReadUpTo is Read with a lower limit on the file's size.
func (m *Module) ReadUpTo(name string, limit int) ([]byte, error) {
	rest := m.from(name)
	if len(rest) == 0 || rest[0].Name != name {
		return nil, fmt.Errorf("the module has no %s: %w", name, fs.ErrNotExist)
	} else if limit = min(limit, MaxFileSize); rest[0].UncompressedSize64 > uint64(limit) {
		return nil, errTooLarge(name, limit)
	}
	f, err := rest[0].Open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, rest[0].UncompressedSize64)
	if _, err = io.ReadFull(f, data); err == nil {
		_, err = io.Copy(io.Discard, f) // at the end, the reader checks the size and the checksum
	}
	return data, err
}

func errTooLarge(name string, limit int) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
}
