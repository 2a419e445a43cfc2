// Package table reads CSV, JSON Lines and sheets, as people save them, as tables
// with typed columns. What it has to guess, it says in a note.
//
// A large file is judged by its first rows and never held in memory. A scan
// checks each later row against that judgement; see [ErrSurprise].
package table

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/mcprun/mcprun/plugins/data/scratch"
	"github.com/mcprun/mcprun/plugins/formats/workbook"
)

const (
	// SampleSize is how much of a file its types are first judged by.
	SampleSize = 1 << 20
	// glanceSize keeps the description of a folder quick.
	glanceSize = 64 << 10
	// maxColumns leaves room below SQLite's 2,000 for a summary's own.
	maxColumns = 1900
)

// ErrEmpty is the error of a file or sheet that has nothing in it.
var ErrEmpty = errors.New("it is empty")

var (
	errBinary = errors.New(`it is not text, a SQLite database or a workbook; if it is UTF-16 without a byte order mark, pass encoding="utf-16le"`)
	errWide   = fmt.Errorf("it has more than %d columns", maxColumns)
)

// Options replace guesses. The zero value of each leaves it to the file.
type Options struct {
	// HeaderRow is a line, or 0 for no header.
	HeaderRow *int
	Delimiter byte
	// Decimal is "." or ",", and DateOrder is "dmy" or "mdy".
	Decimal, DateOrder string
	// Encoding is that of a file that is not UTF-8.
	Encoding string
	// Raw keeps every row below the header, and every value as the text that it is.
	Raw bool
	// Glance reads only a little, for a description.
	Glance bool
	// Progress is told of the bytes that are read, and can stop the reading.
	Progress func(bytes int) error
}

// A Table is a file or a sheet.
type Table struct {
	Columns []*Column
	// Rows counts the rows that were surveyed, and Whole says that those are all.
	Rows, Estimate int
	Whole          bool
	// Doubts belong in every result that uses the table. Facts explain it.
	Doubts, Facts []string

	options Options
	source  source
	file    *textFile // nil for a sheet
	size    int64
	cut     bool // whether the source has only the first rows
	// regular says that every record is a row.
	regular   bool
	delimiter byte

	// typed says that some column holds numbers or dates.
	typed         bool
	header        *record
	doubts, facts []string // of the header and the encoding
	// start is the line after which the rows begin, and omitted are the later ones that are not rows.
	start   int
	omitted []int
	// left is the first field in use, and width how many are.
	left, width int
	// headerStart is the first byte of the first name.
	headerStart byte
	// fieldCount is how many fields a line should have, or 0 if any number will do.
	fieldCount, headerFields int
	// unused are the fields among the columns that have no name and no value.
	unused []int
}

// IsJSON reports whether a file's name says that it holds JSON.
func IsJSON(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(name)))
}

// OpenText reads the start of a file of some size.
func OpenText(path string, size int64, o Options) (*Table, error) {
	t := &Table{options: o, size: size, file: &textFile{path: path, encoding: encoding.Nop, progress: o.Progress, size: size}}
	return t, t.load(false)
}

// OpenSheet reads a sheet into file.
func OpenSheet(book *workbook.Book, index int, file *scratch.File, o Options) (*Table, error) {
	s, err := readSheet(book, index, file, o)
	if err != nil {
		return nil, err
	}
	t := &Table{options: o, source: s, size: file.Size(), cut: s.cut}
	return t, t.load(false)
}

// SurveyAll judges the table again, by all its rows.
func (t *Table) SurveyAll() error { return t.load(true) }

func (t *Table) doubt(format string, args ...any) {
	t.doubts = append(t.doubts, fmt.Sprintf(format, args...))
}

func (t *Table) load(all bool) error {
	t.doubts, t.facts, t.header = nil, nil, nil
	if t.file != nil {
		t.file.encoding = encoding.Nop
	}
	err := t.judge(all)
	var other *notUTF8
	if !errors.As(err, &other) && (!errors.Is(err, errBinary) || t.options.Encoding == "") {
		return err
	}
	t.doubts, t.facts, t.header = nil, nil, nil
	if t.options.Encoding == "" {
		t.doubt("%v, so the file is read as Windows-1252; if letters look wrong, pass its encoding", other)
	}
	if t.file.encoding, err = htmlindex.Get(cmp.Or(t.options.Encoding, "windows-1252")); err != nil {
		return fmt.Errorf("the encoding %q is unknown: use a name such as windows-1250, shift_jis or gbk", t.options.Encoding)
	}
	return t.judge(all)
}

func (t *Table) judge(all bool) error {
	if err := t.findShape(); err != nil {
		return err
	}
	limit := SampleSize
	if all {
		limit = 0
	} else if t.options.Glance {
		limit = glanceSize
	}
	for {
		s, err := t.survey(limit)
		if err != nil {
			return err
		}
		open, err := t.chooseColumns(s)
		if err != nil || t.Whole || t.options.Glance || !open && !s.sawOdd {
			return err
		}
		limit = 0
	}
}

// findShape finds the delimiter and the header.
func (t *Table) findShape() (err error) {
	if t.regular = t.options.Raw; t.file != nil {
		ext := strings.ToLower(filepath.Ext(t.file.path))
		if IsJSON(ext) {
			t.source, t.regular = &objects{textFile: t.file, fields: map[string]int{}, document: ext == ".json"}, true
			return nil
		}
		usual := byte(',')
		if ext == ".tsv" || ext == ".tab" {
			usual = '\t'
		}
		if t.delimiter, err = findDelimiter(t.file, t.options.Delimiter, usual); err != nil {
			return err
		}
		if t.source = (&delimited{t.file, t.delimiter, t.options.Raw}); t.delimiter != usual {
			t.facts = append(t.facts, fmt.Sprintf("its delimiter is %q", string(t.delimiter)))
		}
	}
	records, err := head(t.source)
	if err != nil {
		return err
	}
	if err := t.placeHeader(records); err != nil {
		return err
	}
	model := t.header
	if model == nil {
		model = records[max(slices.IndexFunc(records, func(r *record) bool { return r.line > t.start }), 0)]
	}
	var last int
	if t.width, t.left, last = model.filled(); t.file != nil {
		t.fieldCount, t.headerFields = last+1, len(model.cells)
	}
	t.headerStart = model.text(t.left)[0]
	return nil
}

// chooseColumns names and types the columns, and reports whether more rows could change their meaning.
func (t *Table) chooseColumns(s *survey) (open bool, err error) {
	var names []string
	t.Doubts, t.Facts = slices.Concat(t.doubts, s.notes()), t.facts
	o, isJSON := t.source.(*objects)
	if isJSON {
		if names = o.names; o.member != "" {
			t.Doubts = append(t.Doubts, fmt.Sprintf("the rows are those under the key %q, and the other keys are left out", o.member))
		}
	} else if t.header != nil {
		for i := range t.header.cells {
			names = append(names, string(t.header.text(i)))
		}
	}
	t.Columns, t.unused = nil, nil
	for i := range max(len(names), len(s.fields)) {
		c := &Column{field: i}
		if i < len(s.fields) {
			c = s.fields[i]
		}
		if i < len(names) {
			c.Name = names[i]
		}
		if c.Name == "" && c.values() == 0 && !c.has(missing) {
			t.unused = append(t.unused, i)
		} else {
			t.Columns = append(t.Columns, c)
		}
	}
	switch {
	case len(t.Columns) == 0:
		return false, ErrEmpty
	case len(t.Columns) > maxColumns:
		return false, errWide
	}
	nameColumns(t.Columns)
	return !t.options.Raw && t.chooseTypes(isJSON), nil
}

func (t *Table) chooseTypes(typed bool) (open bool) {
	for _, c := range t.Columns {
		c.chooseType(typed)
	}
	style, order := evidence(withPoint, withComma, t.Columns...), evidence(dayFirst, monthFirst, t.Columns...)
	for _, c := range t.Columns {
		switch c.Type {
		case Integer:
			t.chooseStyle(c, style)
			open = open || c.Refusal != nil
		case Date:
			t.chooseOrder(c, order)
			open = open || c.Type == Text
		}
	}
	return open
}
