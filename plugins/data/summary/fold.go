package summary

import (
	"errors"
	"math"
	"slices"

	"github.com/mcprun/mcprun/plugins/data/row"
)

// maxHeld bounds the bytes of the groups. Past it they are passed on and the
// folding starts afresh, which is as right, since SQLite groups them again.
const maxHeld = 24 << 20

// ErrOverflow asks for the query to be run as it was written, since what comes
// of too large a sum is SQLite's to say.
var ErrOverflow = errors.New("integer overflow")

type partOp uint8

const (
	opCount partOp = iota
	opSum
	opMin
	opMax
)

// A part is an aggregate over the rows that are folded into one.
type part struct {
	op partOp
	of *expr
}

// A tally is a part's value so far. A sum keeps its integers apart, and what rounding has lost.
type tally struct {
	kind       row.Kind
	whole      int64
	real, lost float64
}

type folder struct {
	*Plan
	keys    []int
	numbers map[string]int
	groups  []string // the encoded keys, in the order in which they were met
	tallies []tally
	key     []byte
	held    int
	// passed numbers the folded rows, by which SQLite tells them apart in some joins.
	passed int64
}

// Fold returns the scan of the folded rows, given that of the table.
func (p *Plan) Fold(scan row.Scan) row.Scan {
	return func(columns []int, each func([]row.Value) error) error {
		f := &folder{Plan: p, numbers: map[string]int{}}
		for _, c := range columns {
			if c -= len(p.parts); c >= 0 && c < len(p.columns) {
				f.keys = append(f.keys, c)
			}
		}
		inputs := slices.Concat(f.keys, p.inputs)
		slices.Sort(inputs)
		err := scan(slices.Compact(inputs), func(values []row.Value) error {
			if err := f.add(values); err != nil || f.held < maxHeld {
				return err
			}
			return f.flush(each)
		})
		if err != nil {
			return err
		}
		return f.flush(each)
	}
}

func (f *folder) add(values []row.Value) error {
	for i := range f.filters {
		a, b := f.filters[i].left.eval(values), f.filters[i].right.eval(values)
		if a.Kind == row.Null || b.Kind == row.Null || !f.filters[i].order.Holds(a, b) {
			return nil
		}
	}
	f.key = row.Append(f.key[:0], values, f.keys)
	group, ok := f.numbers[string(f.key)]
	if !ok {
		const perGroup, perTally = 80, 64 // with room for the slices to grow
		key := string(f.key)
		group, f.held = len(f.groups), f.held+len(key)+perGroup+perTally*len(f.parts)
		f.numbers[key], f.groups, f.tallies = group, append(f.groups, key), append(f.tallies, make([]tally, len(f.parts))...)
	}
	tallies := f.tallies[group*len(f.parts):]
	for i := range f.parts {
		if v := f.parts[i].of.eval(values); v.Kind != row.Null && !tallies[i].add(f.parts[i].op, v) {
			return ErrOverflow
		}
	}
	return nil
}

// add reports false for an overflow.
func (t *tally) add(op partOp, v *row.Value) (ok bool) {
	switch {
	case op == opCount:
		t.whole++
	case op != opSum:
		best := row.Value{Kind: t.kind, Int: t.whole, Real: t.real}
		if t.kind == row.Null || op == opMin && row.Compare(v, &best) < 0 || op == opMax && row.Compare(v, &best) > 0 {
			t.kind, t.whole, t.real = v.Kind, v.Int, v.Real
		}
	case v.Kind == row.Int:
		t.kind = max(t.kind, row.Int)
		t.whole, ok = computeInt('+', t.whole, v.Int)
		return ok
	default:
		t.kind = row.Real
		t.addReal(v.Real)
		return math.Abs(t.real) <= math.MaxFloat64
	}
	return true
}

// addReal is the Kahan-Babuška sum that SQLite uses.
func (t *tally) addReal(x float64) {
	sum := t.real + x
	if math.Abs(t.real) > math.Abs(x) {
		t.lost += t.real - sum + x
	} else {
		t.lost += x - sum + t.real
	}
	t.real = sum
}

func (t *tally) value(op partOp) row.Value {
	switch {
	case op == opCount:
		t.kind = row.Int
	case op == opSum && t.kind == row.Real:
		t.addReal(float64(t.whole))
		t.real += t.lost
	}
	return row.Value{Kind: t.kind, Int: t.whole, Real: t.real}
}

func (f *folder) flush(each func([]row.Value) error) error {
	values := make([]row.Value, len(f.parts)+len(f.columns)+1)
	for group, key := range f.groups {
		for i, p := range f.parts {
			values[i] = f.tallies[group*len(f.parts)+i].value(p.op)
		}
		f.key = append(f.key[:0], key...)
		row.Decode(f.key, values[len(f.parts):], f.keys)
		f.passed++
		values[len(values)-1] = row.Value{Kind: row.Int, Int: f.passed}
		if err := each(values); err != nil {
			return err
		}
	}
	clear(f.numbers)
	f.groups, f.tallies, f.held = f.groups[:0], f.tallies[:0], 0
	return nil
}
