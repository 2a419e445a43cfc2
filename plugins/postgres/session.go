package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// statementTime ends a statement on the server before mcprun's 30 seconds end the call.
const statementTime = 20 * time.Second

const (
	begin = "BEGIN READ ONLY;"
	// formats fixes how values are written and how strings are read, whatever the role's own settings are.
	formats = `SET LOCAL standard_conforming_strings = on;
SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex`
)

// A session is the connection, which lasts between calls.
type session struct {
	conn *pgconn.PgConn
	// opening starts each transaction.
	opening string
	// warned is set once the user has been told that the role is a superuser.
	warned bool
}

var current session

// read runs work in a read-only transaction that is always rolled back.
func read(ctx context.Context, work func(*session) (string, error)) (string, error) {
	s := &current
	if err := s.start(ctx); err != nil {
		return "", explain(err)
	}
	defer s.finish(ctx)
	superuser := s.conn.ParameterStatus("is_superuser") == "on" // work may drop the connection
	text, err := work(s)
	if err == nil && superuser && !s.warned {
		s.warned = true
		text += "\n\nWarning: this role is a superuser, which can read everything, the server's files included. " +
			"Tell the user to connect as a role that can only read."
	}
	return text, explain(err)
}

// start begins a transaction, on a new connection if the old one has gone.
func (s *session) start(ctx context.Context) (err error) {
	if s.conn != nil && s.conn.Exec(ctx, s.opening).Close() == nil {
		return nil
	}
	s.drop()
	o, err := parseOptions(mcprun.Setting("sslmode"), mcprun.Setting("parameters"))
	if err != nil {
		return err
	}
	if s.conn, err = connect(ctx, o); err != nil {
		return err
	}
	if s.opening, err = s.openingFor(ctx, o); err == nil {
		err = s.conn.Exec(ctx, s.opening).Close()
	}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && len(o.settings) > 0 {
		return advised{"PostgreSQL refuses one of the URL's options: " + server.Message, pasteAgain}
	}
	return err
}

// openingFor returns the statements that start a transaction with the URL's
// settings. They may shorten the time limit, and change none of formats.
func (s *session) openingFor(ctx context.Context, o options) (string, error) {
	settings := o.settings
	if o.driver.Has("options") {
		// Some versions forget a role that was set at start-up when the session is reset.
		role, err := s.lookUp(ctx, "SELECT pg_catalog.current_setting('role')")
		if err != nil {
			return "", err
		}
		settings = append([][2]string{{"role", role.firstColumn()[0]}}, settings...)
	}
	if len(settings) == 0 {
		return begin + fmt.Sprintf("SET LOCAL statement_timeout = %d;", statementTime.Milliseconds()) + formats, nil
	}
	opening := begin
	for _, setting := range settings {
		opening += fmt.Sprintf("SELECT pg_catalog.set_config(%s, %s, true);", quoteText(setting[0]), quoteText(setting[1]))
	}
	return opening + fmt.Sprintf(`SELECT pg_catalog.set_config('statement_timeout', least(%d, nullif(
		1000 * extract(epoch FROM pg_catalog.current_setting('statement_timeout')::interval), 0))::int::text, true);`,
		statementTime.Milliseconds()) + formats, nil
}

// quoteText writes a string that reads the same whatever standard_conforming_strings is.
func quoteText(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

// finish leaves nothing of a query behind: no change, setting, lock or cursor.
func (s *session) finish(ctx context.Context) {
	for _, statement := range []string{"ROLLBACK", "DISCARD ALL"} {
		if s.conn != nil && s.conn.Exec(ctx, statement).Close() != nil {
			s.drop()
		}
	}
}

func (s *session) drop() {
	if s.conn != nil {
		_ = s.conn.Conn().Close()
		s.conn = nil
	}
}

// fetch runs one statement, and has the server stop after limit rows and one
// more. The extended protocol that it uses refuses a second statement.
func (s *session) fetch(ctx context.Context, sql string, params [][]byte, limit int) (*table, error) {
	out := s.conn.Frontend()
	out.SendParse(&pgproto3.Parse{Query: sql})
	out.SendBind(&pgproto3.Bind{Parameters: params})
	out.SendDescribe(&pgproto3.Describe{ObjectType: 'P'})
	out.SendExecute(&pgproto3.Execute{MaxRows: uint32(limit) + 1})
	out.SendSync(&pgproto3.Sync{})
	if err := out.Flush(); err != nil {
		s.drop()
		return nil, err
	}
	t := new(table)
	var failure error
	for {
		message, err := s.conn.ReceiveMessage(ctx)
		if err != nil {
			s.drop()
			return nil, err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			t.describe(m.Fields)
		case *pgproto3.DataRow:
			if len(t.rows) == limit {
				t.more = true
			} else if t.full = !t.add(m.Values); t.full {
				s.drop() // the only way not to read the rest
				return t, nil
			}
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.ReadyForQuery:
			return t, failure
		}
	}
}

// lookUp runs one of our own statements on the catalog.
func (s *session) lookUp(ctx context.Context, sql string, params ...string) (*table, error) {
	values := make([][]byte, len(params))
	for i, param := range params {
		values[i] = []byte(param)
	}
	return s.fetch(ctx, sql, values, maxRows)
}
