//go:build wasip1

package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/lex"
)

// plain returns SQLite's error in its own words, without the library's.
func plain(err error) error {
	if err == nil {
		return nil
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	if errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) {
		message = "the database is damaged (" + message + "): sqlite3's .recover may save its rows"
	}
	return errors.New(message)
}

// explain adds what is needed to mend a statement.
func (s *scope) explain(err error) error {
	message := plain(err).Error()
	has := func(start string) bool { return strings.HasPrefix(message, start) }
	var hint string
	switch {
	case errors.Is(err, sqlite3.AUTH) || errors.Is(err, sqlite3.READONLY) || strings.HasSuffix(message, "may not be modified"):
		return errReadOnly
	case errors.Is(err, sqlite3.TOOBIG):
		hint = fmt.Sprintf("A value may have %d MiB.", maxValue>>20)
	case has("no such table"):
		hint = s.listTables()
	case has("no such column") || has("ambiguous column") || has("cannot join using column"):
		hint = s.listColumns()
	case has("no such function"):
		hint = "The dialect is SQLite's: strftime('%Y', day), substr, ||, group_concat. SELECT name FROM pragma_function_list lists all."
	case has("no such module: fts"):
		hint = "Of the full-text indexes, only FTS5 can be searched. The text is in the table whose name ends in _content."
	case has("no such collation"):
		hint = "The program that made the database defines it. Add COLLATE BINARY or COLLATE NOCASE to the comparison."
	case strings.Contains(message, "syntax error") || has("unrecognized token"):
		hint = `The dialect is SQLite's. A name that has a space or a hyphen, starts with a digit or is a keyword needs double quotes, as in "Order Date".`
	default:
		return errors.New(escape(message))
	}
	return fmt.Errorf("%s\n%s", escape(message), hint)
}

func (s *scope) listTables() string {
	var names []string
	if len(s.files) == 0 && s.dir == "" {
		relations, _ := s.relations("main") // the list is only a hint
		for _, r := range relations {
			names = append(names, identifier(r.name))
		}
	}
	opened := 0
	for _, file := range s.files {
		var inner []string
		if formatByName(path.Base(file)) != textFormat && (opened < maxSearched || s.mentions(stem(file))) {
			inner, _ = s.tablesIn(file)
			opened++
		}
		prefix := ""
		if s.dir != "" || inner == nil {
			prefix = s.spell(file) + "."
		}
		for _, name := range inner {
			names = append(names, prefix+identifier(name))
		}
		if inner == nil {
			names = append(names, strings.TrimSuffix(prefix, "."))
		}
		if len(names) > maxListed {
			break
		}
	}
	switch {
	case len(names) == 0:
		return "There are no tables there."
	case s.dir == "":
		return "The tables are: " + list(names) + ". To join other files, give their folder as the path."
	}
	return "The tables are: " + list(names) + "."
}

func (s *scope) mentions(name string) bool {
	return slices.ContainsFunc(s.tokens, func(t lex.Token) bool { return t.IsName() && lex.Fold(t.Text) == lex.Fold(name) })
}

func (s *scope) listColumns() string {
	var lines []string
	for _, t := range s.texts {
		names := make([]string, len(t.Columns))
		for i, c := range t.Columns {
			names[i] = identifier(c.Name)
		}
		lines = append(lines, fmt.Sprintf("%s has: %s.%s", identifier(t.name), list(names), formatNotes(slices.Concat(t.Doubts, t.Facts))))
	}
	for _, d := range s.databases {
		relations, _ := s.relations(d.schema) // the list is only a hint
		for _, r := range relations {
			if s.mentions(r.name) {
				columns, _ := s.columnsOf(d.schema, r.name)
				lines = append(lines, fmt.Sprintf("%s has: %s.", identifier(r.name), list(columns)))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// maxListed keeps a list of names short enough to read.
const maxListed = 200

func list(names []string) string {
	if len(names) > maxListed {
		return strings.Join(names[:maxListed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
