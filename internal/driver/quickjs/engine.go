package quickjs

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A jsValue is the engine's handle of a JavaScript value. Its holder frees it.
type jsValue = uint64

// A jsEngine drives the exports of quickjs.wasm. The engine comes with the
// package, so nothing that it returns is trusted. Its methods panic with a
// jsStop when the guest stops; catch turns that into an error.
type jsEngine struct {
	*engine.Instance
	// exports holds the functions for the host's calls at each depth of host
	// functions: wazero's cannot be re-entered.
	exports [maxDepth + 1]map[string]api.Function
	depth   int
	// scratch is a few words of guest memory for each depth, for arguments and results.
	scratch   [maxDepth + 1]uint64
	undefined jsValue
}

const (
	scratchSize = 16
	// maxDepth bounds the host's own stack. A call nests when a script that the host
	// evaluates calls the host, as each require of an ES module does.
	maxDepth = 32
)

// A jsStop carries the error that ended the guest.
type jsStop struct{ error }

func (s jsStop) Unwrap() error { return s.error }

// catch runs f, and returns the error that stopped the guest meanwhile.
func catch(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case jsStop:
			err = cause.error
		case error: // as from a pointer outside the guest's memory
			err = cause
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

func (e *jsEngine) call(name string, args ...uint64) uint64 {
	f := e.exports[e.depth][name]
	if f == nil {
		if f = e.Guest.(api.Module).ExportedFunction(name); f == nil || len(f.Definition().ParamTypes()) != len(args) {
			panic(jsStop{fmt.Errorf(`its engine lacks %s: is abi = "quickjs" right for this module?`, name)})
		}
		if e.exports[e.depth] == nil {
			e.exports[e.depth] = map[string]api.Function{}
		}
		e.exports[e.depth][name] = f
	}
	var stack [6]uint64
	copy(stack[:], args)
	if err := f.CallWithStack(e.Ctx, stack[:]); err != nil {
		panic(jsStop{err})
	}
	return stack[0]
}

func (e *jsEngine) is(test string, v jsValue) bool { return uint32(e.call(test, v)) != 0 }

func (e *jsEngine) free(values ...jsValue) {
	for _, v := range values {
		e.call("qjs_free_value", v)
	}
}

// inside runs the body of a host function.
func (e *jsEngine) inside(f func()) {
	if e.depth == maxDepth {
		panic(fmt.Errorf("its calls of the host are nested more than %d deep", maxDepth))
	}
	e.depth++
	defer func() { e.depth-- }()
	f()
}

// attach readies the host's own values, in a new or a restored engine.
func (e *jsEngine) attach() {
	first := e.store(make([]byte, len(e.scratch)*scratchSize))
	for depth := range e.scratch {
		e.scratch[depth] = first + uint64(depth)*scratchSize
	}
	e.undefined = e.call("qjs_get_undefined")
}

// store copies data into the guest, with a NUL after it.
func (e *jsEngine) store(data []byte) (pointer uint64) {
	size := uint64(len(data)) + 1
	if pointer = uint64(uint32(e.call("wasm_malloc", size))); pointer == 0 {
		panic(jsStop{errors.New("out of memory")})
	}
	room := e.Bytes(pointer, size)
	room[copy(room, data)] = 0
	return pointer
}

// with calls an export that takes a copy of data, its length, and more.
func (e *jsEngine) with(name string, data []byte, more ...uint64) jsValue {
	pointer := e.store(data)
	v := e.call(name, append([]uint64{pointer, uint64(len(data))}, more...)...)
	e.call("wasm_free", pointer)
	return v
}

// value makes a JavaScript value of nil, a string, a jsText, bytes or an int.
func (e *jsEngine) value(of any) jsValue {
	switch of := of.(type) {
	case string:
		return e.with("qjs_new_string", []byte(of))
	case jsText:
		return e.with("qjs_new_string", of)
	case []byte:
		return e.with("qjs_new_uint8_array", of)
	case int:
		return e.call("qjs_new_number", api.EncodeF64(float64(of)))
	}
	return e.call("qjs_get_undefined")
}

// A jsText is UTF-8 that becomes a string, where plain bytes become a Uint8Array.
type jsText []byte

func (e *jsEngine) word(pointer uint64) uint64 {
	return uint64(binary.LittleEndian.Uint32(e.Bytes(pointer, 4)))
}

// lend returns a string as UTF-8, or the bytes of a typed array, in place. They
// hold until release is called or the guest runs. Anything else has no bytes.
func (e *jsEngine) lend(v jsValue) (pointer, length uint64, release func()) {
	out := e.scratch[e.depth]
	switch {
	case e.is("qjs_is_string", v):
		text := e.call("qjs_get_string_len", v, out)
		if uint32(text) == 0 {
			panic(jsStop{errors.New("out of memory")})
		}
		return text, e.word(out), func() { e.call("qjs_free_cstring", text) }
	case e.is("qjs_is_object", v):
		buffer := e.call("qjs_get_typed_array_buffer", v, out, out+4, out+8)
		defer e.free(buffer) // v keeps it alive
		if !e.is("qjs_is_exception", buffer) {
			offset, length := e.word(out), e.word(out+4)
			return e.call("qjs_get_array_buffer", buffer, out) + offset, length, func() {}
		}
		e.free(e.call("qjs_get_exception"))
	}
	return 0, 0, func() {}
}

// text returns a copy of a string of at most limit bytes.
func (e *jsEngine) text(v jsValue, limit uint64) []byte {
	pointer, length, release := e.lend(v)
	defer release()
	if length > limit {
		panic(sandbox.OutputLimit())
	}
	return append([]byte(nil), e.Bytes(pointer, length)...)
}

func (e *jsEngine) property(object jsValue, name string) jsValue {
	key := e.store([]byte(name))
	defer e.call("wasm_free", key)
	return e.call("qjs_get_prop_string", object, key)
}

// apply calls a function, and frees the arguments. It returns the result, or
// what the function threw.
func (e *jsEngine) apply(function jsValue, args ...jsValue) (result jsValue, threw bool) {
	list := e.Bytes(e.scratch[e.depth], scratchSize)
	for i, arg := range args {
		binary.LittleEndian.PutUint32(list[4*i:], uint32(arg))
	}
	result = e.call("qjs_call", function, e.undefined, uint64(len(args)), e.scratch[e.depth])
	e.free(args...)
	return e.settle(result)
}

func (e *jsEngine) settle(result jsValue) (_ jsValue, threw bool) {
	if !e.is("qjs_is_exception", result) {
		return result, false
	}
	e.free(result)
	return e.call("qjs_get_exception"), true
}

// evaluate runs a script, which must not throw.
func (e *jsEngine) evaluate(name string, source []byte) {
	file := e.store([]byte(name))
	result, threw := e.settle(e.with("qjs_eval", source, file, 0))
	if threw {
		panic(jsStop{e.describe(result)})
	}
	e.free(result)
}

// describe makes an error of a thrown value.
func (e *jsEngine) describe(thrown jsValue) error {
	if !e.is("qjs_is_error", thrown) {
		return errors.New("its script threw a value that is not an error")
	}
	return &jsThrow{e.text(e.property(thrown, "message"), sandbox.MaxOutput), e.text(e.property(thrown, "stack"), sandbox.MaxOutput)}
}

// A jsThrow is an exception that the platform could not report itself.
type jsThrow struct{ message, stack []byte }

func (t *jsThrow) Error() string { return fmt.Sprintf("%.500s", t.message) }
