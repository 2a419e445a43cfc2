// Package row holds SQL values, and keeps rows of them for a join to look up.
package row

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// A Kind is one of SQLite's storage classes.
type Kind uint8

// A text file holds no blobs.
const (
	Null Kind = iota
	Int
	Real
	Text
)

// A Value's Text is valid until the next row is read.
type Value struct {
	Kind Kind
	Int  int64
	Real float64
	Text []byte
}

// A Scan calls each with every row of a table, in which only the given columns
// are set. The row is reused. An error from each ends the scan and is returned.
type Scan func(columns []int, each func([]Value) error) error

// IsNumber reports whether v is an Int or a Real.
func (v *Value) IsNumber() bool { return v.Kind == Int || v.Kind == Real }

// Float returns a number as a float.
func (v *Value) Float() float64 {
	if v.Kind == Int {
		return float64(v.Int)
	}
	return v.Real
}

// Compare orders two numbers, or two texts, as SQLite does.
func Compare(a, b *Value) int {
	switch {
	case a.Kind == Text:
		return bytes.Compare(a.Text, b.Text)
	case a.Kind == Int && b.Kind == Int:
		return cmp.Compare(a.Int, b.Int)
	case a.Kind == b.Kind || a.Float() != b.Float():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind == Real:
		return -Compare(b, a)
	case b.Real >= 1<<63:
		return -1
	}
	return cmp.Compare(a.Int, int64(b.Real)) // a may have been rounded
}

// An Order is the outcomes of [Compare] that an operator accepts.
type Order uint8

// The outcomes. The operator <= is Less | Equal.
const (
	Less Order = 1 << iota
	Equal
	Greater
)

// Holds applies the operator to two numbers, or two texts.
func (o Order) Holds(a, b *Value) bool { return o&(1<<(Compare(a, b)+1)) != 0 }

// sizeBytes is the length of the size that starts an encoded row.
const sizeBytes = 4

// Append encodes some columns of a row.
func Append(out []byte, values []Value, columns []int) []byte {
	start := len(out)
	out = append(out, 0, 0, 0, 0)
	for _, c := range columns {
		v := &values[c]
		out = append(out, byte(v.Kind))
		switch v.Kind {
		case Int:
			out = binary.AppendVarint(out, v.Int)
		case Real:
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(v.Real))
		case Text:
			out = append(binary.AppendUvarint(out, uint64(len(v.Text))), v.Text...)
		}
	}
	binary.LittleEndian.PutUint32(out[start:], uint32(len(out)-start))
	return out
}

// Decode sets those columns from the first row of data, and returns the other rows.
func Decode(data []byte, values []Value, columns []int) (rest []byte) {
	data = data[sizeBytes:]
	for _, c := range columns {
		v := &values[c]
		v.Kind, data = Kind(data[0]), data[1:]
		switch v.Kind {
		case Int:
			i, n := binary.Varint(data)
			v.Int, data = i, data[n:]
		case Real:
			v.Real, data = math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
		case Text:
			size, n := binary.Uvarint(data)
			v.Text, data = data[n:n+int(size)], data[n+int(size):]
		}
	}
	return data
}

func firstSize(data []byte) int { return int(binary.LittleEndian.Uint32(data)) }
