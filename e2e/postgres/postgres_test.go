//go:build unix

package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

type args = map[string]any

const schema = `
CREATE TYPE mood AS ENUM ('ok', 'late');
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL DEFAULT 'anon');
COMMENT ON TABLE customers IS 'People who buy.';
CREATE TABLE "Order Items" (id serial, customer int REFERENCES customers, state mood);
CREATE INDEX by_customer ON "Order Items" (customer);
INSERT INTO customers VALUES (1, 'Ana'), (2, 'Bo');
CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT $1 * 2';
CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM customers';
CREATE FUNCTION spill(path text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
	BEGIN EXECUTE format('COPY customers TO %L', path); END $$;
CREATE FUNCTION system(path text) RETURNS void LANGUAGE sql SECURITY DEFINER AS 'SELECT spill(path)';
CREATE FUNCTION linger() RETURNS text LANGUAGE sql AS $$
	SELECT pg_advisory_lock(1); SELECT set_config('work_mem', '77MB', false) $$;
CREATE EXTENSION dblink;
SELECT lo_from_bytea(99, 'large');`

// The role is made by the statements that the docs give.
func TestPostgres(t *testing.T) {
	s := startServer(t)
	s.SQL("postgres", "CREATE DATABASE shop")
	s.SQL("shop", schema)
	page := testkit.ReadFile(t, "../../docs/bundled.md")
	s.SQL("shop", regexp.MustCompile("(?s)```sql\n(.*?)```").FindStringSubmatch(page)[1])
	s.SQL("shop", "ALTER ROLE reader SET DateStyle = 'SQL, DMY'; ALTER ROLE reader SET standard_conforming_strings = off")
	for name, test := range map[string]func(*testing.T, *server){
		"the catalog is described":            testCatalog,
		"values are exact":                    testValues,
		"nothing can be written":              testNothingIsWritten,
		"no setting outlives its query":       testSettings,
		"a million rows take bounded memory":  testLimits,
		"a failure says what to do, and ends": testFailures,
		"two projects have two databases":     testJobB,
		"the docs work":                       testDocs,
	} {
		t.Run(name, func(t *testing.T) { test(t, &server{s.For(t)}) })
	}
}

const reader = "reader:change-me"

func query(sql string, params ...any) args {
	return args{"sql": sql, "params": append([]any{}, params...)}
}

func testCatalog(t *testing.T, s *server) {
	home, client := connect(t, s.url(reader, "shop"))
	tables := client.MustCall("postgres_list_tables", nil)
	testkit.Contains(t, tables, "public.customers\ttable\t\tPeople who buy.", `public."Order Items"`)
	if strings.Contains(tables, "pg_class") || strings.Contains(tables, "superuser") {
		t.Error(tables)
	}
	testkit.Contains(t, client.MustCall("postgres_describe_table", args{"table": "Customers"}),
		"name\ttext\tnot null\t'anon'::text", "PRIMARY KEY (id)", `"Order Items"`+"\tFOREIGN KEY")
	for _, spelling := range []string{"Order Items", `public."Order Items"`, `"public"."Order Items"`} {
		testkit.Contains(t, client.MustCall("postgres_describe_table", args{"table": spelling}), "mood ('ok', 'late')", "CREATE INDEX by_customer")
	}
	for _, spelling := range []string{`"customers"`, `public."customers"`, `"public".customers`} {
		testkit.Contains(t, client.MustCall("postgres_describe_table", args{"table": spelling}), "table public.customers")
	}
	for _, spelling := range []string{"public", `"public"`, "PUBLIC"} {
		testkit.Contains(t, client.MustCall("postgres_list_tables", args{"schema": spelling}), "public.customers")
	}
	client.MustFail("postgres_describe_table", args{"table": "x'; DROP TABLE customers"}, "no table", "list_tables")
	testkit.Contains(t, client.MustCall("postgres_explain_query", args{"sql": "SELECT * FROM customers WHERE id = $1", "params": []int{1}, "analyze": true}), "Scan", "actual")

	resources, err := client.ListResources(t.Context(), nil)
	if err != nil || len(resources.Resources) != 2 {
		t.Fatalf("%+v, %v", resources, err)
	}
	read, err := client.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: resources.Resources[0].URI})
	check(t, err)
	testkit.Contains(t, read.Contents[0].Text, "by_customer")
	if denied := home.MustRun("log", "--denied").Stdout; denied != "" {
		t.Errorf("it asked for something that it may not have:\n%s", denied)
	}
	if shown := home.MustRun("inspect", "postgres").Output() + testkit.ReadFile(t, filepath.Join(home.Dir, "plugins", "postgres.json")); strings.Contains(shown, "change-me") {
		t.Errorf("the password is among the settings: %s", shown)
	}
}

func testValues(t *testing.T, s *server) {
	_, client := connect(t, s.url(reader, "shop"))
	for expression, want := range map[string]string{
		`NULL, 'NULL', '', '\N', ';'`:                            `\N	NULL		\\N	;`,
		`E'a\tb\nc', '字🙂'`:                                       `a\tb\nc	字🙂`,
		`12345678901234567890.10, 9007199254740993, 0.1::float8`: "12345678901234567890.10\t9007199254740993\t0.1",
		`timestamptz '2026-03-04 05:06:07.000008+02', date '2026-03-04', interval '1 day 2 hours'`: "2026-03-04 03:06:07.000008+00\t2026-03-04\t1 day 02:00:00",
		`'{"a": [1, null]}'::jsonb, ARRAY['NULL', NULL, 'a,b'], '\x00ff'::bytea`:                   `{"a": [1, null]}	{"NULL",NULL,"a,b"}	\\x00ff`,
	} {
		if got := strings.Split(client.MustCall("postgres_query", query("SELECT "+expression)), "\n")[1]; got != want {
			t.Errorf("%s: %q, want %q", expression, got, want)
		}
	}
	got := client.MustCall("postgres_query", query("SELECT $1::int8 n, $2::text a, $3::text b, $4::text c, $5::bool d", int64(9007199254740993), "'; --", "", nil, true))
	if want := "n\ta\tb\tc\td\n9007199254740993\t'; --\t\t\\N\tt\n\n1 row. Types: bigint, text, text, text, boolean."; got != want {
		t.Errorf("got %q", got)
	}
}

func testNothingIsWritten(t *testing.T, s *server) {
	file := s.Path("spilled")
	state := func() string {
		return s.SQL("shop", `SELECT (SELECT string_agg(name, ',') FROM customers), (SELECT count(*) FROM pg_class),
			(SELECT last_value || is_called::text FROM "Order Items_id_seq"), (SELECT count(*) FROM pg_replication_slots),
			(SELECT count(*) FROM pg_largeobject_metadata), pg_read_file('postgresql.auto.conf')`)
	}
	before := state()
	for _, role := range []string{"postgres:" + adminPassword, reader} {
		_, client := connect(t, s.url(role, "shop"))
		for _, sql := range []string{
			"DELETE FROM customers",
			"COMMIT; DELETE FROM customers",
			`SELECT '\'; DELETE FROM customers; --'`,
			"WITH gone AS (DELETE FROM customers RETURNING *) SELECT * FROM gone",
			"EXPLAIN ANALYZE WITH gone AS (UPDATE customers SET name = '' RETURNING *) SELECT * FROM gone",
			"EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1",
			"SELECT 1 INTO made",
			"SELECT * FROM customers FOR UPDATE",
			"SELECT wipe()",
			`SELECT nextval('"Order Items_id_seq"')`,
			"SET TRANSACTION READ WRITE",
			"SELECT set_config('transaction_read_only', 'off', true), wipe()",
			"ALTER SYSTEM SET work_mem = '77MB'",
			"COPY customers TO 'FILE'",
			"COPY customers TO PROGRAM 'cat > FILE'",
			"DO $$ BEGIN COPY customers TO 'FILE'; END $$",
			"SELECT spill('FILE')",
			"SELECT system('FILE')",
			"SELECT ('FILE'::text).spill",
			`SELECT pg_catalog."lo_export" /**/ (99, 'FILE')`,
			"SELECT lo_create(0)",
			"SELECT query_to_xml('SELECT lo_' || 'export(99, ''FILE'')', true, true, '')",
			"SELECT pg_create_physical_replication_slot('slot')",
			fmt.Sprintf("SELECT dblink_exec('host=%s port=%s dbname=shop user=postgres', 'TRUNCATE customers CASCADE')", s.Dir, s.Port),
		} {
			sql = strings.ReplaceAll(sql, "FILE", file)
			client.MustFail("postgres_query", query(sql), "Next:")
			client.MustFail("postgres_explain_query", args{"sql": sql, "analyze": true}, "Next:")
		}
		text := client.MustCall("postgres_query", query("SELECT count(*), upper(';'), random() < 2 FROM customers;"))
		if testkit.Contains(t, text, "2\t;\tt"); strings.Contains(text, "superuser") != (role != reader) {
			t.Errorf("as %s: %s", role, text)
		}
	}
	if _, err := os.Stat(file); err == nil || state() != before {
		t.Errorf("the server changed: %v, %s, then %s", err, before, state())
	}
	s.SQL("shop", fmt.Sprintf("SELECT spill('%s')", file))
	testkit.Contains(t, testkit.ReadFile(t, file), "Ana")
}

func testSettings(t *testing.T, s *server) {
	_, client := connect(t, s.url(reader, "shop"))
	testkit.Contains(t, client.MustCall("postgres_query", query("SELECT linger(), twice(2)")), "77MB\t4")
	testkit.Contains(t, client.MustCall("postgres_query", query("SHOW work_mem")), "\n4MB\n")
	testkit.Contains(t, client.MustCall("postgres_query", query("SHOW statement_timeout")), "\n20s\n")
	if held := s.SQL("shop", "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"); held != "0" {
		t.Errorf("%s locks are still held", held)
	}
}

func testLimits(t *testing.T, s *server) {
	home, _ := connect(t, s.url(reader, "shop"))
	home.MustRun("limit", "postgres", "--memory", "64MiB")
	client := home.Connect(testkit.ClientOptions{}, "--max-output", "0")
	// The rows after the 102nd would fail if they were computed, and take a gigabyte.
	text := client.MustCall("postgres_query", query("SELECT n, 1 / (103 - n), repeat('x', 1000) FROM generate_series(1, 1000000) n"))
	if testkit.Contains(t, text, "The first 100 rows", "max_rows"); strings.Count(text, "\n") != 102 {
		t.Errorf("%d lines, ending in %q", strings.Count(text, "\n"), text[len(text)-500:])
	}
	testkit.Contains(t, client.MustCall("postgres_query", args{"sql": "SELECT repeat('x', 100000) FROM generate_series(1, 1000000)", "max_rows": 10000}), "would pass 4 MiB")
	client.MustFail("postgres_query", query("SELECT repeat('x', 100000000)"), "larger than 16 MiB")
	testkit.Contains(t, client.MustCall("postgres_query", query("SELECT count(*) FROM generate_series(1, 1000000)")), "1000000")
}

func testFailures(t *testing.T, s *server) {
	unset := testkit.NewHome(t)
	unset.MustRun("install", "postgres", "--yes")
	unset.MustFail([]string{"call", "postgres_list_tables"}, "No database is set.\nNext: have the user paste its URL")

	home, client := connect(t, s.url("reader:wrong-one", "shop"))
	works := func() bool { return !client.Call("postgres_query", query("SELECT 1")).IsError }
	client.MustFail("postgres_query", query("SELECT 1"), "password authentication failed", "mcprun secret set postgres password")
	home.RunInput("change-me\n", "secret", "set", "postgres", "password")
	testkit.Eventually(t, "the new password is used", works)

	client.MustFail("postgres_query", query("SELECT title FROM customers"), "42703", "describe_table")
	client.MustFail("postgres_query", query("SELECT $1::int"), "one value in params")
	client.MustFail("postgres_query", query("SELECT 1", make([]any, 1<<16)...), "at most 65535 params")
	client.MustFail("postgres_explain_query", query("\ufeffSELECT title FROM customers"), "(at character 8)")
	client.MustFail("postgres_explain_query", query("explain SELECT 1"), "which this tool adds")
	const drop = "SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity WHERE application_name = 'mcprun'"
	s.SQL("shop", drop)
	client.MustCall("postgres_query", query("SELECT 1"))

	dropped := make(chan *mcp.CallToolResult)
	go func() {
		result, _ := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "postgres_query", Arguments: query("SELECT pg_sleep(15)")})
		dropped <- result
	}()
	testkit.Eventually(t, "the query is ended", func() bool { return s.SQL("shop", drop+" AND wait_event = 'PgSleep'") == "1" })
	testkit.Contains(t, testkit.Text(<-dropped), "was lost", "reconnects")
	client.MustCall("postgres_query", query("SELECT 1"))

	call := []string{"call", "postgres_query", "sql=SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"}
	home.MustRun("config", "postgres", "sslmode=disable")
	home.MustFail(call, "no encryption")
	home.MustRun("config", "postgres", "sslmode=verify-full")
	home.MustFail(call, "certificate", "ca_file")
	home.Configure(fmt.Sprintf("http.ca_file = %q", s.Path("server.crt")))
	testkit.Contains(t, home.MustRun(call...).Stdout, "ssl\nt\n")
}

func testJobB(t *testing.T, s *server) {
	home := testkit.NewHome(t)
	home.MustRun("install", "github", "--yes")
	clients := map[string]*testkit.Session{}
	for _, name := range []string{"blog", "billing"} {
		s.SQL("postgres", "CREATE DATABASE "+name)
		s.SQL(name, fmt.Sprintf("CREATE ROLE %s_dev LOGIN PASSWORD 'pw-of-%[1]s'", name))
		home.Work = filepath.Join(home.User, name)
		check(t, os.MkdirAll(home.Work, 0o777))
		home.MustRun("install", "postgres", "--project", "--yes", "--config", "url="+s.url(name+"_dev:pw-of-"+name, name))
		if file := testkit.ReadFile(t, filepath.Join(home.Work, ".mcprun.toml")); strings.Contains(file, "pw-of") {
			t.Errorf("the project's file holds the password:\n%s", file)
		}
		clients[name] = home.Connect(testkit.ClientOptions{})
	}
	for name, client := range clients {
		testkit.Contains(t, client.MustCall("postgres_query", query("SELECT current_database(), current_user")), name+"\t"+name+"_dev")
		testkit.Contains(t, strings.Join(client.ToolNames(), " "), "github_get_issue")
	}
}

func testDocs(t *testing.T, s *server) {
	home := testkit.NewHome(t)
	testkit.Contains(t, testkit.RunDoc(t, home, "docs/bundled.md#postgres", "localhost:5432", "127.0.0.1:"+s.Port), "Ana")
}
