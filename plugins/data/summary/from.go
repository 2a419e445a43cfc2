package summary

import (
	"slices"

	"github.com/mcprun/mcprun/plugins/data/lex"
)

const (
	clauses = "where group having order limit"
	joining = ", join inner cross natural left right full on using"
)

// from points the SELECT at the folded rows of its largest table.
func (r *rewriter) from(tables []Table) bool {
	t := r.tokens
	start := 1
	for !t[start].Is("from") || t[start-1].Is("distinct") {
		start++
	}
	var best edit
	end := start
	for r.Table = -1; end < len(t) && !t[end].Is(clauses); end++ {
		if t[end].Is("(") {
			end = t.Closing(end)
		} else if i, last := tableAt(t, end+1, tables); (end == start || t[end].Is("join ,")) && i >= 0 && (r.Table < 0 || tables[i].Rows > tables[r.Table].Rows) {
			r.Table, r.alias, r.columns = i, t[last].Text, tables[i].Columns
			r.outer, best = r.has("right full") || end > start && r.has("left"), edit{from: t[end+1], to: t[last]}
		}
	}
	if r.Table < 0 {
		return false
	}
	best.text = "temp." + lex.Quote(r.Name) + " AS " + lex.Quote(r.alias)
	r.edits = append(r.edits, best)
	if r.outer {
		r.weight = "coalesce(" + r.weight + ", 1)"
	} else if t.At(end).Is("where") {
		r.where(end + 1)
	}
	return true
}

// tableAt returns the index of the table that is named at a token, or -1, and the token of its alias or name.
func tableAt(t lex.Tokens, first int, tables []Table) (index, last int) {
	schema := ""
	if last = first; t.At(first + 1).Is(".") {
		schema, last = t[first].Text, first+2
	}
	index = slices.IndexFunc(tables, func(table Table) bool {
		return t.At(last).IsName() && lex.Fold(table.Schema) == lex.Fold(schema) && lex.Fold(table.Name) == lex.Fold(t[last].Text)
	})
	if next := t.At(last + 1); next.Is("as") {
		last += 2
	} else if next.IsName() && !next.Is(clauses) && !next.Is(joining) {
		last++
	}
	if next := t.At(last + 1); !t.At(last).IsName() || next.Kind != lex.End && !next.Is(clauses) && !next.Is(joining) {
		return -1, last
	}
	return index, last
}

// where takes over each comparison of numbers that the whole condition needs.
// Left to SQLite, its columns would keep most rows from being folded.
func (r *rewriter) where(start int) {
	var terms [][2]int
	t, between := r.tokens, false
	for i := start; ; i++ {
		switch end := i >= len(t) || t[i].Is(clauses); {
		case end || t[i].Is("and") && !between:
			terms, start = append(terms, [2]int{start, i}), i+1
			if end {
				r.takeFilters(terms)
				return
			}
		case t[i].Is("or case") || t[i].Is("between") && between:
			return
		case t[i].Is("between and"):
			between = !between
		case t[i].Is("("):
			i = t.Closing(i)
		}
	}
}

func (r *rewriter) takeFilters(terms [][2]int) {
	for _, term := range terms {
		if filters := r.parseFilters(r.tokens[term[0]:term[1]]); filters != nil {
			r.filters, r.edits = append(r.filters, filters...), append(r.edits, edit{r.tokens[term[0]], r.tokens[term[1]-1], "1"})
		}
	}
}
