package data

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the tables and queries that are compared with sqlite3")
	queries = flag.Int("queries", 120, "how many queries are compared")
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) maybe(value any) any {
	if g.IntN(8) == 0 {
		return nil
	}
	return value
}

type relation struct {
	name    string
	columns []string
	types   string
	rows    [][]any
}

func (g generator) relations() []relation {
	orders := relation{"orders", []string{"id", "who", "city", "day", "qty", "price"}, "id INTEGER, who INTEGER, city TEXT, day TEXT, qty INTEGER, price REAL", nil}
	people := relation{"people", []string{"who", "name", "town", "score"}, "who INTEGER, name TEXT, town TEXT, score REAL", nil}
	city := func() any { return g.maybe(g.pick("Oslo", "oslo", "São Paulo", "St. John's", `a, "b"`, "東京")) }
	for id := range 80 {
		day := fmt.Sprintf("202%d-%02d-%02d", 3+g.IntN(2), 1+g.IntN(12), 1+g.IntN(28))
		orders.rows = append(orders.rows, []any{id + 1, g.maybe(g.IntN(12)), city(), g.maybe(day), g.maybe(g.IntN(9) - 2), g.maybe(float64(g.IntN(4000)-500) / 4)})
	}
	for i := range 12 {
		people.rows = append(people.rows, []any{3 + g.IntN(12), fmt.Sprint("name ", 'a'+i), city(), g.maybe(float64(g.IntN(20))/2 + 0.25)})
	}
	return []relation{orders, people}
}

// save writes a relation as CSV, JSON Lines and a workbook, and returns the SQL that makes it.
func (r relation) save(f *fixture) string {
	sql := fmt.Sprintf("CREATE TABLE %s(%s);\n", r.name, r.types)
	records, lines, tabbed := [][]string{r.columns}, "", strings.Join(r.columns, "\t")
	for _, row := range r.rows {
		var texts, literals, members []string
		for i, value := range row {
			text, literal := "", "NULL"
			if value != nil {
				text = fmt.Sprint(value)
				literal = "'" + strings.ReplaceAll(text, "'", "''") + "'"
			}
			encoded, _ := json.Marshal(value)
			texts, literals, members = append(texts, text), append(literals, literal), append(members, fmt.Sprintf("%q:%s", r.columns[i], encoded))
		}
		sql += fmt.Sprintf("INSERT INTO %s VALUES(%s);\n", r.name, strings.Join(literals, ","))
		records, lines, tabbed = append(records, texts), lines+"{"+strings.Join(members, ",")+"}\n", tabbed+"\n"+strings.Join(texts, "\t")
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(records) // a builder cannot fail
	f.write("csv/"+r.name+".csv", text.String())
	f.write("jsonl/"+r.name+".jsonl", lines)
	f.write("xlsx/"+r.name+".xlsx", workbook(sheet{name: "Sheet1", rows: tabbed}))
	return sql
}

func (g generator) number() string {
	return g.pick("qty", "price", "o.price", "qty * price", "qty / 2", "price / qty", "-qty + 1", "CAST(price AS INTEGER)", "cast(qty as real)", "1",
		"abs(qty)", "qty % 3", "coalesce(price, 0)", "city = 'Oslo'", "CASE WHEN qty > 2 THEN price END", "length(city)", "day")
}

func (g generator) condition() string {
	one := func() string {
		return g.pick("qty > 2", "price <= 100.25", "qty BETWEEN 0 AND 4", "qty NOT BETWEEN 1 AND 2", "qty <> 3", "qty = '3'", "price > '50'", "qty * price > 300", "qty IN (1, 2)",
			"city = 'Oslo'", "city = 'OSLO' COLLATE NOCASE", "city > 5", "city IS NULL", "city <> 'oslo'", "city LIKE 's%'", "day >= '2024-01-01'", "qty IS 2", "NOT qty < 3", "id < 0",
			"o.who IN (SELECT who FROM people)", "price > (SELECT avg(price) FROM orders)", "EXISTS (SELECT 1 FROM people q WHERE q.town = o.city)")
	}
	return g.pick("", "WHERE "+one(), "WHERE "+one()+" AND "+one(), "WHERE "+one()+" OR "+one()+" AND "+one())
}

func (g generator) query() string {
	aggregate := func() string {
		return g.pick("count(*)", "count(city)", "count(DISTINCT qty)", g.pick("sum", "avg", "total", "min", "max", "count")+"("+g.number()+")", "sum("+g.number()+")")
	}
	joined := g.pick("orders o JOIN people p USING (who)", "orders AS o LEFT JOIN people p ON p.who = o.who", "people p LEFT JOIN orders o ON o.who = p.who AND qty > 0",
		"people p FULL JOIN orders o ON town = city", "people p JOIN orders o ON town = city COLLATE NOCASE", "orders o JOIN people p ON p.who = CAST(o.who AS TEXT) OR score = price",
		"orders o JOIN people p ON p.who < qty")
	from := " FROM " + g.pick("orders o", joined) + " " + g.condition()
	key := g.pick("city", "qty", "strftime('%Y', day)", "lower(city), qty > 1", "o.who")
	grouped := "SELECT " + key + ", " + aggregate() + " AS a, " + aggregate() + from + " GROUP BY " + key
	return g.pick(
		"SELECT "+aggregate()+", "+aggregate()+from,
		grouped, grouped+" HAVING count(*) > 2",
		"WITH g AS ("+grouped+") SELECT count(*), max(a) FROM g",
		"SELECT name, "+aggregate()+", sum(score), avg(p.who) FROM "+joined+" "+g.condition()+" GROUP BY name",
		"SELECT qty, rank() OVER (ORDER BY count(*)), sum(sum(price)) OVER ()"+from+" GROUP BY qty",
		"SELECT DISTINCT "+key+from,
		"SELECT id, "+g.number()+from,
		"SELECT id, day, o.rowid"+from+" ORDER BY price DESC, id LIMIT 5 OFFSET 1",
		"SELECT max(id), city, price"+from,
		"SELECT id, sum(qty) OVER (PARTITION BY city ORDER BY id), (SELECT count(*) FROM orders x WHERE x.qty = o.qty)"+from,
		"SELECT count(*)"+from+" UNION ALL SELECT count(*) FROM orders a, orders b WHERE a.day = b.day",
	)
}

// normalized rounds the floats of some rows, whose last digits depend on the order of a sum, and sorts the rows.
func normalized(rows []string, sql string) []string {
	rounded := make([]string, len(rows))
	for r, row := range rows {
		for cell := range strings.SplitSeq(row, "\t") {
			if x, err := strconv.ParseFloat(cell, 64); err == nil && strings.Contains(cell, ".") {
				cell = fmt.Sprintf("%.6f", math.Round(x*1e6+0.123)/1e6+0)
			}
			rounded[r] += cell + "\t"
		}
	}
	if !strings.Contains(sql, "LIMIT") {
		slices.Sort(rounded)
	}
	return rounded
}

func TestGeneratedQueriesAgreeWithSqlite3(t *testing.T) {
	f, g := newFixture(t), generator{rand.New(rand.NewPCG(*seed, 22))}
	var script strings.Builder
	script.WriteString("BEGIN;\n")
	for _, r := range g.relations() {
		script.WriteString(r.save(f))
	}
	script.WriteString("COMMIT;\n")
	all := make([]string, *queries)
	for i := range all {
		all[i] = g.query()
		script.WriteString(all[i] + ";\n.print END\n")
	}
	answers := strings.Split(f.sqlite("all.db", script.String()), "END\n")
	for i, sql := range all {
		lines := strings.Split(answers[i], "\n")
		want := normalized(lines[:len(lines)-1], sql)
		for _, path := range []string{"csv", []string{"all.db", "jsonl", "xlsx"}[i%3]} {
			if got := normalized(rowsOf(f.query(path, sql)), sql); !slices.Equal(got, want) {
				t.Errorf("%s: %s\n got %q\nwant %q", path, sql, got, want)
			}
		}
	}
}

func TestDatabasesAsTheyComeAgreeWithSqlite3(t *testing.T) {
	const schema = `CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, doc TEXT, twice AS (id * 2));
		INSERT INTO t VALUES(1, 'Zoë', '{"a":[1,2]}'), (2, '東京', '{"a":[]}'), (3, 'ana', NULL);
		CREATE TABLE w(k TEXT PRIMARY KEY, v REAL) WITHOUT ROWID; INSERT INTO w VALUES('x', 1e100), ('y', 0.1), ('z', -2.5e-7);
		CREATE INDEX lengths ON t(length(name)) WHERE id > 1;
		CREATE VIEW old AS SELECT id, "text" AS kind FROM t;
		CREATE VIRTUAL TABLE notes USING fts5(body, tokenize = porter); INSERT INTO notes VALUES('the dogs were running'), ('a cat');
		CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES(1, 0, 5), (2, 6, 9);`
	f := newFixture(t)
	for name, pragmas := range map[string]string{
		"History":  "PRAGMA page_size = 512; PRAGMA auto_vacuum = FULL;",
		"le.db":    "PRAGMA encoding = 'UTF-16le'; PRAGMA page_size = 65536;",
		"be?#%.db": "PRAGMA encoding = 'UTF-16be'; PRAGMA journal_mode = WAL;",
	} {
		f.sqlite(name, pragmas+schema)
		for _, sql := range []string{
			"SELECT * FROM t WHERE name <> 'ANA' ORDER BY name", "SELECT * FROM w, old ORDER BY k, id", "SELECT id FROM boxes WHERE high > 5",
			"SELECT highlight(notes, 0, '[', ']') FROM notes WHERE notes MATCH 'run' ORDER BY rank", "PRAGMA integrity_check",
			"SELECT t.id, value, doc ->> '$.a[0]', round(sqrt(value) * ln(10), 5), lag(name) OVER (ORDER BY value) FROM t, json_each(doc, '$.a')",
		} {
			f.wantRows(name, sql, strings.Split(strings.TrimSuffix(f.sqlite(name, sql), "\n"), "\n")...)
		}
	}
	f.write("visits.csv", "name,n\n東京,7\nZoë,8\n")
	f.wantRows(".", "SELECT id, n FROM visits JOIN le.t USING (name) WHERE visits.name > 'a'", "2\t7")
}
