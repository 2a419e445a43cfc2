package data

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheTablesOfAFolderJoin(t *testing.T) {
	f := newFixture(t)
	f.write("Sales 2024.csv", "\ufeffUmsatz\r\n\r\nregion;amount\r\nN;1.200,50\r\nS;3,25\r\nN;0,50\r\nSumme;1.204,25\r\n")
	f.write("old/sales.tsv", "region\tamount\nN\t1\n")
	f.write("broken.csv", "a,b\n\"never closed")
	f.write("plan.xlsx", workbook(
		sheet{"Q1 goals", "Goals\n\n\tregion\tmonth\tgoal\n\tN\tJan\t1000\n\t\tFeb\t500\n\tS\tJan\t7", `<mergeCells><mergeCell ref="B4:B5"/></mergeCells>`},
		sheet{name: "Bosses", rows: "region\tboss\nN\tAna"}))
	f.wantRows(".", `SELECT region, sum(amount), (SELECT sum(goal) FROM plan."Q1 goals" g WHERE g.region = s.region), boss
		FROM sales_2024 s LEFT JOIN bosses USING (region) GROUP BY 1`, "N\t1201.0\t1500\tAna", "S\t3.25\t7\t\\N")
	f.wantRows(".", `SELECT count(*) FROM "Sales 2024.csv" JOIN "old/sales" USING (region)`, "2")
	f.wantRows("plan.xlsx", "SELECT boss FROM bosses", "Ana")
	testkit.Contains(t, f.query("Sales 2024.csv", `SELECT * FROM "Sales 2024"`), "(3 rows)", "left out as totals: line 7")
	testkit.Contains(t, f.MustCall("data_describe", map[string]any{"path": "."}),
		`"Sales 2024" (3 rows): region TEXT, amount REAL`, `plan."Q1 goals" (3 rows)`, "broken.csv: the row at line 2 opens a quote", "old")
	testkit.Contains(t, f.MustCall("data_describe", map[string]any{"path": "Sales 2024.csv"}), "N\t1200.5\n", "decimal commas", "Umsatz")

	testkit.Contains(t, f.query(".", "SELECT name FROM sqlite_master"), "data_describe lists all")
	testkit.Contains(t, f.query("old/sales.tsv", "SELECT sum(amount) / count(*) FROM sales"), "drops the remainder")

	f.wantError(".", "SELECT * FROM sale", "no such table: sale", `"Sales 2024", broken, plan."Q1 goals", plan.Bosses`)
	f.wantError(".", `SELECT "amuont" FROM sales_2024`, "no such column", "has: region, amount")
	f.wantError("old/sales.tsv", "SELECT * FROM bosses", "give their folder")
	f.write("broken.jsonl", "{}")
	f.wantError(".", "SELECT * FROM broken", `"broken.csv" or "broken.jsonl"`)
}

func TestAFileWinsOverADatabasesTableOfItsName(t *testing.T) {
	f := newFixture(t)
	f.sqlite("shop.db", "CREATE TABLE a(x); CREATE TABLE b(y REFERENCES a(x)); INSERT INTO a VALUES(1); INSERT INTO b VALUES('database');")
	f.write("b.csv", "y\nfile\n")
	for _, from := range []string{"shop.a, b", "b, shop.a", "a, b"} {
		f.wantRows(".", "SELECT y FROM "+from, "file")
	}
	f.wantRows(".", "SELECT y FROM shop.b", "database")
	testkit.Contains(t, f.MustCall("data_describe", map[string]any{"path": "shop.db"}), "b (1 row): y REFERENCES a(x)\ndatabase")
}

func TestNothingIsWrittenAndNoOtherFileIsOpened(t *testing.T) {
	f := newFixture(t)
	f.sqlite("a.db", "CREATE TABLE t(x); INSERT INTO t VALUES(1);")
	path := filepath.Join(f.dir, "a.db")
	before := testkit.ReadFile(t, path)
	for _, sql := range []string{
		"DELETE FROM t", "WITH c AS (SELECT 1) INSERT INTO t SELECT * FROM c", "ATTACH 'b.db' AS b", "VACUUM INTO 'b.db'", "CREATE TEMP TABLE u(x)",
		"PRAGMA journal_mode = WAL", "PRAGMA user_version = 5", "PRAGMA writable_schema = ON", "EXPLAIN ATTACH 'b.db' AS b",
	} {
		f.wantError("a.db", sql, "only reads")
	}
	f.wantError("a.db", "SELECT 1; DELETE FROM t", "one statement")
	f.wantError("a.db", "SELECT load_extension('x')", "no such function")
	f.wantRows("a.db", "PRAGMA user_version", "0")
	f.wantRows("a.db", "/* ; */ SELECT x, ';' FROM t; -- done", "1\t;")
	if entries, _ := os.ReadDir(f.dir); len(entries) != 1 || testkit.ReadFile(t, path) != before {
		t.Errorf("the folder has changed: %v", entries)
	}
	outside := testkit.WriteFile(t, filepath.Join(t.TempDir(), "secret.csv"), "a\n1\n")
	f.wantError(outside, "SELECT * FROM secret", "may not read")
}

func TestTextFromAFileStaysAName(t *testing.T) {
	f := newFixture(t)
	const name = `x'); DROP TABLE t; --`
	quoted := `"` + name + `"`
	f.write(name+".csv", `"a"" TEXT); SELECT 1; --",b HIDDEN`+"\n1,2\n")
	f.write("book.xlsx", workbook(sheet{name: `s"; ATTACH 'x' AS y; --`, rows: "mcprun_part0\n5"}))
	testkit.Contains(t, f.query(".", "SELECT * FROM "+quoted), "a\" TEXT); SELECT 1; --\tb HIDDEN\n1\t2\n")
	f.wantRows(".", `SELECT sum(mcprun_part0) FROM book."s""; ATTACH 'x' AS y; --"`, "5")
	testkit.Contains(t, f.MustCall("data_describe", map[string]any{"path": "book.xlsx"}), `"s""; ATTACH 'x' AS y; --" (1 row)`, "\n5")
}

func TestAResultSaysWhenItIsCut(t *testing.T) {
	f := newFixture(t)
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	testkit.Contains(t, f.MustCall("data_query", map[string]any{"path": ".", "sql": endless + "SELECT i FROM n", "timeout": 500}), "\n100\n(cut after 100 rows: there are more")
	testkit.Contains(t, f.query(".", endless+"SELECT hex(zeroblob(1900)) FROM n"), "at 4 MiB: there are more")
	testkit.Contains(t, f.query(".", "SELECT hex(zeroblob(5000)), zeroblob(99)"), "… (10000 characters)", "…' (99 bytes)", "2 long values cut")
	f.wantRows(".", `SELECT NULL, '\N', 'a' || char(9, 10, 27), x'00ff', 0.1 + 0.2, 1e20, 9007199254740993`, `\N	\\N	a\t\n\x1b	x'00ff'	0.3	1.0e+20	9007199254740993`)
}

func TestBadInputIsAClearErrorAndTheNextQueryRuns(t *testing.T) {
	f := newFixture(t)
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	f.MustFail("data_query", map[string]any{"path": ".", "sql": endless + "SELECT count(*) FROM n", "timeout": 0.2}, "stopped after 200ms", "recursion")
	f.wantError(".", "SELECT zeroblob(1e9)", "32 MiB")
	f.wantError(".", "WITH t(b) AS (SELECT zeroblob(3e7)) SELECT length(max(b || 1, b || 2, b || 3, b || 4)) FROM t", "96 MiB")
	f.write("big.csv", "n\n9223372036854775807\n1\n")
	f.wantError(".", "SELECT sum(n) FROM big", "integer overflow")
	f.write("unclear.csv", "a;n\nx;1.234\n")
	f.wantError(".", "SELECT sum(n) FROM unclear", `line 2 ("1.234")`, "decimal")
	f.wantRows(".", "SELECT a FROM unclear", "x")
	testkit.Contains(t, f.MustCall("data_query", map[string]any{"path": ".", "sql": "SELECT sum(n) FROM unclear", "decimal": ","}), "\n1234\n")

	book := workbook(sheet{name: "s", rows: "a\n1"})
	for name, c := range map[string]struct{ text, want string }{
		"empty.csv": {"", "it is empty"},
		"noise.db":  {strings.Repeat("\x93\x07", 500), "not a SQLite database"},
		"noise.csv": {strings.Repeat("\x00\x07", 500), "it is not text"},
		"half.xlsx": {book[:len(book)/2], "damaged"},
		"bomb.xlsx": {workbook(sheet{"s", "a\n1", strings.Repeat(" ", 48<<20)}), "bomb"},
		"line.csv":  {"a\n" + strings.Repeat("x", 5<<20), "longer than 4 MiB"},
	} {
		f.write(name, c.text)
		f.MustFail("data_describe", map[string]any{"path": name}, name, c.want)
	}
	f.wantRows(".", "SELECT count(*) FROM big", "2")

	f.sqlite("whole.db", accounts)
	whole := testkit.ReadFile(t, filepath.Join(f.dir, "whole.db"))
	f.write("cut.db", whole[:len(whole)/2])
	f.write("holed.db", whole[:8192]+strings.Repeat("\xff", 8192)+whole[16384:])
	f.wantError("cut.db", "SELECT sum(balance) FROM a", "damaged")
	f.wantError("holed.db", "SELECT sum(balance) FROM a", "damaged")
}

func TestALargeFileIsSortedAndJoinedOnDiskAndALateValueCounts(t *testing.T) {
	const rows = 12_000
	f := newFixture(t)
	var text strings.Builder
	text.WriteString("id,amount,pad\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,1,p%05d%s\n", i, i*7919%rows, strings.Repeat("x", 1500))
	}
	f.write("t.csv", text.String()+"-1,0.5,last\n")
	f.wantRows("t.csv", "SELECT sum(amount), count(*) FROM t", "12000.5\t12001")
	f.wantRows("t.csv", "SELECT count(*), substr(max(pad), 1, 6) FROM (SELECT pad, row_number() OVER (ORDER BY pad) AS n FROM t) WHERE n <= 3", "3\tp00001")
	f.wantRows("t.csv", "SELECT count(*) FROM t a JOIN t b USING (pad) WHERE a.rowid = b.rowid", "12001")
	if left, _ := filepath.Glob(filepath.Join(strings.TrimSpace(f.home.MustRun("storage", "data").Stdout), "*")); len(left) > 0 {
		t.Errorf("temporary files were left: %v", left)
	}
}

func TestDocs(t *testing.T) {
	testkit.Contains(t, testkit.RunDoc(t, testkit.NewHome(t), "docs/data.md"), "Ana\t1300.0\nBo\t15.25\n(2 rows)\nNote: sales: left out as totals: line 7")
}
