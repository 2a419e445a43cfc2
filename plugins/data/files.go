//go:build wasip1

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mcprun/mcprun/plugins/data/snapshot"
	"github.com/mcprun/mcprun/plugins/data/table"
	"github.com/mcprun/mcprun/plugins/formats/workbook"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// A format is a kind of file.
type format uint8

const (
	unknown format = iota
	textFormat
	workbookFormat
	databaseFormat
	folderFormat
)

// formatByName is how the files of a folder are told apart without reading them.
func formatByName(name string) format {
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") { // the latter is Excel's lock
		return unknown
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv", ".tab", ".psv", ".json", ".jsonl", ".ndjson":
		return textFormat
	case ".xlsx", ".xlsm", ".xls", ".ods":
		return workbookFormat
	case ".db", ".db3", ".sqlite", ".sqlite3", ".gpkg":
		return databaseFormat
	}
	return unknown
}

// formatOf goes by a file's first bytes: a browser's history has no extension, and many an .xls is text.
func formatOf(name string) (format, error) {
	file, err := os.Open(name)
	if err != nil {
		return unknown, cannotRead(name, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return folderFormat, nil
	}
	start := make([]byte, len(snapshot.Magic))
	n, _ := file.ReadAt(start, 0) // whoever reads the file next will meet the same error
	switch byName := formatByName(path.Base(name)); {
	case n == 0:
		return unknown, cannotRead(name, table.ErrEmpty)
	case string(start) == snapshot.Magic:
		return databaseFormat, nil
	case bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return workbookFormat, nil
	case bytes.HasPrefix(start, []byte("%PDF-")) || start[0] == '<' && byName != textFormat:
		return unknown, cannotRead(name, errors.New("it is a document or a web page, not a table: save it as CSV or .xlsx"))
	case byName == unknown || strings.EqualFold(path.Ext(name), ".xls"):
		return textFormat, nil
	default:
		return byName, nil
	}
}

func cannotRead(name string, err error) error {
	if inner := new(fs.PathError); errors.As(err, &inner) && inner.Path == name {
		err = inner.Err
	}
	return fmt.Errorf("cannot read %s: %w", escape(name), err)
}

// stem is the name of a file's table.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// loosely is equal for a name and its plain spelling, as "Sales 2024" and sales_2024.
func loosely(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}), "_")
}

// closest returns the indexes of the names that are want, or else are it in another letter case, or else loosely.
func closest(names []string, want string) (found []int) {
	for _, spell := range []func(string) string{strings.Clone, strings.ToLower, loosely} {
		spelled := spell(want)
		for i, name := range names {
			if spelled != "" && spell(name) == spelled {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// dataFiles returns the paths of a folder's files that may hold tables, and the names of its folders.
func dataFiles(dir string) (files, folders []string, err error) {
	entries, err := mcprun.ReadDir(dir)
	if err != nil {
		return nil, nil, cannotRead(dir, err)
	}
	for _, e := range entries {
		if e.Type.IsDir() && !strings.HasPrefix(e.Name, ".") {
			folders = append(folders, e.Name)
		} else if formatByName(e.Name) != unknown {
			files = append(files, path.Join(dir, e.Name))
		}
	}
	return files, folders, nil
}

// An origin is a text file or a sheet.
type origin struct {
	path, sheet string
	*table.Table
	// version changes when a text file does, and is empty if that cannot be told.
	version string
}

// surveyed keeps what is known of large files that had to be read to their ends.
var surveyed = map[string]*table.Table{}

func (c *call) loadText(name string) (o origin, err error) {
	// A change within this time of the last could leave the file's time as it is.
	const coarsest = 2 * time.Second
	info, err := os.Stat(name)
	if err != nil {
		return o, cannotRead(name, err)
	}
	o = origin{path: name, Table: c.loaded[name]}
	if time.Since(info.ModTime()) > coarsest && c.options.HeaderRow == nil && !c.options.Glance {
		o.version = fmt.Sprint(name, info.Size(), info.ModTime().UnixNano(), c.options)
	}
	if o.Table == nil {
		o.Table = surveyed[o.version]
	}
	if o.Table == nil {
		if o.Table, err = table.OpenText(name, info.Size(), c.options); err != nil {
			return o, cannotRead(name, err)
		}
		if info.Size() > table.SampleSize {
			o.remember()
		}
	}
	c.loaded[name] = o.Table
	return o, nil
}

func (o origin) remember() {
	const most = 16
	if len(surveyed) == most {
		clear(surveyed)
	}
	if o.version != "" && o.Whole {
		surveyed[o.version] = o.Table
	}
}

func (o origin) surveyAll() error {
	delete(surveyed, o.version)
	if err := o.SurveyAll(); err != nil {
		return cannotRead(o.path, err)
	}
	o.remember()
	return nil
}

// A book is an open workbook.
type book struct {
	path string
	*workbook.Book
}

func (s *session) openBook(name string) (b book, err error) {
	file, err := os.Open(name)
	if err != nil {
		return b, cannotRead(name, err)
	}
	s.cleanups = append(s.cleanups, func() { _ = file.Close() })
	info, err := file.Stat()
	if err == nil {
		b.Book, err = workbook.Open(file, info.Size())
	}
	if b.path = name; err != nil {
		return b, cannotRead(name, err)
	}
	return b, nil
}

func (b book) sheetNames() (names []string) {
	for _, sheet := range b.Sheets {
		names = append(names, sheet.Name)
	}
	return names
}

// onlySheet returns the one sheet that is not hidden or empty, or -1.
func (b book) onlySheet() int {
	errRow := errors.New("it has a row")
	var used []int
	for i, sheet := range b.Sheets {
		if len(b.Sheets) == 1 || !sheet.Hidden && len(used) < 2 && b.Rows(i, func(workbook.Row) error { return errRow }) != nil {
			used = append(used, i)
		}
	}
	if len(used) != 1 {
		return -1
	}
	return used[0]
}

func (c *call) loadSheet(b book, index int) (o origin, err error) {
	o = origin{path: b.path, sheet: b.Sheets[index].Name}
	key := fmt.Sprint(b.path, "\x00", index)
	if o.Table = c.loaded[key]; o.Table == nil {
		if o.Table, err = table.OpenSheet(b.Book, index, c.kept.New(), c.options); err != nil {
			return o, cannotRead(fmt.Sprintf("the sheet %s of %s", o.sheet, b.path), err)
		}
		c.loaded[key] = o.Table
	}
	return o, nil
}

// grantedAlone reports whether only grants of single files reach name, so that what is beside it looks absent.
func grantedAlone(name string) bool {
	reaches := func(f mcprun.Folder) bool {
		return f.Path == name+"-wal" || !f.File && strings.HasPrefix(name, strings.TrimSuffix(f.Path, "/")+"/")
	}
	return !slices.ContainsFunc(mcprun.Folders(), reaches)
}
