package quickjs

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A jsLoader finds and compiles a script's files. ES modules are the engine's
// own (imports.go), while CommonJS is the platform's (sdk-guest/js/src/loader),
// over the operations here. All that lasts is in the guest, so an image holds it.
type jsLoader struct {
	*script
	unpacked *unpacked
	resolver jsload.Resolver
	// withStorage lets the resolver see files that the server wrote into its own folder.
	withStorage bool
	linking     jsLinking
}

// The flags of JS_Eval and of qjs_compile.
const (
	evalModule  = 1 << 0
	compileOnly = 1 << 5
	stripSource = 1 << 4
)

type loadParams struct {
	Name, Path string
	Mode       jsload.Mode
	// Run says to evaluate a module, and not only to parse it.
	Run bool
}

// A loaderOperation returns a value of the engine's, or an exception. Unlike
// other operations, it may run the guest.
type loaderOperation func(l *jsLoader, p loadParams, data jsValue) (jsValue, error)

var loaderOperations = map[string]loaderOperation{
	"head":     (*jsLoader).head,
	"resolve":  (*jsLoader).resolveFor,
	"require":  (*jsLoader).resolveRequired,
	"commonjs": (*jsLoader).commonJS,
	"script":   (*jsLoader).plainScript,
	"module":   (*jsLoader).plainModule,
}

// prepare evaluates the platform, which parses what the server starts with.
func (l *jsLoader) prepare() {
	names := []string{jspack.PlatformFile}
	if l.module().Bundled {
		names = append(names, jspack.BundleFile)
	} else {
		l.call("qjs_set_module_loader", 1)
	}
	for _, name := range names {
		source, err := l.module().Read(name)
		if err != nil {
			panic(jsStop{err})
		}
		l.evaluate(name, source)
	}
}

// run returns the result of a host call, which is 0 if it throws.
func (l *jsLoader) run(operation loaderOperation, params []byte, data jsValue) jsValue {
	var p loadParams
	if len(params) > 0 && json.Unmarshal(params, &p) != nil {
		return l.raise(l.value(l.failure(&jsError{"EINVAL", "an argument has the wrong type"})))
	}
	result, err := operation(l, p, data)
	if err != nil {
		return l.raise(l.value(l.failure(err)))
	}
	result, threw := l.settle(result)
	if threw {
		return l.raise(result)
	}
	return result
}

func (l *jsLoader) raise(thrown jsValue) jsValue {
	l.free(l.call("qjs_throw", thrown), thrown)
	return 0
}

func (l *jsLoader) head(loadParams, jsValue) (jsValue, error) {
	head := *l.module().head
	head.Links, head.Aliases, head.Terse = nil, nil, nil
	return l.value(asText(head)), nil
}

// resolveFor answers with a target's format, path and URL, or with why there is none.
func (l *jsLoader) resolveFor(p loadParams, _ jsValue) (jsValue, error) {
	target, err := l.resolve(p.Name, p.Path, p.Mode)
	if failed, ok := errors.AsType[*jsload.Error](err); ok {
		return l.value(asText(object{"code": failed.Code, "message": failed.Message, "url": failed.URL})), nil
	}
	return l.value(asText(object{"format": target.Format, "path": target.Path, "url": target.URL()})), nil
}

// resolveRequired is resolveFor without JSON, which would be a sixth of a large server's
// start. It takes "FILE\0NAME", and answers "FORMAT\0PATH" or "\0CODE\0MESSAGE".
func (l *jsLoader) resolveRequired(_ loadParams, data jsValue) (jsValue, error) {
	from, name, _ := strings.Cut(string(l.text(data, sandbox.MaxRequestHead)), "\x00")
	target, err := l.resolve(name, from, jsload.Require)
	if failed, ok := errors.AsType[*jsload.Error](err); ok {
		return l.value("\x00" + failed.Code + "\x00" + failed.Message), nil
	}
	return l.value(string(target.Format) + "\x00" + target.Path), nil
}

// given returns the code that came with an operation.
func (l *jsLoader) given(data jsValue) []byte { return jsload.Source(l.text(data, jspack.MaxFileSize)) }

func (l *jsLoader) eval(name string, source []byte, flags uint64) jsValue {
	file := l.store([]byte(name))
	defer l.call("wasm_free", file)
	return l.with("qjs_eval", source, file, flags)
}

func (l *jsLoader) plainScript(p loadParams, data jsValue) (jsValue, error) {
	return l.eval(p.Path, l.given(data), 0), nil
}

// commonJS returns the function of a file, or of the code given for it. For an ES
// module it returns undefined.
func (l *jsLoader) commonJS(p loadParams, data jsValue) (_ jsValue, err error) {
	var source []byte
	if l.is("qjs_is_string", data) {
		source = l.given(data)
	} else if source, err = l.source(p.Path); err != nil {
		return 0, err
	}
	wrapped := slices.Concat([]byte("(function (exports, require, module, __filename, __dirname) {"), source, []byte("\n})"))
	var function jsValue
	if slices.ContainsFunc(l.module().head.Terse, func(folder string) bool { return strings.HasPrefix(p.Path, jspack.AppPath+"/"+folder+"/") }) {
		function = l.evalTersely(p.Path, wrapped)
	} else {
		function = l.eval(p.Path, wrapped, 0)
	}
	if l.is("qjs_is_exception", function) && jsload.Scan(source).IsModule {
		thrown, _ := l.settle(function)
		l.free(thrown)
		return l.value(nil), nil
	}
	return function, nil
}

// evalTersely evaluates a script whose functions do not keep their text. The
// engine copies that for each function, and again for each one around it.
func (l *jsLoader) evalTersely(name string, source []byte) jsValue {
	file, out := l.store([]byte(name)), l.scratch[l.depth]
	code := uint64(uint32(l.with("qjs_compile", source, file, 0, stripSource, out)))
	l.call("wasm_free", file)
	if code == 0 {
		thrown := l.call("qjs_get_exception")
		defer l.free(thrown)
		return l.call("qjs_throw", thrown)
	}
	defer l.call("wasm_free", code)
	return l.call("qjs_eval_bytecode", code, l.word(out))
}

// plainModule parses an ES module with all that it imports. If it is to run, the
// result is what the platform makes of its promise, which may have settled already.
func (l *jsLoader) plainModule(p loadParams, data jsValue) (jsValue, error) {
	handle := l.eval(p.Name, l.given(data), evalModule|compileOnly)
	if l.is("qjs_is_exception", handle) {
		return handle, nil
	} else if !p.Run {
		l.call("wasm_free", handle) // the engine keeps the module
		return l.value(nil), nil
	}
	// A handle points at a JSValue, which the engine's own functions take as 64 bits.
	module := binary.LittleEndian.Uint64(l.Bytes(handle, 8))
	promise := l.call("JS_EvalFunction", l.call("qjs_get_context_ptr"), module)
	binary.LittleEndian.PutUint64(l.Bytes(handle, 8), promise)
	if l.is("qjs_is_exception", handle) {
		return handle, nil
	}
	state, outcome := l.value(int(int32(l.call("qjs_promise_state", handle)))), l.call("qjs_promise_result", handle)
	result, threw := l.apply(l.entry("evaluated"), handle, state, outcome)
	if threw {
		defer l.free(result)
		return l.call("qjs_throw", result), nil
	}
	return result, nil
}
