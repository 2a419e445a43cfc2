//go:build wasip1

package main

import (
	"errors"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/regexp"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"github.com/mcprun/mcprun/plugins/data/summary"
)

const (
	// heapSize is SQLite's share of the default 256 MiB. Its sorts go to the disk long before that.
	heapSize = 96 << 20
	// maxValue bounds one text or blob, of which SQLite may hold a few copies.
	maxValue = 32 << 20
)

// heap is SQLite's memory, in one session after another. Left to grow by itself
// it would leave several times its size behind, which WebAssembly cannot give back.
var heap []byte

type noExtension struct{}

func (noExtension) Xsqlite3_extension_init(_, _, _ int32) int32 { return 0 }

// connect starts SQLite on a URI. The connection needs no closing: its files are the session's.
func (s *session) connect(uri string) (err error) {
	if heap == nil {
		heap = make([]byte, 0, heapSize)
		debug.SetGCPercent(25) // of a heap that now counts as large
	}
	if s.conn, err = sqlite3.OpenFlags(uri, sqlite3.OPEN_READWRITE|sqlite3.OPEN_URI); err != nil {
		return err
	}
	moveHeap := func(env *sqlite3.ExtEnv) noExtension {
		if env.Max = heapSize >> 16; s.aside {
			env.Max /= 4
		} else {
			env.Buf = append(heap[:0], env.Buf...)
		}
		return noExtension{}
	}
	s.conn.SetInterrupt(timer)
	s.conn.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	return errors.Join(
		sqlite3.ExtensionInit(s.conn, moveHeap, func() (_, _, _, _ int64) { return }), //nolint:staticcheck // its successor needs Go 1.27
		sqlite3.CreateModule(s.conn, textModule, s.connectText, s.connectText),        //nolint:staticcheck // likewise
		s.conn.CreateFunction(summary.Weigh, 2, sqlite3.DETERMINISTIC, weigh),
		regexp.Register(s.conn),
		s.conn.SetAuthorizer(s.authorize),
	)
}

// tune prepares the connection for a database's file.
func (s *session) tune() error {
	var err error
	if len(s.databases) == 1 {
		err = errors.Join(fts5.Register(s.conn), rtree.Register(s.conn))
	}
	return errors.Join(err, s.exec("PRAGMA cell_size_check = ON"))
}

// exec runs a statement of our own.
func (s *session) exec(sql string) error {
	s.trusted = true
	defer func() { s.trusted = false }()
	return s.conn.Exec(sql)
}

var (
	// reports are the pragmas that only report, whatever their argument.
	reports = strings.Fields("collation_list compile_options database_list foreign_key_check foreign_key_list function_list index_info index_list " +
		"index_xinfo integrity_check module_list quick_check table_info table_list table_xinfo")
	// settings only report when they have no argument.
	settings = strings.Fields("application_id auto_vacuum data_version encoding freelist_count page_count page_size schema_version user_version")
)

// authorize is the second of four things that keep a query read-only. Before it
// comes the statement's first word; after it, SQLite's word that the statement
// writes nothing, and a file system that cannot write.
func (s *session) authorize(action sqlite3.AuthorizerActionCode, name, argument, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE:
		return sqlite3.AUTH_OK // a virtual table prepares these when it is opened, even to be read
	case sqlite3.AUTH_PRAGMA:
		if name = strings.ToLower(name); slices.Contains(reports, name) || argument == "" && slices.Contains(settings, name) {
			return sqlite3.AUTH_OK
		}
	}
	if s.trusted {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

// weigh is [summary.Weigh].
func weigh(ctx sqlite3.Context, arg ...sqlite3.Value) {
	switch value, n := arg[0], arg[1].Int64(); value.NumericType() {
	case sqlite3.NULL:
	case sqlite3.INTEGER:
		product, ok := summary.Multiply(value.Int64(), n)
		if ctx.ResultInt64(product); !ok {
			ctx.ResultError(current.fail(summary.ErrOverflow))
		}
	default:
		ctx.ResultFloat(value.Float() * float64(n))
	}
}
