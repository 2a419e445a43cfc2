package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcprun/mcprun/plugins/documents/convert"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// maxLoaded is the size up to which a file is read at once, which is quicker than in pieces.
const maxLoaded = 16 << 20

// resolve returns the absolute path that an argument stands for. A model cannot
// see how an accent or a space in a name is spelled, so the one name that looks the same will do.
func resolve(typed string) string {
	name := mcprun.Path(typed)
	if !strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf }) {
		return name
	}
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return name
	}
	looks := func(s string) string { return strings.Join(strings.Fields(norm.NFC.String(s)), " ") }
	dir, alike := resolve(path.Dir(name)), []string{}
	entries, _ := mcprun.ReadDir(dir) // if this fails, so will opening the file
	for _, entry := range entries {
		if looks(entry.Name) == looks(path.Base(name)) {
			alike = append(alike, entry.Name)
		}
	}
	if len(alike) != 1 {
		return path.Join(dir, path.Base(name))
	}
	return path.Join(dir, alike[0])
}

// withDocument opens a file for use.
func withDocument(name string, use func(*convert.Document) error) (err error) {
	// One strange file must not end a search of many.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is damaged in a way that was not foreseen (%v)", cause)
		}
	}()
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("it is a folder: documents_search looks through one")
	}
	var r io.ReaderAt = file
	size := info.Size()
	if size <= maxLoaded {
		data := make([]byte, size)
		if _, err := io.ReadFull(file, data); err != nil {
			return err
		}
		r = bytes.NewReader(data)
	}
	doc, err := convert.Open(r, size)
	if err != nil {
		return err
	}
	return use(doc)
}

// reason gives an error without the path, which the caller names.
func reason(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "no such file or folder; fs_search_files finds one by name"
	}
	if inner := new(fs.PathError); errors.As(err, &inner) {
		return inner.Err.Error()
	}
	return err.Error()
}

// shown keeps a name on one line, and readable as UTF-8.
func shown(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

func plural(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		noun += "e"
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
