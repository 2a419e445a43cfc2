//go:build wasip1

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/table"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

const (
	// maxDescribed is how many of a folder's files are opened; the rest are only named.
	maxDescribed = 50
	// maxCounted is the largest file whose rows are counted, which takes a few seconds.
	maxCounted = 32 << 20
	// A file of up to maxSampled tables is shown with sampleRows of each.
	maxSampled, sampleRows, sampleText = 12, 3, 60
)

type describeArguments struct {
	Path string `json:"path" description:"A file, or a folder of files."`
	hints
}

func describe(_ context.Context, in describeArguments) (string, error) {
	c, err := newCall(in.hints, 0)
	if err != nil {
		return "", err
	}
	name := mcprun.Path(in.Path)
	if format, err := formatOf(name); err != nil {
		return "", err
	} else if format != folderFormat {
		return c.describeFile(name, "")
	}
	files, folders, err := dataFiles(name)
	if err != nil {
		return "", err
	}
	c.options.Glance = true
	names := &scope{dir: name, files: files}
	var parts, rest []string
	for i, file := range files {
		if i >= maxDescribed {
			rest = append(rest, identifier(path.Base(file)))
			continue
		}
		timer.reset(0)
		text, err := c.describeFile(file, names.spell(file))
		if err != nil {
			text = err.Error()
		}
		parts = append(parts, text)
	}
	if len(files) == 0 {
		parts = append(parts, escape(name)+" holds no SQLite, CSV, TSV, JSON or spreadsheet file. A file with another extension can be given as the path.")
	}
	if rest != nil {
		parts = append(parts, fmt.Sprintf("%s, not described: %s.", counted(len(rest), "more file"), list(rest)))
	}
	if folders != nil {
		parts = append(parts, fmt.Sprintf(`Folders, whose files a query names as "folder/file": %s.`, escape(list(folders))))
	}
	return strings.Join(parts, "\n"), nil
}

// describeFile describes a file by itself or, given its name there, briefly as one of a folder's.
func (c *call) describeFile(file, name string) (string, error) {
	defer func() { c.kept.Close(); clear(c.loaded) }()
	format, err := formatOf(file)
	if err != nil {
		return "", err
	}
	prefix := ""
	if name != "" {
		prefix = name + "."
	}
	return c.run(func(session *session) (string, error) {
		s := &scope{session: session}
		switch format {
		case databaseFormat:
			return s.describeDatabase(file, prefix)
		case workbookFormat:
			return s.describeBook(file, prefix)
		case folderFormat:
			return "", fmt.Errorf("%s is a folder", escape(file))
		}
		o, err := s.loadText(file)
		if err != nil {
			return "", err
		}
		return s.describeText(o, cmp.Or(name, identifier(stem(file))), true)
	})
}

func (s *scope) describeBook(file, prefix string) (string, error) {
	b, err := s.openBook(file)
	if err != nil {
		return "", err
	}
	var parts []string
	for i, sheet := range b.Sheets {
		name := prefix + identifier(sheet.Name)
		if sheet.Hidden {
			name += " [hidden]"
		}
		o, err := s.loadSheet(b, i)
		text := name + ": empty"
		if err == nil {
			text, err = s.describeText(o, name, len(b.Sheets) <= maxSampled)
		}
		if err != nil && !errors.Is(err, table.ErrEmpty) {
			return "", err
		}
		parts = append(parts, text)
	}
	return s.join(parts), nil
}

func (s *scope) join(parts []string) string {
	if s.options.Glance {
		return strings.Join(parts, "\n")
	}
	return strings.Join(parts, "\n\n")
}

func (s *scope) describeText(o origin, name string, sampled bool) (string, error) {
	if info, err := os.Stat(o.path); err == nil && info.Size() <= maxCounted && !o.Whole && !s.options.Glance {
		if err := o.surveyAll(); err != nil {
			return "", err
		}
	}
	columns, notes := make([]string, len(o.Columns)), notesOf(o, func(int) bool { return true }, !s.options.Glance)
	for i, c := range o.Columns {
		if columns[i] = identifier(c.Name) + " " + c.Type.String(); c.Refusal != nil {
			notes, sampled = append(notes, c.Refusal.Error()), false
		}
	}
	size := counted(o.Rows, "row")
	if !o.Whole && o.sheet != "" {
		size = "over " + size
	} else if !o.Whole {
		size = fmt.Sprintf("about %d rows; types from the first %d", o.Estimate, o.Rows)
	}
	text := fmt.Sprintf("%s (%s): %s", name, size, strings.Join(columns, ", "))
	if sampled && !s.options.Glance {
		var err error
		if s.conn == nil {
			err = s.start("")
		}
		own := fmt.Sprint("sample", len(s.texts))
		if err == nil {
			err = s.bind("", own, newTextTable(o))
		}
		if err != nil {
			return "", err
		}
		text += s.sample(own)
	}
	return text + formatNotes(notes), nil
}

// sample returns a table's first rows, each after a line break.
func (s *scope) sample(name string) string {
	stmt, _, err := s.conn.Prepare(fmt.Sprintf("SELECT * FROM %s LIMIT %d", lex.Quote(name), sampleRows))
	r := &result{textSize: sampleText}
	if err == nil {
		defer stmt.Close()
		err = r.read(stmt, sampleRows)
	}
	if err != nil {
		return "\nIts rows cannot be read: " + escape(plain(err).Error())
	}
	return r.text.String()
}

func (s *scope) describeDatabase(file, prefix string) (string, error) {
	if err := s.start(file); err != nil {
		return "", err
	}
	_, _ = s.conn.Config(sqlite3.DBCONFIG_DQS_DML, true) // for old views
	relations, err := s.relations("main")
	if err != nil {
		return "", cannotRead(file, err)
	}
	var parts []string
	for _, r := range relations {
		parts = append(parts, prefix+s.describeRelation(r, len(relations) <= maxSampled))
	}
	if len(relations) == 0 {
		parts = append(parts, escape(file)+" has no tables.")
	}
	if s.databases[0].Unsure {
		return s.join(parts) + formatNotes([]string{unsureNote}), s.failure
	}
	return s.join(parts), s.failure
}

func (s *scope) describeRelation(r relation, sampled bool) string {
	// Counting reads each page, but does not look at its rows.
	const countedSize = 8 * maxCounted
	size := r.kind
	columns, err := s.columnsOf("main", r.name)
	if r.kind == "table" && err == nil && !s.options.Glance && s.databases[0].Size() <= countedSize {
		var rows [][]string
		if rows, err = s.fetch("SELECT count(*) || iif(count(*) = 1, ' row', ' rows') FROM " + lex.Quote(r.name)); err == nil {
			size = rows[0][0]
		}
	} else if r.kind == "virtual" {
		rows, _ := s.fetch("SELECT sql FROM sqlite_schema WHERE name = ?", r.name)
		for _, definition := range rows {
			tokens := lex.Split(definition[0])
			size = escape(tokens.At(slices.IndexFunc(tokens, func(t lex.Token) bool { return t.Is("using") })+1).Text) + " table"
		}
	}
	if err != nil {
		return fmt.Sprintf("%s (%s) cannot be read: %s", identifier(r.name), size, escape(err.Error()))
	}
	text := fmt.Sprintf("%s (%s): %s", identifier(r.name), size, strings.Join(columns, ", "))
	// A view may take any time to give its first row.
	if sampled && r.kind == "table" && !s.options.Glance {
		text += s.sample(r.name)
	}
	return text
}

// columnsOf returns the columns of a database's table, with their types and keys.
func (s *session) columnsOf(schema, name string) (columns []string, err error) {
	rows, err := s.fetch(`SELECT c.name, c.type, c.pk, k."table", k."to" FROM pragma_table_xinfo(?1, ?2) AS c
		LEFT JOIN pragma_foreign_key_list(?1, ?2) AS k ON k."from" = c.name WHERE c.hidden <> 1 GROUP BY c.cid`, name, schema)
	for _, r := range rows {
		column := strings.TrimSpace(identifier(r[0]) + " " + escape(r[1]))
		if r[2] != "0" {
			column += " PRIMARY KEY"
		}
		if r[3] != "" {
			column += " REFERENCES " + identifier(r[3])
		}
		if r[4] != "" {
			column += "(" + identifier(r[4]) + ")"
		}
		columns = append(columns, column)
	}
	return columns, err
}
