package quickjs

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// valueOperations give the platform what only the engine can do with a value. They
// see nothing of the world, so the journal has no need of them.
var valueOperations = map[string]func(e *jsEngine, params []byte, v jsValue) jsValue{
	"classOf":  func(e *jsEngine, _ []byte, v jsValue) jsValue { return e.call("qjs_get_class_name", v) },
	"realm":    (*jsEngine).newRealm,
	"evaluate": (*jsEngine).evaluateIn,
}

// handle wraps a JSValue, which the engine's own functions return as 64 bits.
func (e *jsEngine) handle(value uint64) jsValue {
	handle := e.value(nil)
	binary.LittleEndian.PutUint64(e.Bytes(handle, 8), value)
	return handle
}

// newRealm makes a context for the vm module, which lasts as long as one of its
// functions does. It returns the global object, with the context as "mcprunRealm".
func (e *jsEngine) newRealm([]byte, jsValue) jsValue {
	context := e.call("JS_NewContext", e.call("qjs_get_runtime_ptr"))
	if uint32(context) == 0 {
		panic(jsStop{errors.New("out of memory")})
	}
	global, key, address := e.handle(e.call("JS_GetGlobalObject", context)), e.store([]byte("mcprunRealm")), e.value(int(uint32(context)))
	e.call("qjs_set_prop_string", global, key, address)
	e.call("wasm_free", key)
	e.free(address)
	e.call("JS_FreeContext", context)
	return global
}

// evaluateIn runs a script in a realm, or with none in the server's own. A wrong
// address harms only the guest's memory.
func (e *jsEngine) evaluateIn(params []byte, source jsValue) jsValue {
	var p struct {
		Realm     uint32
		Path      string
		ParseOnly bool
	}
	_ = json.Unmarshal(params, &p) // the defaults are valid
	var flags uint64
	if p.ParseOnly {
		flags = compileOnly
	}
	text := e.text(source, sandbox.MaxOutput)
	code, name := e.store(text), e.store([]byte(p.Path))
	value := e.call("JS_Eval", cmp.Or(uint64(p.Realm), e.call("qjs_get_context_ptr")), code, uint64(len(text)), name, flags)
	e.call("wasm_free", code)
	e.call("wasm_free", name)
	result := e.handle(value)
	switch threw := e.is("qjs_is_exception", result); {
	case threw:
		e.free(result)
		return 0 // the exception is still pending
	case p.ParseOnly:
		e.free(result)
		return e.value(nil)
	}
	return result
}

// runJobs empties the engine's queue of promise jobs. Once a server has an
// AsyncLocalStorage, the platform hears of each job before it runs.
func (s *script) runJobs() {
	for {
		if s.followsJobs && uint32(s.call("qjs_is_job_pending")) != 0 {
			s.free(s.enter("beforeJob"))
		}
		if status := int32(s.call("qjs_execute_pending_job")); status == 0 {
			return
		} else if status < 0 {
			s.free(s.enter("uncaught", s.call("qjs_get_exception")))
		}
	}
}
