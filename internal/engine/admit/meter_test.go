package admit

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"pgregory.net/rapid"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
)

func newRuntime(t testing.TB, tick func(meter uint64) uint64) wazero.Runtime {
	t.Helper()
	ctx := context.Background()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2|experimental.CoreFeaturesExtendedConst))
	t.Cleanup(func() { r.Close(ctx) })
	i64 := []api.ValueType{api.ValueTypeI64}
	_, err := r.NewHostModuleBuilder(MeterModule).NewFunctionBuilder().
		WithGoFunction(api.GoFunc(func(_ context.Context, stack []uint64) { stack[0] = tick(stack[0]) }), i64, i64).
		Export(MeterFunc).Instantiate(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var errStopped = errors.New("stopped")

// run admits m and calls its export "run", stopping it at the given tick.
func run(t *testing.T, m *w.Module, stopAt int) (api.Module, []uint64, error) {
	t.Helper()
	r := newRuntime(t, func(meter uint64) uint64 {
		meter, err := Tick(meter)
		if err != nil {
			panic(err)
		}
		if stopAt--; stopAt == 0 {
			panic(errStopped)
		}
		return meter
	})
	wasi_snapshot_preview1.MustInstantiate(t.Context(), r)
	module, err := r.Instantiate(t.Context(), mustAdmit(t, m.Bytes()).Wasm)
	if err != nil {
		t.Fatal(err)
	}
	results, err := module.ExportedFunction("run").Call(t.Context())
	return module, results, err
}

func mustAdmit(t testing.TB, wasm []byte) *Module {
	t.Helper()
	admitted, err := Admit(wasm)
	if err != nil {
		t.Fatal(err)
	}
	return admitted
}

// increment adds one to the word at address 0.
func increment() w.Code { return w.Const(0) + w.Const(0) + w.Load + w.Const(1) + w.Add + w.Store }

func jump(to int32, label int) w.Code { return w.Const(to) + w.Set(0) + w.Br(label) }

func TestEndlessWorkReachesTheHost(t *testing.T) {
	for name, test := range map[string]struct {
		build     func(*w.Module) w.Code
		maxRounds uint32
	}{
		"a loop": {func(*w.Module) w.Code { return w.Forever(increment()) }, fuelPerTick},
		"calls without a loop": {func(m *w.Module) w.Code {
			f := m.Func("", "", "", increment())
			for range 60 {
				f = m.Func("", "", "", w.Call(f), w.Call(f))
			}
			return w.Call(f)
		}, fuelPerTick},
		"bulk memory": {func(*w.Module) w.Code {
			return w.Forever(increment(), w.Const(8), w.Const(0), w.Const(16<<20), w.MemoryFill)
		}, 3},
		"an import": {func(m *w.Module) w.Code {
			return w.Forever(increment(), w.Call(m.WASI("sched_yield", "")), w.Drop)
		}, 3},
		"an import through a table": {func(m *w.Module) w.Code {
			m.Tables = []w.Code{"\x70\x00\x01"}
			m.Element(0, m.WASI("sched_yield", ""))
			return w.Forever(increment(), w.Const(0), "\x11\x00\x00", w.Drop)
		}, 3},
		"a jump backward through a dispatch": {func(*w.Module) w.Code {
			return w.Loop(w.Block(w.Block(w.Get(0), "\x0e\x02\x00\x01\x01"), increment(), w.Loop(jump(0, 2))))
		}, fuelPerTick},
	} {
		t.Run(name, func(t *testing.T) {
			m := &w.Module{Pages: 300, Locals: 1}
			m.Func("run", "", "", test.build(m))
			module, _, err := run(t, m, 3)
			if !errors.Is(err, errStopped) {
				t.Fatalf("got %v, want to stop it", err)
			}
			if rounds, _ := module.Memory().ReadUint32Le(0); rounds == 0 || rounds > test.maxRounds {
				t.Errorf("it ran %d rounds in three ticks, want 1 to %d", rounds, test.maxRounds)
			}
		})
	}
}

func TestRecursionIsBounded(t *testing.T) {
	recurse := func(depth int32) error {
		m := &w.Module{}
		f := m.Func("", w.I32, "", w.Get(0), w.If(w.Call(m.Next(), w.Get(0), w.Const(1), w.Sub)))
		m.Func("run", "", "", w.Call(f, w.Const(depth)))
		_, _, err := run(t, m, -1)
		return err
	}
	if err := recurse(100_000); err != nil {
		t.Errorf("deep recursion that ends: %v", err)
	}
	if err := recurse(-1); !errors.Is(err, ErrStack) {
		t.Errorf("runaway recursion: got %v, want %v", err, ErrStack)
	}
}

func TestEveryWayOutOfAFunctionPopsItsFrame(t *testing.T) {
	for name, exit := range map[string]w.Code{
		"end": "", "return": w.Block(w.Return), "br": w.Br(0),
		"br_if": w.Const(1) + w.BrIf(0), "br_table": w.Const(0) + "\x0e\x00\x00",
	} {
		m := &w.Module{Pages: 1}
		f := m.Func("", "", "", w.Call(m.Func("", "", "")), exit)
		m.Func("run", "", "", w.Forever(w.Call(f)))
		if _, _, err := run(t, m, 100); !errors.Is(err, errStopped) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWASIArgumentsAreBounded(t *testing.T) {
	for _, test := range []struct {
		name           string
		params, param  int
		limit, refusal int32
	}{
		{"poll_oneoff", 4, 2, maxSubscriptions, errnoInvalid},
		{"fd_write", 4, 2, maxBuffers, errnoInvalid},
		{"path_unlink_file", 3, 2, maxPathBytes, errnoNameTooLong},
		{"path_rename", 6, 5, maxPathBytes, errnoNameTooLong},
	} {
		for _, value := range []int32{test.limit, test.limit + 1, -1} {
			m := &w.Module{Pages: 2}
			args := make([]w.Code, test.params)
			for i := range args {
				args[i] = w.Const(1)
			}
			args[test.param] = w.Const(value)
			m.Func("run", "", w.I32, w.Call(m.WASI(test.name, strings.Repeat(w.I32, test.params)), args...))
			_, results, err := run(t, m, -1)
			if err != nil {
				t.Fatal(err)
			}
			if refused := int32(results[0]) == test.refusal; refused != (value != test.limit) {
				t.Errorf("%s with %d gave errno %d", test.name, value, results[0])
			}
		}
	}
}

func TestAWriteOfTooMuchIsShort(t *testing.T) {
	const size = 10 << 20
	for buffers, want := range map[int32]uint32{0: 0, 1: size, 3: 3 * size, 7: 7 * size, maxBuffers: 7 * size} {
		m := &w.Module{Pages: size / pageSize}
		m.Data(8, strings.Repeat("\x00\x00\x00\x00\x00\x00\xa0\x00", maxBuffers))
		m.Func("run", "", w.I32, w.Call(m.WASI("fd_write", strings.Repeat(w.I32, 4)), w.Const(1), w.Const(8), w.Const(buffers), w.Const(0)))
		module, _, err := run(t, m, -1)
		if written, _ := module.Memory().ReadUint32Le(0); err != nil || written != want {
			t.Errorf("%d buffers: wrote %d, %v; want %d", buffers, written, err, want)
		}
	}
}

func TestTablesStopGrowing(t *testing.T) {
	for slots, want := range map[int32]int32{1000: 1, maxTableEntries: -1} {
		m := &w.Module{Tables: []w.Code{"\x70\x00\x01"}}
		m.Func("run", "", w.I32, w.NullFunc, w.Const(slots), w.TableGrow)
		if _, results, err := run(t, m, -1); err != nil || int32(results[0]) != want {
			t.Errorf("growing by %d gave %v, %v; want %d", slots, results, err, want)
		}
		if got := mustAdmit(t, m.Bytes()).TableBytes; got != maxTableEntries*tableSlotBytes {
			t.Errorf("TableBytes is %d", got)
		}
	}
}

// randomDispatch is a function in the shape that Go compiles to. Each step
// folds its number into the result and jumps anywhere, 50 times at most.
func randomDispatch(t *rapid.T) []byte {
	steps := rapid.IntRange(1, 6).Draw(t, "steps")
	table := "\x0e" + w.Uint(steps)
	for range steps + 1 {
		table += w.Uint(rapid.IntRange(0, steps-1).Draw(t, "target"))
	}
	code := w.Get(0) + table
	for step := range steps {
		code = w.Block(code) + w.Get(1) + w.Const(31) + "\x6c" + w.Const(int32(step)+1) + w.Add + w.Set(1) +
			w.Get(2) + w.Const(1) + w.Add + w.Set(2) + w.Const(50) + w.Get(2) + w.Less + w.If(w.Get(1), w.Return)
		nesting := rapid.IntRange(0, 3).Draw(t, "nesting")
		leap := w.Const(rapid.Int32Range(-1, int32(steps)).Draw(t, "to")) +
			w.Set(rapid.SampledFrom([]int{0, 0, 0, 3}).Draw(t, "local")) + w.Br(steps-1-step+nesting)
		for range nesting {
			leap = w.Block(leap)
		}
		if rapid.Bool().Draw(t, "jumps") {
			code += leap
		}
	}
	m := &w.Module{Locals: 4}
	m.Func("run", "", w.I32, w.Loop(code), w.Get(1))
	return m.Bytes()
}

func TestShortcutsKeepTheOrderOfJumps(t *testing.T) {
	r := newRuntime(t, func(uint64) uint64 { return fullTank })
	rapid.Check(t, func(rt *rapid.T) {
		result := func(wasm []byte) uint32 {
			module, err := r.Instantiate(t.Context(), wasm)
			if err != nil {
				rt.Fatal(err)
			}
			defer module.Close(t.Context())
			results, err := module.ExportedFunction("run").Call(t.Context())
			if err != nil {
				rt.Fatal(err)
			}
			return uint32(results[0])
		}
		wasm := randomDispatch(rt)
		if got, want := result(mustAdmit(t, wasm).Wasm), result(wasm); got != want {
			rt.Fatalf("got %d, want %d", got, want)
		}
	})
}
