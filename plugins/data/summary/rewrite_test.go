package summary

import (
	"strings"
	"testing"

	"github.com/mcprun/mcprun/plugins/data/row"
)

// That a rewritten statement gives the same rows is tested against sqlite3, in e2e/data.

var tables = []Table{
	{Name: "t", Rows: 100, Columns: []Column{{Name: "k"}, {Name: "n", Numbers: true}}},
	{Name: "u", Rows: 10, Columns: []Column{{Name: "k"}, {Name: "m", Numbers: true}}},
}

var statements = map[string]int{
	"select k, sum(n) from t where n > 1 and k <> 'x' group by k":                              1,
	"select distinct k from t":                                                                 1,
	"select count(*), avg(m) from u left join t using (k)":                                     1,
	"with g as (select k, sum(n) s from t group by 1) select s, (select max(m) from u) from g": 2,
	"select k, rank() over (order by sum(n)) from t group by k":                                1,
	"select * from t":                                             0,
	"select sum(n) over () from t":                                0,
	"select max(n, 1) from t":                                     0,
	"select group_concat(k) from t":                               0,
	"select count(*) from t where random() > 0":                   0,
	"select max(rowid) from t":                                    0,
	"select (select sum(m) from t) from u":                        0,
	"select (with t as (select 1) select count(*) from t) from t": 0,
}

func TestOnlyWhatCanBeFoldedIs(t *testing.T) {
	for sql, want := range statements {
		if rewritten, plans := Rewrite(sql, tables); len(plans) != want || want == 0 && rewritten != sql {
			t.Errorf("%s has %d plans: %s", sql, len(plans), rewritten)
		}
	}
}

func TestFoldingHoldsABoundedNumberOfGroups(t *testing.T) {
	const rows = 1000
	_, plans := Rewrite("select k, sum(n) from t group by k", tables)
	read, readAtFirst, sum := 0, 0, int64(0)
	scan := func(_ []int, each func([]row.Value) error) error {
		long := []byte(strings.Repeat("k", 2*maxHeld/rows))
		for read = 1; read <= rows; read++ {
			long[0], long[1] = byte(read), byte(read>>8)
			if err := each([]row.Value{{Kind: row.Text, Text: long}, {Kind: row.Int, Int: 2}}); err != nil {
				return err
			}
		}
		return nil
	}
	err := plans[0].Fold(scan)([]int{len(plans[0].Parts)}, func(values []row.Value) error {
		if sum += values[1].Int; readAtFirst == 0 {
			readAtFirst = read
		}
		return nil
	})
	if err != nil || sum != 2*rows || readAtFirst > rows/2 {
		t.Errorf("the sum is %d, and the first group came after %d rows: %v", sum, readAtFirst, err)
	}
}

// It covers package lex too.
func FuzzRewrite(f *testing.F) {
	for sql := range statements {
		f.Add(sql + ` -- 'x' [y] "z" 1e+5`)
	}
	f.Add("select !from t where!(0")
	f.Fuzz(func(t *testing.T, sql string) {
		rewritten, plans := Rewrite(sql, tables)
		for _, plan := range plans {
			if !strings.Contains(rewritten, plan.Name) {
				t.Fatalf("%q does not read %s", rewritten, plan.Name)
			}
		}
	})
}
