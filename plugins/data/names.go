//go:build wasip1

package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/scratch"
)

// maxSearched is how many of a folder's databases and workbooks are opened to find a table that names no file.
const maxSearched = 8

// A scope finds the tables that a statement names, among the files of a folder
// or in one file. Each is read only when SQLite says that it is missing.
type scope struct {
	*session
	tokens lex.Tokens
	// dir is empty if the call named one file.
	dir   string
	files []string
}

var errNoTable = errors.New("no such table")

// find makes the table exist that SQLite has reported as missing.
func (s *scope) find(missing string) error {
	schema, name := "", missing
	for i, t := range s.tokens {
		if next := s.tokens.At(i + 2); s.tokens.At(i+1).Is(".") && t.Text+"."+next.Text == missing {
			schema, name = t.Text, next.Text
		}
	}
	if lex.Fold(schema) == "main" || lex.Fold(schema) == "temp" {
		return errNoTable
	}
	// Unquoted, sales.csv looks like a table in a schema.
	if file, err := s.file(missing); err != nil {
		return err
	} else if file != "" && (schema == "" || strings.EqualFold(path.Base(file), missing)) {
		if err := s.bindFile(file, schema, name, ""); !errors.Is(err, errNoTable) || s.dir != "" {
			return err
		}
	}
	if schema != "" {
		file, err := s.file(schema)
		if file == "" {
			return cmp.Or(err, errNoTable)
		}
		return s.bindFile(file, schema, name, name)
	}
	if s.dir == "" && len(s.files) == 1 {
		return s.bindFile(s.files[0], "", name, name)
	}
	return s.search(name)
}

// file returns the file that has a name, with or without its extension, or "". It may be in a folder below.
func (s *scope) file(name string) (string, error) {
	files := s.files
	if dir, base := path.Split(name); dir != "" && s.dir != "" && !strings.Contains(dir, "..") {
		files, _, _ = dataFiles(path.Join(s.dir, dir)) // a sheet's name may have a slash too
		name = base
	}
	for _, spell := range []func(string) string{stem, path.Base} {
		names := make([]string, len(files))
		for i, file := range files {
			names[i] = spell(file)
		}
		switch found := closest(names, name); len(found) {
		case 0:
		case 1:
			return files[found[0]], nil
		default:
			return "", fmt.Errorf("%s could be %s or %s: write the one that you mean", identifier(name), identifier(path.Base(files[found[0]])), identifier(path.Base(files[found[1]])))
		}
	}
	return "", nil
}

// bindFile makes schema.name stand for a file or, if inner is set, for that table in it.
func (s *scope) bindFile(file, schema, name, inner string) error {
	format, err := formatOf(file)
	var o origin
	switch {
	case err != nil:
		return err
	case format == textFormat && inner == "":
		o, err = s.loadText(file)
	case format == workbookFormat:
		o, err = s.findSheet(file, name, inner)
	case format == databaseFormat && !s.schemas[lex.Fold(cmp.Or(schema, name))]:
		return s.bindDatabase(file, cmp.Or(schema, name))
	default:
		return errNoTable
	}
	if err != nil {
		return err
	}
	return s.bind(schema, name, newTextTable(o))
}

func (s *scope) findSheet(file, name, inner string) (o origin, err error) {
	b, err := s.openBook(file)
	if err != nil {
		return o, err
	}
	if found := closest(b.sheetNames(), name); len(found) == 1 && (inner != "" || s.dir == "") {
		return s.loadSheet(b, found[0])
	} else if inner != "" {
		return o, errNoTable
	}
	if only := b.onlySheet(); only >= 0 {
		return s.loadSheet(b, only)
	}
	return o, errNoTable
}

// bindDatabase attaches a database. SQLite would now find its tables by their
// bare names, so a file of such a name is bound first.
func (s *scope) bindDatabase(file, schema string) error {
	if _, err := s.attach(file, schema); err != nil {
		return err
	}
	relations, err := s.relations(schema)
	for _, r := range relations {
		if err == nil {
			err = s.preferFile(r.name)
		}
	}
	return err
}

func (s *scope) preferFile(name string) error {
	bare := false
	for i, t := range s.tokens {
		bare = bare || t.IsName() && lex.Fold(t.Text) == lex.Fold(name) && s.tokens.At(i-1).Is("from join , in (") && !s.tokens.At(i+1).Is(".")
	}
	if !bare || s.isBound("", name) {
		return nil
	}
	file, err := s.file(name)
	if file == "" || formatByName(file) == databaseFormat {
		return err
	}
	if err := s.bindFile(file, "", name, ""); !errors.Is(err, errNoTable) {
		return err
	}
	return nil
}

func (s *session) isBound(schema, name string) bool {
	return slices.ContainsFunc(s.texts, func(t *textTable) bool { return t.schema == schema && lex.Fold(t.name) == lex.Fold(name) })
}

// search looks for a name that is no file's inside the folder's databases and workbooks.
func (s *scope) search(name string) error {
	containers := slices.DeleteFunc(slices.Clone(s.files), func(file string) bool { return formatByName(file) == textFormat })
	if len(containers) > maxSearched {
		return errNoTable
	}
	var holders []string
	for _, file := range containers {
		if names, _ := s.tablesIn(file); len(closest(names, name)) == 1 {
			holders = append(holders, file)
		}
	}
	switch {
	case len(holders) == 0:
		return errNoTable
	case len(holders) > 1:
		return fmt.Errorf("%s could be %s.%[1]s or %[3]s.%[1]s: write the one that you mean", identifier(name), s.spell(holders[0]), s.spell(holders[1]))
	case formatByName(holders[0]) == databaseFormat:
		return s.bindFile(holders[0], stem(holders[0]), name, name)
	}
	return s.bindFile(holders[0], "", name, name)
}

// spell returns the shortest name that finds a file.
func (s *scope) spell(file string) string {
	if found, _ := s.file(stem(file)); found == file {
		return identifier(stem(file))
	}
	return identifier(path.Base(file))
}

// bind creates a virtual table. Names from files reach SQLite only as quoted identifiers.
func (s *scope) bind(schema, name string, t *textTable) error {
	if schema != "" && !s.schemas[lex.Fold(schema)] {
		if err := s.exec("ATTACH ':memory:' AS " + lex.Quote(schema)); err != nil {
			return plain(err)
		}
		s.schemas[lex.Fold(schema)] = true
	}
	t.schema, t.name, s.texts = schema, name, append(s.texts, t)
	err := s.exec(fmt.Sprintf("CREATE VIRTUAL TABLE %s.%s USING %s(%d)", lex.Quote(cmp.Or(schema, "temp")), lex.Quote(name), textModule, len(s.texts)-1))
	if err != nil || schema == "" {
		return plain(err)
	}
	return s.preferFile(name)
}

// tablesIn returns the names of a workbook's sheets or a database's tables.
func (s *scope) tablesIn(file string) (names []string, err error) {
	if format, err := formatOf(file); format == workbookFormat {
		b, err := s.openBook(file)
		if err != nil {
			return nil, err
		}
		return b.sheetNames(), nil
	} else if format != databaseFormat {
		return nil, err
	}
	// In a session of its own, so that the statement does not come to see it.
	aside := &session{call: s.call, space: scratch.Space{Dir: s.space.Dir}, aside: true}
	current = aside
	defer func() { aside.close(); current = s.session }()
	if err := aside.start(file); err != nil {
		return nil, err
	}
	relations, err := aside.relations("main")
	for _, r := range relations {
		names = append(names, r.name)
	}
	return names, err
}
