package jstune

import (
	"encoding/binary"
	"slices"
)

const (
	headerSize = 8

	sectionType     = 1
	sectionFunction = 3
	sectionCode     = 10
)

// A module is the engine, with its functions decoded.
type module struct {
	// before and after are the bytes around the code section.
	before, after []byte
	// functions has nil for each import.
	functions []*function
}

// A function holds a value type in each byte of params, results and locals.
type function struct {
	params, results, locals []byte
	// code includes the last end.
	code []instruction
}

func decode(wasm []byte) *module {
	m := &module{functions: make([]*function, imports)}
	var types []function
	for r := reader(wasm[headerSize:]); ; {
		start := len(wasm) - len(r)
		id, section := r.byte(), r.sized()
		switch id {
		case sectionType:
			for range section.number() {
				section.byte()
				types = append(types, function{params: section.sized(), results: section.sized()})
			}
		case sectionFunction:
			for range section.number() {
				m.functions = append(m.functions, new(types[section.number()]))
			}
		case sectionCode:
			for i := range section.number() {
				m.functions[imports+i].decode(section.sized())
			}
			m.before, m.after = wasm[:start], r
			return m
		}
	}
}

func (f *function) decode(body reader) {
	for range body.number() {
		count := body.number()
		f.locals = append(f.locals, slices.Repeat([]byte{body.byte()}, count)...)
	}
	for len(body) > 0 {
		f.code = append(f.code, body.instruction())
	}
}

func (m *module) encode() []byte {
	section := appendNumber(nil, len(m.functions)-imports)
	for _, f := range m.functions[imports:] {
		body := appendNumber(nil, len(f.locals))
		for _, valueType := range f.locals {
			body = append(body, 1, valueType)
		}
		for _, i := range f.code {
			body = append(body, i...)
		}
		section = append(appendNumber(section, len(body)), body...)
	}
	return slices.Concat(m.before, appendNumber([]byte{sectionCode}, len(section)), section, m.after)
}

func appendNumber(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(n)) }
