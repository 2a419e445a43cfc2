package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxFileSize and maxEntries bound what a clone can make a server read as
	// it starts. No host could list the tools of so many plugins.
	maxFileSize = 256 << 10
	maxEntries  = 200
)

// A File is a parsed .mcprun.toml.
type File struct {
	Guards  Guards
	Entries map[string]Entry
	// Bad holds the reason for each entry that could not be read.
	Bad map[string]error
}

// Names returns the name of every entry, bad ones included, sorted.
func (f *File) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(f.Entries)), maps.Keys(f.Bad))
	slices.Sort(names)
	return names
}

// Load reads the file of the project in dir. A missing file asks for nothing.
func Load(dir string) (*File, error) {
	path := filepath.Join(dir, FileName)
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func readFile(path string) ([]byte, error) {
	// A committed link could make mcprun quote, or rewrite, any file of the user's.
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it must be a regular file, not a link or a folder")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is larger than the limit of %s", manifest.Size(maxFileSize))
	}
	return os.ReadFile(path)
}

// Parse reads a .mcprun.toml. A mistake within one entry spoils only that entry.
func Parse(data []byte) (*File, error) {
	var raw struct {
		Format  int            `toml:"format"`
		Guards  Guards         `toml:"guards"`
		Plugins map[string]any `toml:"plugins"`
	}
	doc, err := textfile.ParseTOML(data, &raw)
	if err != nil {
		return nil, err
	}
	if key, err := raw.Guards.check(); err != nil {
		return nil, doc.At(err, "guards", key)
	}
	if len(raw.Plugins) > maxEntries {
		return nil, fmt.Errorf("it names more than the limit of %d plugins", maxEntries)
	}
	file := &File{Guards: raw.Guards, Entries: map[string]Entry{}, Bad: map[string]error{}}
	for name, value := range raw.Plugins {
		if entry, key, err := decodeEntry(name, value); err != nil {
			file.Bad[name] = doc.At(err, "plugins", name, key)
		} else {
			file.Entries[name] = entry
		}
	}
	return file, nil
}

// decodeEntry returns the key at fault with any error.
func decodeEntry(name string, value any) (entry Entry, key string, err error) {
	if err := manifest.CheckName(name); err != nil {
		return entry, "", err
	}
	table, ok := value.(map[string]any)
	if !ok {
		return entry, "", fmt.Errorf("write the entry as a table, under [plugins.%s]", name)
	}
	// The strict decoder takes whole documents, so each key is given one.
	for _, key := range slices.Sorted(maps.Keys(table)) {
		alone, err := toml.Marshal(map[string]any{key: table[key]})
		if err != nil {
			return entry, key, err
		}
		if err := textfile.DecodeTOML(alone, &entry); err != nil {
			_, cause, _ := strings.Cut(err.Error(), ": ") // without that document's line
			return entry, key, errors.New(cause)
		}
	}
	if entry.Source == "" {
		entry.Source = name
	}
	key, err = entry.check()
	return entry, key, err
}
