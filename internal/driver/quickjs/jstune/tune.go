package jstune

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Version names Tune's output, for caches of compiled code.
const Version = "1"

// These describe quickjs.wasm of quickjs-wasi 3.7.1, which has no names section.
// To find them in another release, profile a build of mcprun with -tags perfmap.
const (
	engineSum = "4dc2ff0d041a35fa89e2b08158c4fd4b625aafd134a297eb8da33a99f776ee21"

	imports         = 12
	freeValue       = 40  // JS_FreeValue
	freeValueRT     = 41  // JS_FreeValueRT
	interpreter     = 93  // JS_CallInternal
	pollInterrupts  = 94  // js_poll_interrupts
	findOwnProperty = 100 // find_own_property
	setValue        = 110 // set_value

	// traceByte is the offset in a JSRuntime of the flag for tracing, which mcprun never sets.
	traceByte, traceBit = 761, 0x80
	// firstCounted is the least JSValue, unsigned, that points at something with a reference count.
	firstCounted = -9 << 32
	// countOffset is how far before that thing the count is.
	countOffset = 4
)

// Tune returns an engine that computes what wasm does. Any but the pinned one is returned as it is.
func Tune(wasm []byte) []byte {
	if fmt.Sprintf("%x", sha256.Sum256(wasm)) != engineSum {
		return wasm
	}
	m := decode(wasm)
	f := m.functions
	f[interpreter].dropTracing()
	for _, helper := range []int{pollInterrupts, findOwnProperty, setValue} {
		f[interpreter].inline(helper, f[helper])
	}
	f[interpreter].inline(freeValue, quickFree(freeValue))
	f[interpreter].inline(freeValueRT, quickFree(freeValueRT))
	f[freeValue].inline(freeValueRT, quickFree(freeValueRT))
	return m.encode()
}

// dropTracing removes each "if (ctx->rt->dump_flags & traceBit) { … }".
func (f *function) dropTracing() {
	test := []instruction{op(opI32Load8U, 0, traceByte), constant(opI32Const, traceBit), op(opI32And), op(opIf, typeNone)}
	var code []instruction
	for rest := f.code; len(rest) > 0; {
		if len(rest) < len(test) || !slices.Equal(rest[:len(test)], test) {
			code, rest = append(code, rest[0]), rest[1:]
			continue
		}
		for code[len(code)-1].op() == opI32Load {
			code = code[:len(code)-1]
		}
		code, rest = append(code, op(opDrop)), rest[len(test):]
		for depth := 1; depth > 0; rest = rest[1:] {
			depth += rest[0].nesting()
		}
	}
	f.code = code
}

// quickFree returns a function that drops a reference, and calls free only for the last.
func quickFree(free int) *function {
	const owner, value, address, count = 0, 1, 2, 3
	return &function{params: []byte{typeI32, typeI64}, locals: []byte{typeI32, typeI32}, code: []instruction{
		// if (value < firstCounted) return;
		op(opLocalGet, value), constant(opI64Const, firstCounted), op(opI64LtU), op(opBrIf, 0),
		// address = (int32)value - countOffset; count = *address;
		op(opLocalGet, value), op(opI32WrapI64), constant(opI32Const, countOffset), op(opI32Sub), op(opLocalTee, address),
		op(opI32Load, 2, 0), op(opLocalTee, count),
		// if (count > 1) *address = count - 1;
		constant(opI32Const, 1), op(opI32GtS), op(opIf, typeNone),
		op(opLocalGet, address), op(opLocalGet, count), constant(opI32Const, 1), op(opI32Sub), op(opI32Store, 2, 0),
		// else free(owner, value);
		op(opElse), op(opLocalGet, owner), op(opLocalGet, value), op(opCall, free), op(opEnd),
		op(opEnd),
	}}
}
