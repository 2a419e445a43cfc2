package component

import (
	"bytes"
	"math"
	"unicode/utf8"
)

// Lifting runs no guest code, so it reads slices of the guest's memory.

// lift reads a value from the start of flat.
func (c *codec) lift(t *Type, flat []uint64) Value {
	switch {
	case t.Kind == List && t.Len > 0:
		if t.Elem.Kind == U8 {
			list := make([]byte, t.Len)
			for i := range list {
				list[i] = byte(flat[i])
			}
			return list
		}
		list := c.values(int(t.Len))
		for i := range list {
			list[i] = c.lift(t.Elem, flat[i*len(t.Elem.flat):])
		}
		return list
	case t.Kind == String, t.Kind == List, t.Kind == Map:
		return c.liftRange(t, uint32(flat[0]), uint32(flat[1]))
	case t.Kind == Record, t.Kind == Tuple:
		return c.liftFields(t, flat)
	case t.Kind.hasCases():
		f := c.liftCase(t, uint32(flat[0]))
		if f.Type == nil {
			return Variant{Case: f.Name}
		}
		return Variant{f.Name, c.lift(f.Type, flat[1:])}
	}
	return c.liftScalar(t, flat[0])
}

// load reads a value from the start of b.
func (c *codec) load(t *Type, b []byte) Value {
	switch {
	case t.Kind == List && t.Len > 0:
		return c.loadList(t.Elem, b[:t.size])
	case t.Kind == String, t.Kind == List, t.Kind == Map:
		return c.liftRange(t, uint32(getBits(b[:4])), uint32(getBits(b[4:8])))
	case t.Kind == Record, t.Kind == Tuple:
		return c.loadFields(t, b)
	case t.Kind.hasCases():
		f := c.liftCase(t, uint32(getBits(b[:t.scalarSize()])))
		if f.Type == nil {
			return Variant{Case: f.Name}
		}
		return Variant{f.Name, c.load(f.Type, b[t.align:])}
	}
	return c.liftScalar(t, getBits(b[:t.size]))
}

// values makes room for the parts of a value.
func (c *codec) values(n int) []Value {
	c.charge(uint64(n) * valueBytes)
	return make([]Value, n)
}

func (c *codec) liftFields(t *Type, flat []uint64) []Value {
	values := c.values(len(t.Fields))
	for i, f := range t.Fields {
		values[i], flat = c.lift(f.Type, flat), flat[len(f.Type.flat):]
	}
	return values
}

func (c *codec) loadFields(t *Type, b []byte) []Value {
	values := c.values(len(t.Fields))
	var offset uint64
	for i, f := range t.Fields {
		offset = alignUp(offset, f.Type.align)
		values[i] = c.load(f.Type, b[offset:])
		offset += f.Type.size
	}
	return values
}

func (c *codec) liftCase(t *Type, index uint32) Field {
	if uint64(index) >= uint64(len(t.Fields)) {
		c.in.failf("it passed case %d of %s that has %d", index, an(t.Kind), len(t.Fields))
	}
	if t.Fields[index].Type != nil {
		c.charge(valueBytes)
	}
	return t.Fields[index]
}

// liftRange reads a string, list or map that is elsewhere in memory.
func (c *codec) liftRange(t *Type, address, length uint32) Value {
	if t.Kind == String {
		return c.liftString(address, length)
	}
	return c.loadList(t.Elem, c.region(uint64(address), extent{uint64(length) * t.Elem.size, t.Elem.align}))
}

func (c *codec) loadList(elem *Type, b []byte) Value {
	if elem.Kind == U8 {
		c.charge(uint64(len(b)))
		if len(b) == 0 {
			return []byte{}
		}
		return bytes.Clone(b)
	}
	list := c.values(len(b) / int(elem.size))
	for i := range list {
		list[i] = c.load(elem, b[i*int(elem.size):])
	}
	return list
}

// The one NaN of each width that values have.
const (
	nan32 = 0x7fc00000
	nan64 = 0x7ff8000000000000
)

func (c *codec) liftScalar(t *Type, bits uint64) Value {
	switch t.Kind {
	case Bool:
		return uint32(bits) != 0
	case S8:
		return int8(bits)
	case U8:
		return uint8(bits)
	case S16:
		return int16(bits)
	case U16:
		return uint16(bits)
	case S32:
		return int32(bits)
	case U32:
		return uint32(bits)
	case S64:
		return int64(bits)
	case U64:
		return bits
	case F32:
		if f := math.Float32frombits(uint32(bits)); !math.IsNaN(float64(f)) {
			return f
		}
		return math.Float32frombits(nan32)
	case F64:
		if f := math.Float64frombits(bits); !math.IsNaN(f) {
			return f
		}
		return math.Float64frombits(nan64)
	case Char:
		if !utf8.ValidRune(rune(bits)) {
			c.in.failf("it passed the char 0x%x, which is no Unicode scalar value", uint32(bits))
		}
		return rune(bits)
	case Flags:
		return uint32(bits & (1<<len(t.Fields) - 1))
	}
	return c.liftHandle(t, uint32(bits))
}
