package runtime

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/engine"
	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/manifest"
)

// tinyPlugin runs a module's export "run" as the tool of that name.
func tinyPlugin(t testing.TB, r *Runtime, m *w.Module) *Plugin {
	t.Helper()
	parsed, err := manifest.Parse([]byte(`
		name = "tiny"
		version = "1.0.0"
		description = "A test."
		module = "plugin.wasm"
		abi = "function"
		[[tools]]
		name = "run"
		description = "Runs."
		risk = "read"`))
	if err != nil {
		t.Fatal(err)
	}
	wasm := m.Bytes()
	p := r.Plugin(Spec{Manifest: parsed, Module: Module{fmt.Sprintf("%x", sha256.Sum256(wasm)), func() ([]byte, error) { return wasm, nil }}})
	t.Cleanup(p.Close)
	return p
}

func runTiny(p *Plugin) error {
	_, err := p.CallTool(context.Background(), nil, "run", nil)
	return err
}

// growing takes so many MiB more at each call, and traps if it cannot.
func growing(mib int32) *w.Module {
	m := &w.Module{}
	m.Func("run", "", w.I32, w.Const(mib*16), w.MemoryGrow, w.Const(-1), w.Equal, w.If(w.Unreachable), w.Const(0))
	return m
}

func sharedMemory(r *Runtime) uint64 {
	r.shares.mu.Lock()
	defer r.shares.mu.Unlock()
	return r.shares.memory >> 20
}

func TestAnIdleInstanceIsDroppedUnlessItIsForeign(t *testing.T) {
	r := New(Options{})
	r.idleTime = 20 * time.Millisecond
	ordinary, foreign := tinyPlugin(t, r, growing(20)), tinyPlugin(t, r, growing(9))
	foreign.spec.Manifest.Foreign = true
	for range 2 {
		if err := errors.Join(runTiny(foreign), runTiny(ordinary)); err != nil {
			t.Fatal(err)
		}
	}
	for deadline := time.Now().Add(time.Minute); sharedMemory(r) != 1+2*9; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d MiB are held, want the foreign plugin's alone", sharedMemory(r))
		}
	}
	if r.Close(); sharedMemory(r) != 0 {
		t.Errorf("%d MiB are held after Close", sharedMemory(r))
	}
}

func TestSharedMemoryIsReclaimedAndThenRationed(t *testing.T) {
	r := New(Options{})
	r.shares = newShares(128 << 20)
	first, second, third := tinyPlugin(t, r, growing(60)), tinyPlugin(t, r, growing(94)), tinyPlugin(t, r, growing(10))
	second.spec.Manifest.Foreign = true // so that it keeps its memory
	if err := errors.Join(runTiny(first), runTiny(second)); err != nil || sharedMemory(r) != 95 {
		t.Fatalf("got %v with %d MiB held; want the idle instance dropped", err, sharedMemory(r))
	}
	if err := runTiny(third); err == nil || !strings.Contains(err.Error(), "128MiB that all plugins share") {
		t.Errorf("another large plugin: got %v", err)
	}
	if err := runTiny(tinyPlugin(t, r, growing(2))); err != nil {
		t.Errorf("a small plugin: %v", err)
	}
}

func TestARaisedLimitIsNotTakenFromOthers(t *testing.T) {
	s := newShares(maxSharedMemory)
	large, other := newShare(manifest.Limits{Memory: 4 << 30}), newShare(manifest.DefaultLimits())
	if !s.takeMemory(&large, 4<<30) || !s.takeMemory(&other, 256<<20) || s.takeMemory(&large, 4<<30) {
		t.Errorf("want one large instance beside an ordinary one, and not two; %d bytes are shared", s.memory)
	}
}

func TestABusyPluginCannotTakeEveryTurn(t *testing.T) {
	s := newShares(0)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	var busy share
	for s.startCall(ended, &busy) {
	}
	others := make([]share, maxCalls)
	started := 0
	for s.startCall(ended, &others[started]) {
		started++
	}
	if busy.calls != maxBusyCalls || started != maxCalls-maxBusyCalls {
		t.Fatalf("the busy plugin started %d calls and the others %d", busy.calls, started)
	}
	// The turn that comes free goes to the later call, whose plugin has none.
	s.waiting = []*waiter{{&busy, make(chan struct{})}, {&others[started], make(chan struct{})}}
	if s.endCall(&busy); others[started].calls != 1 || len(s.waiting) != 1 {
		t.Errorf("the turn went elsewhere")
	}
}

func TestALogThatNobodyReadsDoesNotHoldACall(t *testing.T) {
	var lines atomic.Int32
	r := New(Options{Log: func(_, _, _ string) { lines.Add(1); <-t.Context().Done() }})
	m := &w.Module{Pages: 1}
	write := m.WASI("fd_write", strings.Repeat(w.I32, 4))
	m.Data(0, "\x10\x00\x00\x00\x06\x00\x00\x00")
	m.Data(16, "a\nb\nc\n")
	m.Func("run", "", w.I32, w.Call(write, w.Const(2), w.Const(0), w.Const(1), w.Const(8)))
	if err := runTiny(tinyPlugin(t, r, m)); err != nil || lines.Load() > 1 {
		t.Errorf("got %v after %d lines", err, lines.Load())
	}
}

func TestAGuestWithoutTheKernelIsCalledDirectly(t *testing.T) {
	m := &w.Module{Pages: 1}
	m.Import(engine.HostModule, "input", "", w.I32)
	output := m.Import(engine.HostModule, "output", w.I32+w.I32, "")
	next := w.Const(0) + w.Const(0) + w.Load + w.Const(1) + w.Add + w.Store
	m.Func("_initialize", "", "", w.Const(0), w.Const('0'), w.Store)
	m.Func("run", "", w.I32, next, w.Const(0), w.Load, w.Const('4'), w.Equal, w.If(w.Unreachable),
		w.Call(output, w.Const(0), w.Const(1)), w.Const(0))
	p := tinyPlugin(t, New(Options{}), m)
	for _, want := range []string{"1", "2", "3", "the plugin crashed: unreachable", "1"} {
		got := ""
		if result, err := p.CallTool(t.Context(), nil, "run", nil); err != nil {
			got = err.Error()
		} else {
			got = result.Content[0].(*mcp.TextContent).Text
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if held := sharedMemory(p.runtime); held != 0 {
		t.Errorf("%d MiB are held, so the guest has a kernel, and calls are slower than they need be", held)
	}
}

func TestExtismsVariableIsLeftAloneAndHasNoEffect(t *testing.T) {
	t.Setenv("EXTISM_ENABLE_WASI_OUTPUT", "1")
	var logged string
	m := &w.Module{Pages: 1}
	write := m.WASI("fd_write", strings.Repeat(w.I32, 4))
	m.Data(0, "\x10\x00\x00\x00\x06\x00\x00\x00")
	m.Data(16, "hello\n")
	m.Func("run", "", w.I32, w.Call(write, w.Const(1), w.Const(0), w.Const(1), w.Const(8)))
	heard := make(chan string, 1)
	if err := runTiny(tinyPlugin(t, New(Options{Log: func(_, _, line string) { heard <- line }}), m)); err != nil {
		t.Fatal(err)
	}
	select {
	case logged = <-heard:
	case <-time.After(time.Minute):
	}
	if logged != "hello" || os.Getenv("EXTISM_ENABLE_WASI_OUTPUT") != "1" {
		t.Errorf("the log got %q", logged)
	}
}

func BenchmarkEmptyCall(b *testing.B) {
	p := tinyPlugin(b, New(Options{}), growing(0))
	for b.Loop() {
		if err := runTiny(p); err != nil {
			b.Fatal(err)
		}
	}
}
