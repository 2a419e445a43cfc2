package runtime

import (
	"crypto/sha256"
	"fmt"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/manifest"
)

// sleeper waits until a clock is ahead by some nanoseconds, as CPython's time.sleep
// does. It traps if that fails, ends early, or changes the subscription.
func sleeper(clock int32, ahead int64) []byte {
	const load64, add64, less64, differ64 = "\x29\x03\x00", "\x7c", "\x54", "\x52"
	const timeout, deadline, now = 24, 200, 208
	m := &w.Module{Pages: 1}
	poll, read := m.WASI("poll_oneoff", w.I32+w.I32+w.I32+w.I32), m.WASI("clock_time_get", w.I32+w.I64+w.I32)
	value := func(at int32) w.Code { return w.Const(at) + load64 }
	trapIf := w.If(w.Unreachable)
	m.Func("_start", "", "",
		w.Call(read, w.Const(clock), w.Const64(0), w.Const(now)), trapIf,
		w.Const(deadline), value(now), w.Const64(ahead), add64, w.Store64,
		w.Const(16), w.Const(clock), w.Store, w.Const(timeout), value(deadline), w.Store64, w.Const(40), w.Const(1), w.Store,
		w.Call(poll, w.Const(0), w.Const(64), w.Const(1), w.Const(128)), trapIf,
		w.Call(read, w.Const(clock), w.Const64(0), w.Const(now)), trapIf,
		value(now), value(deadline), less64, trapIf,
		value(timeout), value(deadline), differ64, trapIf,
	)
	return m.Bytes()
}

func TestAProgramCanSleepUntilAGivenTime(t *testing.T) {
	m, err := manifest.Parse([]byte(`
		name = "sleeper"
		version = "1.0.0"
		description = "A test."
		abi = "command"
		tools = [{ name = "run", description = "Runs.", risk = "read" }]`))
	if err != nil {
		t.Fatal(err)
	}
	r := New(Options{})
	defer r.Close()
	const realtime, monotonic = 0, 1
	for _, clock := range []int32{realtime, monotonic} {
		for _, ahead := range []int64{20e6, -1} {
			wasm := sleeper(clock, ahead)
			p := r.Plugin(Spec{Manifest: m, Module: Module{fmt.Sprintf("%x", sha256.Sum256(wasm)), func() ([]byte, error) { return wasm, nil }}})
			if err := runTiny(p); err != nil {
				t.Errorf("clock %d, %d ns ahead: %v", clock, ahead, err)
			}
			p.Close()
		}
	}
}
