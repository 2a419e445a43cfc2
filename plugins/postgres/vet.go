package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A read-only transaction protects tables, but lets COPY and DO write the
// server's files, and lets functions do that and more. So a statement must also
// be of a kind that reads, and call no function that may have such an effect.

// vetStatement checks a statement's kind, and returns the names in it that may
// be calls: f(x), and x.f, which PostgreSQL reads as the same.
func vetStatement(sql string) (functions []string, err error) {
	tokens, err := lex(sql)
	if err != nil {
		return nil, advised{fmt.Sprintf("The statement cannot be read: %v.", err), "correct it and call again."}
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	for i, t := range tokens {
		switch {
		case t.is(";"):
			return nil, advised{"There is more than one statement.", "send one at a time."}
		case t.is("into"):
			return nil, advised{"INTO writes, and the connection is read-only.", onlyReads}
		case t.name && (i+1 < len(tokens) && tokens[i+1].is("(") || i > 0 && tokens[i-1].is(".")):
			functions = append(functions, t.text)
		}
	}
	if kind := kindOf(tokens); !slices.Contains([]string{"select", "with", "values", "table", "show"}, kind) {
		return nil, advised{fmt.Sprintf("%.40q does not start a read-only statement: SELECT, WITH, VALUES, TABLE or SHOW.", strings.ToUpper(kind)), onlyReads}
	}
	return functions, nil
}

// kindOf returns a statement's first word, or that of the one that it explains.
func kindOf(tokens []token) string {
	if len(tokens) > 1 && tokens[0].is("explain") {
		tokens = tokens[1:]
		if end := slices.IndexFunc(tokens, func(t token) bool { return t.is(")") }); tokens[0].is("(") && end > 0 {
			tokens = tokens[end+1:]
		}
		for len(tokens) > 0 && (tokens[0].is("analyze") || tokens[0].is("analyse") || tokens[0].is("verbose")) {
			tokens = tokens[1:]
		}
	}
	for _, t := range tokens {
		if !t.is("(") {
			return t.text
		}
	}
	return ""
}

// harmless lists the functions that PostgreSQL and its own extensions mark
// volatile only because their result changes.
const harmless = `random random_normal gen_random_uuid gen_random_bytes uuidv4 uuidv7 uuid_generate_v4 clock_timestamp timeofday
	pg_sleep pg_sleep_for pg_sleep_until system bernoulli current_query pg_is_in_recovery pg_blocking_pids pg_lock_status
	pg_relation_size pg_table_size pg_indexes_size pg_total_relation_size pg_database_size pg_tablespace_size
	pg_partition_tree pg_partition_ancestors pg_sequence_last_value pg_stat_statements
	pg_current_wal_lsn pg_last_wal_receive_lsn pg_last_wal_replay_lsn pg_last_xact_replay_timestamp`

// unsafeFunctions finds volatile functions, as PostgreSQL calls those that may
// have effects. One written in SQL or PL/pgSQL passes if it runs as a role that
// cannot reach the server's files, since the transaction then confines it. $2 is
// the harmless names, which do not excuse someone's own function of the same name.
const unsafeFunctions = `SELECT p.proname FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang
WHERE p.proname IN (SELECT pg_catalog.json_array_elements_text($1)::name) AND p.provolatile = 'v'
AND NOT (p.proname::text = ANY(pg_catalog.string_to_array($2, ' ')) AND (p.pronamespace = 'pg_catalog'::regnamespace OR EXISTS (
	SELECT FROM pg_catalog.pg_depend d WHERE (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e'))))
AND (l.lanname NOT IN ('sql', 'plpgsql') OR p.pronamespace = 'pg_catalog'::regnamespace OR EXISTS (
	SELECT FROM pg_catalog.pg_roles r WHERE r.rolname IN ('pg_write_server_files', 'pg_execute_server_program')
	AND (pg_catalog.pg_has_role(r.oid, 'MEMBER') OR p.prosecdef AND pg_catalog.pg_has_role(p.proowner, r.oid, 'MEMBER'))))
LIMIT 1`

func (s *session) vetFunctions(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	list, _ := json.Marshal(names)
	found, err := s.lookUp(ctx, unsafeFunctions, string(list), strings.Join(strings.Fields(harmless), " "))
	if err != nil || len(found.rows) == 0 {
		return err
	}
	return advised{
		fmt.Sprintf("The function %s is VOLATILE, so it may have effects that a read-only transaction cannot stop.", found.firstColumn()[0]),
		"do without it. If it only reads, its owner can mark it STABLE.",
	}
}
