package component

import (
	"math"
	"unicode/utf8"
)

// Lowering calls the guest's realloc, which can move its memory, so it writes by address.

// lower writes a value to the start of flat.
func (c *codec) lower(t *Type, v Value, flat []uint64) {
	switch {
	case t.Kind == List && t.Len > 0:
		data, list := c.elements(t, v)
		for i, b := range data {
			flat[i] = uint64(b)
		}
		for i, element := range list {
			c.lower(t.Elem, element, flat[i*len(t.Elem.flat):])
		}
	case t.Kind == String, t.Kind == List, t.Kind == Map:
		flat[0], flat[1] = c.lowerRange(t, v)
	case t.Kind == Record, t.Kind == Tuple:
		c.lowerFields(t, c.fields(t, v), flat)
	case t.Kind.hasCases():
		index, value := c.lowerCase(t, v)
		clear(flat[:len(t.flat)])
		if flat[0] = uint64(index); t.Fields[index].Type != nil {
			c.lower(t.Fields[index].Type, value, flat[1:])
		}
	default:
		flat[0] = c.lowerScalar(t, v)
	}
}

// store writes a value where there is room for it.
func (c *codec) store(t *Type, v Value, address uint64) {
	switch {
	case t.Kind == List && t.Len > 0:
		data, list := c.elements(t, v)
		c.storeList(t.Elem, data, list, address)
	case t.Kind == String, t.Kind == List, t.Kind == Map:
		start, length := c.lowerRange(t, v)
		c.put(address, 8, start|length<<32)
	case t.Kind == Record, t.Kind == Tuple:
		c.storeFields(t, c.fields(t, v), address)
	case t.Kind.hasCases():
		index, value := c.lowerCase(t, v)
		if c.put(address, t.scalarSize(), uint64(index)); t.Fields[index].Type != nil {
			c.store(t.Fields[index].Type, value, address+t.align)
		}
	default:
		c.put(address, t.size, c.lowerScalar(t, v))
	}
}

// as returns v in the Go type that t calls for.
func as[T any](c *codec, t *Type, v Value) T {
	typed, ok := v.(T)
	if !ok {
		c.mismatch(t, v)
	}
	return typed
}

func (c *codec) fields(t *Type, v Value) []Value {
	values := as[[]Value](c, t, v)
	if len(values) != len(t.Fields) {
		c.mismatch(t, v)
	}
	return values
}

// elements returns those of a list<u8>, or else those of another list or a map.
func (c *codec) elements(t *Type, v Value) (data []byte, list []Value) {
	if t.Elem.Kind == U8 {
		data = as[[]byte](c, t, v)
	} else {
		list = as[[]Value](c, t, v)
	}
	if t.Len > 0 && len(data)+len(list) != int(t.Len) {
		c.mismatch(t, v)
	}
	return data, list
}

func (c *codec) lowerFields(t *Type, values []Value, flat []uint64) {
	for i, f := range t.Fields {
		c.lower(f.Type, values[i], flat)
		flat = flat[len(f.Type.flat):]
	}
}

func (c *codec) storeFields(t *Type, values []Value, address uint64) {
	for i, f := range t.Fields {
		address = alignUp(address, f.Type.align)
		c.store(f.Type, values[i], address)
		address += f.Type.size
	}
}

func (t *Type) findCase(name string) (int, bool) {
	if t.positions != nil {
		index, ok := t.positions[name]
		return index, ok
	}
	for index, f := range t.Fields {
		if f.Name == name {
			return index, true
		}
	}
	return 0, false
}

func (c *codec) lowerCase(t *Type, v Value) (int, Value) {
	variant := as[Variant](c, t, v)
	index, ok := t.findCase(variant.Case)
	if !ok {
		c.in.failf("its %.200s lacks the case %.100q", t, variant.Case)
	}
	if t.Fields[index].Type == nil {
		drop(variant.Value) // the component declared the case without its value
	}
	return index, variant.Value
}

// lowerRange puts a string, list or map in memory that the guest allocates.
func (c *codec) lowerRange(t *Type, v Value) (address, length uint64) {
	if t.Kind == String {
		return c.lowerString(as[string](c, t, v))
	}
	data, list := c.elements(t, v)
	length = uint64(len(data) + len(list))
	address = c.allocate(extent{length * t.Elem.size, t.Elem.align})
	c.storeList(t.Elem, data, list, address)
	return address, length
}

func (c *codec) storeList(elem *Type, data []byte, list []Value, address uint64) {
	copy(c.region(address, extent{uint64(len(data)), 1}), data)
	for i, element := range list {
		c.store(elem, element, address+uint64(i)*elem.size)
	}
}

func (c *codec) lowerScalar(t *Type, v Value) uint64 {
	switch t.Kind {
	case Bool:
		if as[bool](c, t, v) {
			return 1
		}
		return 0
	case S8:
		return uint64(uint32(as[int8](c, t, v)))
	case U8:
		return uint64(as[uint8](c, t, v))
	case S16:
		return uint64(uint32(as[int16](c, t, v)))
	case U16:
		return uint64(as[uint16](c, t, v))
	case S32:
		return uint64(uint32(as[int32](c, t, v)))
	case U32:
		return uint64(as[uint32](c, t, v))
	case S64:
		return uint64(as[int64](c, t, v))
	case U64:
		return as[uint64](c, t, v)
	case F32:
		return uint64(math.Float32bits(as[float32](c, t, v)))
	case F64:
		return math.Float64bits(as[float64](c, t, v))
	case Char:
		if !utf8.ValidRune(as[rune](c, t, v)) {
			c.mismatch(t, v)
		}
		return uint64(v.(rune))
	case Flags:
		return uint64(as[uint32](c, t, v)) & (1<<len(t.Fields) - 1)
	}
	return uint64(c.lowerHandle(t, v))
}
