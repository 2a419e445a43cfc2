//go:build wasip1

package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/snapshot"
)

// cacheSize, in KiB, is also how much SQLite sorts in memory.
const cacheSize = 8 << 10

// A database is a SQLite file, under the name of a schema.
type database struct {
	path, schema string
	*snapshot.Snapshot
}

// start connects to the database at a path, or with "" to an empty one.
func (s *session) start(name string) error {
	uri := "file::memory:?vfs=" + vfsName
	if name != "" {
		if _, err := s.snapshot(name, "main"); err != nil {
			return err
		}
		uri = "file:0?vfs=" + vfsName
	}
	err := s.connect(uri)
	if err == nil && name != "" {
		err = s.tune()
	} else if err == nil && s.encoding != "" {
		err = s.exec(fmt.Sprintf("PRAGMA encoding = '%s'", s.encoding))
	}
	if err == nil {
		err = s.exec(fmt.Sprintf("PRAGMA cache_size = -%d", cacheSize))
	}
	if err != nil && name != "" {
		return cannotRead(name, plain(err))
	}
	return err
}

func (s *session) snapshot(name, schema string) (d database, err error) {
	// The log and the journal are beside the file itself.
	real := name
	if target, err := filepath.EvalSymlinks(name); err == nil {
		real = target
	}
	d = database{path: name, schema: schema}
	if d.Snapshot, err = snapshot.Open(real, grantedAlone(real)); err != nil {
		return d, cannotRead(name, err)
	}
	s.cleanups = append(s.cleanups, d.Close)
	if s.copies && d.Size() <= snapshot.MaxCopy {
		_ = timer.read(int(d.Size())) // it allows for the copying; SQLite's reads check it
		if err := d.CopyTo(s.space.New()); err != nil {
			return d, cannotRead(name, err)
		}
	}
	s.databases = append(s.databases, d)
	return d, nil
}

// attach opens one of a folder's databases.
func (s *session) attach(name, schema string) (database, error) {
	d, err := s.snapshot(name, schema)
	if err != nil {
		return d, err
	}
	// SQLite joins only databases of one encoding, which is fixed when it starts.
	if encoding := d.Encoding(); len(s.databases) == 1 && encoding != s.textEncoding() {
		s.encoding = encoding
		return d, errAgain
	}
	if err = s.tune(); err == nil {
		err = s.exec(fmt.Sprintf("ATTACH '%d' AS %s", len(s.databases)-1, lex.Quote(schema)))
	}
	if err != nil {
		return d, cannotRead(name, plain(err))
	}
	s.schemas[lex.Fold(schema)] = true
	return d, nil
}

func (c *call) textEncoding() string {
	if c.encoding == "" {
		return "UTF-8"
	}
	return c.encoding
}

// fetch runs a query of our own, and returns its rows as text.
func (s *session) fetch(sql string, arguments ...string) (rows [][]string, err error) {
	stmt, _, err := s.conn.Prepare(sql)
	if err != nil {
		return nil, plain(err)
	}
	defer stmt.Close()
	for i, argument := range arguments {
		if err := stmt.BindText(i+1, argument); err != nil {
			return nil, err
		}
	}
	for stmt.Step() {
		rows = append(rows, columnTexts(stmt))
	}
	return rows, plain(stmt.Err())
}

func columnTexts(stmt *sqlite3.Stmt) []string {
	texts := make([]string, stmt.ColumnCount())
	for i := range texts {
		texts[i] = stmt.ColumnText(i)
	}
	return texts
}

// A relation is a table, a view or a virtual table.
type relation struct{ name, kind string }

// relations leaves out the tables that SQLite and its extensions keep for themselves.
func (s *session) relations(schema string) (all []relation, err error) {
	rows, err := s.fetch(`SELECT name, type FROM pragma_table_list WHERE schema = ? COLLATE NOCASE AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`, schema)
	virtual := map[string]bool{}
	for _, r := range rows {
		// SQLite does not know these for shadows here. FTS4's _content is the only way to its text.
		i := strings.LastIndexByte(r[0], '_')
		if i < 0 || !virtual[r[0][:i]] || !strings.Contains(" node parent rowid segdir segments docsize stat ", " "+r[0][i+1:]+" ") {
			all, virtual[r[0]] = append(all, relation{r[0], r[1]}), r[1] == "virtual"
		}
	}
	return all, err
}
