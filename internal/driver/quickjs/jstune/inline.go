package jstune

import "slices"

// inline replaces each of f's calls of a function with body, whose values are
// integers, and which has at most one result.
func (f *function) inline(callee int, body *function) {
	// The copies share their locals, since none runs inside another.
	first := len(f.params) + len(f.locals)
	f.locals = slices.Concat(f.locals, body.params, body.locals)
	call := op(opCall, callee)
	var code []instruction
	for _, i := range f.code {
		if i == call {
			code = body.appendAsBlock(code, first)
		} else {
			code = append(code, i)
		}
	}
	f.code = code
}

// appendAsBlock appends code that does what a call of f does, in the locals from first on.
func (f *function) appendAsBlock(code []instruction, first int) []instruction {
	for n := range slices.Backward(f.params) {
		code = append(code, op(opLocalSet, first+n))
	}
	for n, valueType := range f.locals {
		code = append(code, zeros[valueType], op(opLocalSet, first+len(f.params)+n))
	}
	result := typeNone
	if len(f.results) > 0 {
		result = int(f.results[0])
	}
	code = append(code, op(opBlock, result))
	depth := 0
	for _, i := range f.code {
		switch depth += i.nesting(); i.op() {
		case opLocalGet, opLocalSet, opLocalTee:
			i = op(i.op(), first+i.index())
		case opReturn:
			i = op(opBr, depth)
		}
		code = append(code, i)
	}
	return code
}

var zeros = map[byte]instruction{typeI32: constant(opI32Const, 0), typeI64: constant(opI64Const, 0)}
