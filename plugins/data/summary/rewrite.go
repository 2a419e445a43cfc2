// Package summary makes a query that groups a large table quick.
//
// SQLite, compiled by way of Go, spends many microseconds on each row that it
// sorts or joins. So rows that agree in every column that a SELECT looks at are
// first folded into one, which carries their count and partial sums. SQLite then
// runs the SELECT on those, with each aggregate rewritten to combine the parts.
// It still does the joining, grouping, ordering and formatting. A SELECT that is
// not plainly of this shape is left alone.
package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/row"
)

const (
	// Weigh is a function that the rewritten query needs: what sum() makes of n copies of a value.
	Weigh = "mcprun_weigh"
	// maxParts keeps a group small.
	maxParts = 48
)

// A Table is one that a statement names, in the schema "" if it names none.
type Table struct {
	Schema, Name string
	Columns      []Column
	Rows         int
}

// A Column is one of a Table's.
type Column struct {
	Name string
	// Numbers says that every value is a number or NULL.
	Numbers bool
}

// A Plan says how to fold a table's rows for one SELECT.
type Plan struct {
	// Table is an index into the tables. The statement reads its folded rows as Name, in the schema temp.
	Table int
	Name  string
	// Parts names the columns that a folded row has before those of the table.
	Parts []string

	alias   string
	columns []Column
	parts   []part
	filters []filter
	// inputs are the columns that parts and filters read.
	inputs []int
}

// A rewriter works on one SELECT.
type rewriter struct {
	Plan
	sql    string
	tokens lex.Tokens
	edits  []edit
	// weight is SQL for how many rows a row stands for.
	weight string
	// outer says that a join may put NULLs in place of the table's row.
	outer          bool
	nested, groups bool
}

// An edit replaces the text from one token to another, inclusive.
type edit struct {
	from, to lex.Token
	text     string
}

// Rewrite returns a statement with the same result as a valid one, and the plans that it needs.
func Rewrite(sql string, tables []Table) (rewritten string, plans []*Plan) {
	const mostPlans = 16
	var edits []edit
	tokens := lex.Split(sql)
	if !isBalanced(tokens) {
		return sql, nil
	}
	for i, t := range tokens {
		if isDefined(tokens, i, tables) {
			return sql, nil
		}
		if !t.Is("select") || len(plans) == mostPlans {
			continue
		}
		r := &rewriter{Plan: Plan{Name: fmt.Sprint("mcprun summary ", len(plans))}, sql: sql, tokens: selectAt(tokens, i), nested: i > 0}
		r.weight = r.add(part{op: opCount, of: &expr{op: constant, value: row.Value{Kind: row.Int}}})
		if r.isSimple() && r.from(tables) && r.calls() && r.isGrouped() && len(r.parts) <= maxParts {
			edits, plans = append(edits, r.edits...), append(plans, &r.Plan)
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.from.Start - b.from.Start })
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		if e.from.Start < copied {
			return sql, nil // one aggregate inside another
		}
		out.WriteString(sql[copied:e.from.Start] + " " + e.text + " ")
		copied = e.to.End
	}
	return out.String() + sql[copied:], plans
}

func isBalanced(tokens lex.Tokens) bool {
	depth := 0
	for _, t := range tokens {
		if t.Is("(") {
			depth++
		} else if t.Is(")") {
			depth--
		}
		if depth < 0 {
			return false
		}
	}
	return depth == 0
}

// isDefined reports whether a WITH may give a table's name another meaning at i.
func isDefined(t lex.Tokens, i int, tables []Table) bool {
	return t.At(i-1).Is("with recursive ,") && (t.At(i+1).Is("(") || t.At(i+1).Is("as") && t.At(i+2).Is("( not materialized")) &&
		slices.ContainsFunc(tables, func(table Table) bool { return lex.Fold(table.Name) == lex.Fold(t[i].Text) })
}

// selectAt returns the SELECT that starts at a token. If it is the last of a compound, that includes their ORDER BY.
func selectAt(t lex.Tokens, start int) lex.Tokens {
	end := start
	for ; end < len(t) && !t[end].Is(") ; union except intersect"); end++ {
		if t[end].Is("(") {
			end = t.Closing(end)
		}
	}
	return t[start:min(end, len(t))]
}

// isSimple reports whether the SELECT holds no other, and a row has no identity in it.
func (r *rewriter) isSimple() bool {
	froms := 0
	for i, t := range r.tokens[1:] {
		if t.Is("select values filter window with") || t.IsName() && slices.Contains([]string{"rowid", "oid", "_rowid_"}, lex.Fold(t.Text)) {
			return false
		}
		if t.Is("from") && !r.tokens[i].Is("distinct") {
			froms++
		}
	}
	return froms == 1
}

func (r *rewriter) has(words string) bool {
	return slices.ContainsFunc(r.tokens, func(t lex.Token) bool { return t.Is(words) })
}

// isGrouped reports whether equal rows come out as one. A DISTINCT with a LIMIT is quicker as it is.
func (r *rewriter) isGrouped() bool {
	return r.groups || r.has("group") || r.tokens.At(1).Is("distinct") && !r.has("limit over")
}
