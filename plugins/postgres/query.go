package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

func query(ctx context.Context, args queryArgs) (string, error) {
	return runVetted(ctx, "", args.SQL, args.Params, cmp.Or(args.MaxRows, defaultRows), func(s *session, t *table) (string, error) {
		summary := fmt.Sprintf("%d rows.", len(t.rows))
		switch {
		case t.full:
			return t.String() + fmt.Sprintf("\n\nThe first %d rows: the next would pass %d MiB. Select fewer or shorter columns.", len(t.rows), maxTableBytes>>20), nil
		case t.more:
			summary = fmt.Sprintf("The first %d rows, which is the limit; there are more. Narrow the query, or raise max_rows.", len(t.rows))
		case len(t.rows) == 1:
			summary = "1 row."
		}
		oids, _ := json.Marshal(append([]uint32{}, t.types...))
		types, err := s.lookUp(ctx, `SELECT pg_catalog.format_type(t.oid::oid, NULL)
			FROM pg_catalog.json_array_elements_text($1) WITH ORDINALITY t(oid, n) ORDER BY n`, string(oids))
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s\n\n%s Types: %s.", t, summary, strings.Join(types.firstColumn(), ", ")), nil
	})
}

func explainQuery(ctx context.Context, args queryArgs) (string, error) {
	prefix := fmt.Sprintf("EXPLAIN (ANALYZE %t) ", args.Analyze)
	if tokens, _ := lex(args.SQL); len(tokens) > 0 && tokens[0].is("explain") {
		return "", advised{"The statement starts with EXPLAIN, which this tool adds.", "leave it out, or use query to give it options."}
	}
	return runVetted(ctx, prefix, args.SQL, args.Params, maxRows, func(_ *session, t *table) (string, error) {
		return strings.Join(t.firstColumn(), "\n"), nil
	})
}

// runVetted is the one way that the model's SQL reaches the server. prefix is ours, in ASCII.
func runVetted(ctx context.Context, prefix, sql string, params []json.RawMessage, limit int, show func(*session, *table) (string, error)) (string, error) {
	if len(params) > math.MaxUint16 {
		return "", advised{fmt.Sprintf("PostgreSQL takes at most %d params.", math.MaxUint16), "pass a list as one value, such as {1,2} for = ANY($1)."}
	}
	sql = prefix + strings.TrimPrefix(sql, "\ufeff")
	functions, err := vetStatement(sql)
	if err != nil {
		return "", err
	}
	return read(ctx, func(s *session) (string, error) {
		if err := s.vetFunctions(ctx, functions); err != nil {
			return "", err
		}
		t, err := s.fetch(ctx, sql, paramValues(params), limit)
		if server, ok := errors.AsType[*pgconn.PgError](err); ok {
			server.Position -= int32(len(prefix))
		}
		if err != nil {
			return "", err
		}
		return show(s, t)
	})
}

// paramValues gives each value as text, for the server to read as the type that
// its place needs. A number keeps its digits, and an array or object is JSON.
func paramValues(params []json.RawMessage) [][]byte {
	values := make([][]byte, len(params))
	for i, param := range params {
		var text *string
		if json.Unmarshal(param, &text) != nil {
			values[i] = param
		} else if text != nil {
			values[i] = append([]byte{}, *text...)
		}
	}
	return values
}
