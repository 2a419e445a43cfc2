//go:build wasip1

package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/pitfall"
	"github.com/mcprun/mcprun/plugins/data/summary"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// maxSQL bounds the work of parsing a statement once for each table that it names.
const maxSQL = 100 << 10

type queryArguments struct {
	Path    string  `json:"path" description:"A file, or a folder of files."`
	SQL     string  `json:"sql" description:"A SELECT. A text file's table has its name without the extension. In a folder, write file.table for a sheet or a database's table."`
	MaxRows int     `json:"max_rows" default:"100" minimum:"1" maximum:"10000" description:"The most rows to return."`
	Timeout float64 `json:"timeout,omitempty" minimum:"0" maximum:"86400" description:"Seconds to allow, for a query that was stopped."`
	hints
}

var errReadOnly = errors.New("data only reads: the statement has to be a SELECT, a VALUES, an EXPLAIN, or a PRAGMA that reports, such as table_info")

func query(_ context.Context, in queryArguments) (string, error) {
	if len(in.SQL) > maxSQL || strings.Contains(in.SQL, "\x00") {
		return "", fmt.Errorf("the statement is longer than %d KiB, or has a zero byte", maxSQL>>10)
	}
	tokens := lex.Split(in.SQL)
	if !tokens.At(0).Is("select with values explain pragma") {
		return "", errReadOnly
	}
	if i := slices.IndexFunc(tokens, isSemicolon); i >= 0 && slices.ContainsFunc(tokens[i:], func(t lex.Token) bool { return !isSemicolon(t) }) {
		return "", errors.New("give one statement at a time")
	}
	c, err := newCall(in.hints, in.Timeout)
	if err != nil {
		return "", err
	}
	defer c.kept.Close()
	return c.run(func(s *session) (string, error) {
		scope := &scope{session: s, tokens: tokens}
		if err := scope.open(mcprun.Path(in.Path)); err != nil {
			return "", err
		}
		return scope.answer(in.SQL, in.MaxRows)
	})
}

func isSemicolon(t lex.Token) bool { return t.Is(";") }

func (s *scope) open(name string) error {
	switch format, err := formatOf(name); {
	case err != nil:
		return err
	case format == databaseFormat:
		return s.start(name)
	case format == folderFormat:
		s.dir = name
		if s.files, _, err = dataFiles(name); err != nil {
			return err
		}
	default:
		s.files = []string{name}
	}
	return s.start("")
}

func (s *scope) answer(sql string, maxRows int) (string, error) {
	stmt, err := s.prepare(sql)
	if err != nil {
		return "", err
	}
	if !stmt.ReadOnly() {
		return "", errReadOnly
	}
	r := newResult(stmt)
	tables := s.texts // a summary is added to them
	if quick := s.summarize(sql); quick != nil {
		stmt = quick
	}
	if err := r.read(stmt, maxRows); err != nil {
		return "", s.explain(err)
	}
	return r.String() + s.notes(tables, r.rows == 0), nil
}

// prepare reads the tables that a statement names, one after another.
func (s *scope) prepare(sql string) (*sqlite3.Stmt, error) {
	if s.tokens.At(0).Is("pragma") && s.tokens.At(2).Is("(") && len(s.databases) == 0 {
		_ = s.find(s.tokens.At(3).Text) // a pragma takes a missing table for one with no columns
	}
	tried := map[string]bool{}
	for {
		stmt, _, err := s.conn.Prepare(sql)
		if err == nil {
			return stmt, nil
		}
		message := plain(err).Error()
		missing, ok := strings.CutPrefix(message, "no such table: ")
		switch {
		case tried[message]:
			return nil, s.explain(err)
		case ok:
			if failure := s.find(missing); failure != nil && !errors.Is(failure, errNoTable) {
				return nil, failure
			}
		case strings.HasSuffix(message, "should this be a string literal in single-quotes?") && !s.names(message):
			// An old view has "text" for 'text'. In a new statement it is more likely a mistyped column.
			_, _ = s.conn.Config(sqlite3.DBCONFIG_DQS_DML, true)
		}
		tried[message] = true
	}
}

// names reports whether a message quotes a name from the statement.
func (s *scope) names(message string) bool {
	return slices.ContainsFunc(s.tokens, func(t lex.Token) bool { return t.Kind == lex.Quoted && strings.Contains(message, `"`+t.Text+`"`) })
}

// summarize returns a quicker statement with the same result, or nil.
func (s *scope) summarize(sql string) *sqlite3.Stmt {
	if s.plain || s.tokens[0].Is("explain") {
		return nil
	}
	tables := make([]summary.Table, len(s.texts))
	for i, t := range s.texts {
		tables[i] = summary.Table{Schema: t.schema, Name: t.name, Rows: t.Estimate}
		for _, c := range t.Columns {
			tables[i].Columns = append(tables[i].Columns, summary.Column{Name: c.Name, Numbers: c.AllNumbers()})
		}
	}
	sql, plans := summary.Rewrite(sql, tables)
	if plans == nil {
		return nil
	}
	for _, plan := range plans {
		folded := newTextTable(s.texts[plan.Table].origin)
		folded.hidden, folded.scan = plan.Parts, plan.Fold(folded.Scan)
		if s.bind("", plan.Name, folded) != nil {
			return nil
		}
	}
	stmt, _, _ := s.conn.Prepare(sql) // if it fails, the first statement is run
	return stmt
}

// notes returns the doubts about what the query used. If it found nothing, how the files were read may be why.
func (s *scope) notes(tables []*textTable, withFacts bool) string {
	notes := s.pitfalls(tables)
	for _, t := range tables {
		for _, note := range notesOf(t.origin, t.uses, withFacts) {
			if note = identifier(t.name) + ": " + note; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	for _, d := range s.databases {
		if d.Unsure {
			notes = append(notes, escape(path.Base(d.path))+": "+unsureNote)
		}
	}
	return formatNotes(notes)
}

// pitfalls returns the doubts about the statement itself.
func (s *scope) pitfalls(tables []*textTable) []string {
	var columns []pitfall.Column
	for _, t := range tables {
		for _, c := range t.Columns {
			columns = append(columns, pitfall.Column{Name: c.Name, Example: c.Example(), Type: c.Type, Accented: c.Accented})
		}
	}
	notes := pitfall.Notes(s.tokens, columns)
	listsTables := func(t lex.Token) bool { return t.Is("sqlite_master sqlite_schema table_list pragma_table_list") }
	if (len(s.files) > 0 || s.dir != "") && slices.ContainsFunc(s.tokens, listsTables) {
		notes = append(notes, "SQLite lists only the tables that a statement has opened; data_describe lists all")
	}
	return notes
}

const unsureNote = "its folder is not granted, so a write that is under way or was cut short would go unnoticed"

func notesOf(o origin, uses func(column int) bool, withFacts bool) []string {
	notes := slices.Clone(o.Doubts)
	if withFacts {
		notes = append(notes, o.Facts...)
	}
	for i, c := range o.Columns {
		own := c.Doubts
		if withFacts {
			own = slices.Concat(own, c.Facts)
		}
		for _, note := range own {
			if uses(i) {
				notes = append(notes, identifier(c.Name)+" "+note)
			}
		}
	}
	return notes
}

func formatNotes(notes []string) (text string) {
	const most = 20
	for i, note := range notes {
		if i == most {
			return text + fmt.Sprintf("\nThere are %d more notes; select fewer columns to see them.", len(notes)-most)
		}
		text += "\nNote: " + note + "."
	}
	return text
}
