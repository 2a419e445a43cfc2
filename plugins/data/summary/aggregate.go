package summary

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/mcprun/mcprun/plugins/data/lex"
)

// Words that a parenthesis may follow: keywords, and functions that give the same for the same arguments.
const harmless = "select where by having limit offset and or not in is like glob regexp between case when then else distinct all cast on using over json_each " +
	"abs ceil ceiling char coalesce concat concat_ws date datetime exp floor format hex if ifnull iif instr json_extract " +
	"json_array_length json_type julianday length ln log log10 log2 lower ltrim mod nullif pow power printf quote replace round rtrim " +
	"sign sqrt strftime substr substring time trim trunc typeof unicode unixepoch upper"

// calls rewrites the aggregates, and reports whether every function is known.
func (r *rewriter) calls() bool {
	t := r.tokens
	for i := range t {
		if !t[i].IsName() || !t.At(i+1).Is("(") || t[i].Is(harmless) || t.At(i-1).Is("as") {
			continue
		}
		end := t.Closing(i + 1)
		if t.At(end + 1).Is("over") {
			continue // it sees the groups, not the rows
		}
		if end == len(t) || !t[i].Is("count sum total avg min max") || !r.aggregate(i, end) {
			return false
		}
	}
	return true
}

// aggregate rewrites the call whose name is at start.
func (r *rewriter) aggregate(start, end int) bool {
	name, argument := lex.Fold(r.tokens[start].Text), r.tokens[start+2:end]
	for i := 0; i < len(argument); i++ {
		switch {
		case argument[i].Is("order all"):
			return false
		case argument[i].Is(","):
			return true // min and max of several values are not aggregates
		case argument[i].Is("("):
			i = argument.Closing(i)
		}
	}
	if r.groups = true; argument.At(0).Is("distinct") {
		return true
	}
	var sum, count string
	switch e := r.parseWhole(argument, name == "count"); {
	case len(argument) == 0 || argument[0].Is("*"):
		count = r.weight
	case (name == "min" || name == "max") && e == nil:
		return true
	case name == "min" || name == "max":
		sum = r.add(part{op: map[string]partOp{"min": opMin, "max": opMax}[name], of: e})
	case e != nil:
		if name != "count" {
			sum = r.add(part{op: opSum, of: e})
		}
		if name == "count" || name == "avg" {
			count = r.add(part{op: opCount, of: e})
		}
	case r.nested && !slices.ContainsFunc(argument, r.isColumn):
		return false // an aggregate of an outer SELECT's columns belongs to that one
	default:
		text := r.sql[argument[0].Start:argument[len(argument)-1].End]
		sum, count = fmt.Sprintf("%s(%s, %s)", Weigh, text, r.weight), fmt.Sprintf("((%s) IS NOT NULL) * %s", text, r.weight)
	}
	text := fmt.Sprintf("%s(%s)", name, sum)
	switch name {
	case "count":
		text = fmt.Sprintf("coalesce(sum(%s), 0)", count)
	case "avg":
		text = fmt.Sprintf("(total(%s) / sum(%s))", sum, count)
	}
	r.edits = append(r.edits, edit{r.tokens[start], r.tokens[end], text})
	return true
}

func (r *rewriter) isColumn(t lex.Token) bool { return t.IsName() && r.column(t.Text) >= 0 }

func (p *Plan) column(name string) int {
	return slices.IndexFunc(p.columns, func(c Column) bool { return lex.Fold(c.Name) == lex.Fold(name) })
}

// add returns the name of the column that holds a part.
func (r *rewriter) add(p part) string {
	// One min() that is written twice has to stay one, to choose the row of the bare columns.
	if i := slices.IndexFunc(r.parts, func(q part) bool { return q.op == p.op && reflect.DeepEqual(q.of, p.of) }); i >= 0 {
		return r.Parts[i]
	}
	r.parts, r.Parts = append(r.parts, p), append(r.Parts, fmt.Sprint("mcprun_part", len(r.parts)))
	return r.Parts[len(r.Parts)-1]
}
