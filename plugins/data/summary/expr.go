package summary

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/row"
)

// The operators of an expr, beside + - * and /.
const (
	column = iota
	constant
	toReal
	toInteger
)

// An expr is arithmetic on columns of numbers.
type expr struct {
	op          byte
	column      int
	left, right *expr
	// value is a constant, or holds the last result.
	value row.Value
}

// A filter compares two numbers.
type filter struct {
	left, right *expr
	order       row.Order
}

// A parser returns nil for whatever it does not know.
type parser struct {
	*rewriter
	tokens lex.Tokens
	// anyColumn allows a column of text.
	anyColumn bool
	used      []int
}

func (p *parser) take(words string) bool {
	if !p.tokens.At(0).Is(words) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

// accept reports whether every token was parsed and a column was among them, and if so has the columns read.
func (p *parser) accept() bool {
	if len(p.tokens) > 0 || len(p.used) == 0 {
		return false
	}
	p.inputs = append(p.inputs, p.used...)
	return true
}

// shared reports whether a join may have merged a column with another table's.
func (r *rewriter) shared(name string) bool {
	for i, t := range r.tokens {
		if t.Is("natural") || t.Is("using") && slices.ContainsFunc(r.tokens[i:r.tokens.Closing(i+1)], func(t lex.Token) bool { return lex.Fold(t.Text) == lex.Fold(name) }) {
			return true
		}
	}
	return false
}

// parseWhole parses an aggregate's argument. Counted says that it only matters whether that is NULL.
func (r *rewriter) parseWhole(tokens lex.Tokens, counted bool) *expr {
	p := &parser{rewriter: r, tokens: tokens, anyColumn: counted && len(tokens) == 1}
	if e := p.sum(); e != nil && p.accept() {
		return e
	}
	return nil
}

func (r *rewriter) parseFilters(tokens lex.Tokens) (filters []filter) {
	orders := map[string]row.Order{
		"<": row.Less, "<=": row.Less | row.Equal, "=": row.Equal, "==": row.Equal, ">=": row.Greater | row.Equal, ">": row.Greater,
		"<>": row.Less | row.Greater, "!=": row.Less | row.Greater,
	}
	p := &parser{rewriter: r, tokens: tokens}
	left := p.sum()
	if operator := p.tokens.At(0).Text; p.take("< <= = == >= > <> !=") {
		filters = []filter{{left, p.sum(), orders[operator]}}
	} else if p.take("between") {
		if low := p.sum(); p.take("and") {
			filters = []filter{{left, low, orders[">="]}, {left, p.sum(), orders["<="]}}
		}
	}
	if filters == nil || slices.ContainsFunc(filters, func(f filter) bool { return f.left == nil || f.right == nil }) || !p.accept() {
		return nil
	}
	return filters
}

func (p *parser) sum() *expr     { return p.chain("+ -", p.product) }
func (p *parser) product() *expr { return p.chain("* /", p.operand) }

func (p *parser) chain(operators string, operand func() *expr) *expr {
	e := operand()
	for operator := p.tokens.At(0).Text; e != nil && p.take(operators); operator = p.tokens.At(0).Text {
		if e = (&expr{op: operator[0], left: e, right: operand()}); e.right == nil {
			return nil
		}
	}
	return e
}

func (p *parser) operand() *expr {
	switch t := p.tokens.At(0); {
	case p.take("("):
		if e := p.sum(); p.take(")") {
			return e
		}
	case p.take("-"):
		if e := p.operand(); e != nil {
			return &expr{op: '-', left: &expr{op: constant, value: row.Value{Kind: row.Int}}, right: e}
		}
	case p.take("cast"):
		return p.cast()
	case t.Kind == lex.Number:
		p.tokens = p.tokens[1:]
		return parseConstant(t.Text)
	case t.IsName() && !t.Is("null current_date current_time current_timestamp"):
		if p.tokens.At(1).Is(".") {
			if lex.Fold(t.Text) != lex.Fold(p.alias) || !p.tokens.At(2).IsName() {
				return nil
			}
			p.tokens = p.tokens[2:]
		} else if p.shared(t.Text) {
			return nil
		}
		i := p.column(p.tokens[0].Text)
		if p.tokens = p.tokens[1:]; i >= 0 && (p.columns[i].Numbers || p.anyColumn) {
			p.used = append(p.used, i)
			return &expr{op: column, column: i}
		}
	}
	return nil
}

func (p *parser) cast() *expr {
	if !p.take("(") {
		return nil
	}
	e := p.sum()
	switch {
	case e == nil || !p.take("as"):
		return nil
	case p.take("real float double"):
		e = &expr{op: toReal, left: e}
	case p.take("integer int bigint"):
		e = &expr{op: toInteger, left: e}
	case !p.take("numeric decimal"):
		return nil
	}
	if !p.take(")") {
		return nil
	}
	return e
}

func parseConstant(text string) *expr {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return &expr{op: constant, value: row.Value{Kind: row.Int, Int: i}}
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") && !strings.ContainsAny(text, "xX_") {
		return &expr{op: constant, value: row.Value{Kind: row.Real, Real: f}}
	}
	return nil
}

// eval computes as SQLite does.
func (e *expr) eval(values []row.Value) *row.Value {
	switch e.op {
	case column:
		return &values[e.column]
	case constant:
		return &e.value
	}
	a, v := e.left.eval(values), &e.value
	switch {
	case a.Kind == row.Null, e.op == toInteger && a.Kind == row.Int:
		return a
	case e.op == toReal:
		v.Kind, v.Real = row.Real, a.Float()
	case e.op == toInteger && a.Real >= 1<<63:
		v.Kind, v.Int = row.Int, math.MaxInt64
	case e.op == toInteger:
		v.Kind, v.Int = row.Int, int64(max(a.Real, -1<<63))
	default:
		compute(v, e.op, a, e.right.eval(values))
	}
	return v
}

func compute(v *row.Value, op byte, a, b *row.Value) {
	if b.Kind == row.Null || op == '/' && b.Float() == 0 {
		v.Kind = row.Null
		return
	}
	if a.Kind == row.Int && b.Kind == row.Int {
		if i, ok := computeInt(op, a.Int, b.Int); ok {
			v.Kind, v.Int = row.Int, i
			return
		}
	}
	switch x, y := a.Float(), b.Float(); op {
	case '+':
		v.Real = x + y
	case '-':
		v.Real = x - y
	case '*':
		v.Real = x * y
	default:
		v.Real = x / y
	}
	if v.Kind = row.Real; math.IsNaN(v.Real) {
		v.Kind = row.Null
	}
}

// computeInt reports false for an overflow.
func computeInt(op byte, a, b int64) (int64, bool) {
	switch op {
	case '+':
		return a + b, a+b > a == (b > 0)
	case '-':
		return a - b, a-b < a == (b > 0)
	case '*':
		return Multiply(a, b)
	}
	return a / b, a != math.MinInt64 || b != -1
}

// Multiply reports false for an overflow.
func Multiply(a, b int64) (int64, bool) {
	return a * b, b == 0 || a*b/b == a && (a != math.MinInt64 || b != -1)
}
