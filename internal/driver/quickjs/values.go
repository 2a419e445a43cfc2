package quickjs

import (
	"encoding/binary"
	"errors"
)

// valueOperations tell the platform what only the engine knows of a value. They
// see nothing of the world, so the journal has no need of them.
var valueOperations = map[string]func(e *jsEngine, v jsValue) jsValue{
	"classOf":       func(e *jsEngine, v jsValue) jsValue { return e.call("qjs_get_class_name", v) },
	"promiseState":  func(e *jsEngine, v jsValue) jsValue { return e.value(int(int32(e.call("qjs_promise_state", v)))) },
	"promiseResult": func(e *jsEngine, v jsValue) jsValue { return e.call("qjs_promise_result", v) },
	"realm":         (*jsEngine).newRealm,
}

// newRealm returns the global object of a new context, for the vm module. The
// context lasts as long as one of its functions does.
func (e *jsEngine) newRealm(jsValue) jsValue {
	context := e.call("JS_NewContext", e.call("qjs_get_runtime_ptr"))
	if uint32(context) == 0 {
		panic(jsStop{errors.New("out of memory")})
	}
	// A handle points at a JSValue, which the engine's own functions return as 64 bits.
	handle, global := e.value(nil), e.call("JS_GetGlobalObject", context)
	binary.LittleEndian.PutUint64(e.Bytes(handle, 8), global)
	e.call("JS_FreeContext", context)
	return handle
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
