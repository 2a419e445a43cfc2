package admit

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

const header = "\x00asm\x01\x00\x00\x00"

// A malformedError says that the bytes are no valid module.
type malformedError struct{ place, problem string }

func (e *malformedError) Error() string {
	return fmt.Sprintf("the module is malformed%s: %s; build or download it again", e.place, e.problem)
}

// within adds to a malformedError the place where it was found.
func within(place string, err error) error {
	if malformed, ok := errors.AsType[*malformedError](err); ok && malformed.place == "" {
		malformed.place = " in " + place
	}
	return err
}

// The proposals beyond WebAssembly 2.0 that a module may be built with.
const (
	featureExceptions  = "exception handling"
	featureTailCalls   = "tail calls"
	featureThreads     = "threads and shared memory"
	featureGC          = "garbage collection"
	featureTypedRefs   = "typed function references"
	featureMemory64    = "64-bit memory"
	featureMultiMemory = "multiple memories"
	featureRelaxedSIMD = "relaxed SIMD"
	featureWideMath    = "wide arithmetic"
	featurePageSizes   = "custom page sizes"
)

func (r *reader) unsupported(feature, evidence string) {
	r.fail(fmt.Errorf("the module uses %s (%s), which mcprun does not run; build it for WebAssembly 2.0, without that feature", feature, evidence))
}

// checkHeader says what a file is when it is not a core module.
func checkHeader(wasm []byte) error {
	starts := func(prefix string) bool { return bytes.HasPrefix(wasm, []byte(prefix)) }
	switch {
	case len(wasm) > MaxSize:
		return fmt.Errorf("the module is %d bytes, and the limit is %d MiB; build it without debug information", len(wasm), MaxSize>>20)
	case starts(header):
		return nil
	case len(wasm) == 0:
		return errors.New("the module is an empty file; build or download it again")
	case len(wasm) < len(header) && strings.HasPrefix(header, string(wasm)):
		return &malformedError{problem: "it is cut short inside its header"}
	case starts("\x00asm") && len(wasm) >= len(header) && wasm[6] == 1:
		return errors.New(`this is a Component Model binary, not a core module; set abi = "component", or ` + buildForWASI)
	case starts("\x00asm"):
		return &malformedError{problem: "its version is not 1"}
	case starts("\x7fELF"), starts("MZ"), starts("\xcf\xfa\xed\xfe"), starts("\xca\xfe\xba\xbe"):
		return errors.New("this is a native program, not a WebAssembly module; " + buildForWASI)
	case starts("(module"), starts(";;"):
		return errors.New("this is WebAssembly text, not a binary module; convert it with wat2wasm")
	case starts("\x1f\x8b"), starts("PK\x03\x04"), starts("\x28\xb5\x2f\xfd"):
		return errors.New("this is a compressed file, not a WebAssembly module; unpack it first")
	case starts("version https://git-lfs"):
		return errors.New("this is a Git LFS pointer, not a WebAssembly module; fetch the module with `git lfs pull`")
	}
	return errors.New(`this is not a WebAssembly module: it does not start with "\0asm"; ` + buildForWASI)
}

const buildForWASI = "build it for WASI preview 1 (Rust: --target wasm32-wasip1; Go: GOOS=wasip1 GOARCH=wasm; C: clang --target=wasm32-wasi)"

// checkToolchain recognises, by an import, a module built for another kind of host.
func checkToolchain(i Import) error {
	named := func(prefix string) bool { return strings.HasPrefix(i.Name, prefix) }
	var build, fix string
	switch {
	case i.Module == MeterModule:
		return fmt.Errorf("the module imports %q from %q, which is reserved for the host; remove that import", i.Name, i.Module)
	case named("__wbindgen_"), named("__wbg_"), strings.HasPrefix(i.Module, "__wbindgen_"):
		build, fix = "a wasm-bindgen build, which needs JavaScript around it", "build it with --target wasm32-wasip1 and without wasm-bindgen"
	case i.Module == "env" && (named("emscripten_") || named("_emscripten_") || named("__syscall_")),
		i.Module == "a" && len(i.Name) <= 2: // Emscripten's minified imports
		build, fix = "an Emscripten build, which needs JavaScript around it", "build it with wasi-sdk or clang --target=wasm32-wasi"
	case i.Module == "rb-js-abi-host":
		build, fix = "a Ruby build for JavaScript hosts", "take one that runs as a WASI command"
	case i.Module == "gojs", i.Module == "go" && named("runtime."):
		build, fix = "a Go build for browsers (GOOS=js)", "build it with GOOS=wasip1 GOARCH=wasm"
	case i.Module == "wasi_unstable", strings.HasPrefix(i.Module, "wasi:"):
		build, fix = "a build for another version of WASI", buildForWASI
	default:
		return nil
	}
	return fmt.Errorf("this is %s (it imports %q from %q); %s", build, i.Name, i.Module, fix)
}

// refuseInstruction fails with the name of an instruction that is not in WebAssembly 2.0.
func (r *reader) refuseInstruction(op byte) {
	known, ok := map[byte][2]string{
		0x06: {featureExceptions, "try"},
		0x07: {featureExceptions, "catch"},
		0x08: {featureExceptions, "throw"},
		0x09: {featureExceptions, "rethrow"},
		0x0a: {featureExceptions, "throw_ref"},
		0x12: {featureTailCalls, "return_call"},
		0x13: {featureTailCalls, "return_call_indirect"},
		0x14: {featureTypedRefs, "call_ref"},
		0x15: {featureTypedRefs, "return_call_ref"},
		0x18: {featureExceptions, "delegate"},
		0x19: {featureExceptions, "catch_all"},
		0x1f: {featureExceptions, "try_table"},
		0xd3: {featureGC, "ref.eq"},
		0xd4: {featureTypedRefs, "ref.as_non_null"},
		0xd5: {featureTypedRefs, "br_on_null"},
		0xd6: {featureTypedRefs, "br_on_non_null"},
		0xfb: {featureGC, "a struct, array or cast instruction"},
		0xfe: {featureThreads, "an atomic instruction"},
	}[op]
	if ok {
		r.unsupported(known[0], known[1])
		return
	}
	r.malformed("it has the unknown instruction 0x%02x", op)
}
