package component

import (
	"context"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

func wantLimit(t *testing.T, err error, limit string) {
	t.Helper()
	if e, ok := errors.AsType[*sandbox.LimitError](err); !ok || e.Limit != limit {
		t.Errorf("got %v, want the %s limit", err, limit)
	}
}

func TestAllMemoriesCountAgainstOneLimit(t *testing.T) {
	const pagesPerMiB = 16
	memories := func(n int) Module {
		b, m := &builder{}, &w.Module{Pages: 3 * pagesPerMiB}
		m.Func("grow", w.I32, w.I32, w.Get(0), w.MemoryGrow)
		module, typ := b.module(m.Bytes()), b.funcType("\x7a", u32Code)
		for i := range n {
			b.export(typeName(i), sortFunc, b.lift(b.from(b.start(module), sortCoreFunc, "grow"), typ))
		}
		return newModule(t, compile.Compiler{}, "", b.bytes())
	}
	box := newSandbox(t)
	box.Limits.Memory = 10 << 20
	_, err := enter(t.Context(), t, memories(4), box, nil)
	wantLimit(t, err, "memory")
	in, err := enter(t.Context(), t, memories(2), box, nil)
	if err != nil {
		t.Fatal(err)
	}
	first, second := in.mustCall(t, "t0", uint32(2*pagesPerMiB)), in.mustCall(t, "t1", uint32(2*pagesPerMiB))
	if first != int32(3*pagesPerMiB) || second != int32(-1) || in.MemoryRefused() == nil {
		t.Errorf("growing gave %v and then %v", first, second)
	}
	if in.Close(); box.Memory.(*account).held != 0 {
		t.Errorf("%d bytes are still held", box.Memory.(*account).held)
	}
}

func TestATableCountsAtItsLargestIfAnotherModuleCanGrowIt(t *testing.T) {
	for _, grows := range []bool{false, true} {
		body := map[bool]w.Code{true: w.NullFunc + w.Const(1) + w.TableGrow + w.Drop}[grows]
		b, box := &builder{}, newSandbox(t)
		table := b.from(b.start(b.module(indirect())), sortCoreTable, "table")
		b.start(b.module([]byte(w.Header+w.Section(1, "\x60\x00\x00")+w.Section(2, "\x00\x01t\x01\x70\x00\x01")+w.Section(3, "\x00")+w.Section(10, w.Sized("\x00"+body+"\x0b")))),
			with("t", sortCoreTable, table))
		box.Limits.Memory = 4 << 20
		if _, err := enter(t.Context(), t, newModule(t, compile.Compiler{}, "", b.bytes()), box, nil); grows {
			wantLimit(t, err, "memory")
		} else if err != nil {
			t.Error(err)
		}
	}
}

// ring exports "f", which recurses to the depth that it is given, through n modules in turn.
func ring(n int) *builder {
	b, m := &builder{}, &w.Module{}
	next := m.Import("", "next", w.I32, "")
	m.Func("f", w.I32, "", w.Get(0), w.If(w.Call(next, w.Get(0), w.Const(1), w.Sub)))
	shim, module := b.start(b.module(indirect())), b.module(m.Bytes())
	f := b.from(shim, sortCoreFunc, "call")
	for range n {
		f = b.from(b.start(module, with("next", sortCoreFunc, f)), sortCoreFunc, "f")
	}
	b.fill(shim, f)
	b.export("f", sortFunc, b.lift(f, b.funcType("", u32Code)))
	return b
}

func TestModulesShareOneStack(t *testing.T) {
	in := mustStart(t, ring(20), nil)
	in.mustCall(t, "f", uint32(100_000))
	_, err := in.Func("", "f").Call(uint32(400_000)) // a twentieth of that would fit in each
	wantLimit(t, err, sandbox.LimitStack)
}

// Each component recurses, returns, and only then calls the next: few frames
// are live, but every native stack keeps its size.
func TestNestedCallsShareOneStack(t *testing.T) {
	link := build(func(b *builder) {
		typ, m := b.funcType("", u32Code), &w.Module{}
		next := m.Import("", "next", w.I32, "")
		dive := m.Func("", w.I32, "", w.Get(0), w.If(w.Call(m.Next(), w.Get(0), w.Const(1), w.Sub)))
		m.Func("f", w.I32, "", w.Call(dive, w.Get(0)), w.Call(next, w.Get(0)))
		b.run(b.start(b.module(m.Bytes()), with("next", sortCoreFunc, b.lower(b.importing("next", sortFunc, w.Uint(typ))))), "f", typ)
	})
	b := &builder{}
	f, component := b.importing("next", sortFunc, w.Uint(b.funcType("", u32Code))), b.component(link)
	for range 60 {
		f = b.from(b.instantiate(component, with("next", sortFunc, f)), sortFunc, "f")
	}
	b.export("f", sortFunc, f)
	in := mustStart(t, b, mirror(new(Value)))
	in.mustCall(t, "f", uint32(1_000))
	_, err := in.Func("", "f").Call(uint32(10_000))
	wantLimit(t, err, sandbox.LimitStack)
}

func TestTheEndOfACallStopsALoopInAnyModule(t *testing.T) {
	for name, loop := range map[string]func(leaf, host int) w.Code{
		"alone":                  func(int, int) w.Code { return w.Forever() },
		"calling another module": func(leaf, _ int) w.Code { return w.Forever(w.Call(leaf)) },
		"calling the host":       func(_, host int) w.Code { return w.Forever(w.Call(host)) },
	} {
		for _, atStart := range []bool{false, true} {
			b, leaves, m := &builder{}, &w.Module{}, &w.Module{}
			leaves.Func("leaf", "", "")
			leaf, host := m.Import("", "leaf", "", ""), m.Import("", "end", "", "")
			if f := m.Func("f", "", "", w.Call(host), loop(leaf, host)); atStart {
				m.Start(f)
			}
			typ := b.funcType("")
			b.run(b.start(b.module(m.Bytes()), with("leaf", sortCoreFunc, b.from(b.start(b.module(leaves.Bytes())), sortCoreFunc, "leaf")),
				with("end", sortCoreFunc, b.lower(b.importing("end", sortFunc, w.Uint(typ))))), "f", typ)
			ctx, cancel := context.WithCancel(t.Context())
			in, err := enter(ctx, t, newModule(t, compile.Compiler{}, "", b.bytes()), newSandbox(t),
				Host{"": {"end": func(*Instance, []Value) (Value, error) { cancel(); return nil, nil }}})
			if !atStart && err == nil {
				_, err = in.Func("", "f").Call()
			}
			if cancel(); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestOverlappingStringsCannotMultiplyAMemory(t *testing.T) {
	// The memory is a list of strings, each of which is the same 64 KiB of zeros.
	const size = 64 << 10
	entry := binary.LittleEndian.AppendUint64(nil, size<<32|size)
	b, m := &builder{}, &w.Module{Pages: 2}
	callTake := m.Import("", "take", w.I32+w.I32, "")
	m.Data(8, strings.Repeat(string(entry), 4096))
	m.Func("return", w.I32, w.I32, w.Const(0), w.Const(8), w.Store, w.Const(4), w.Get(0), w.Store, w.Const(0))
	m.Func("pass", w.I32, "", w.Call(callTake, w.Const(8), w.Get(0)))
	// The import needs a memory before the module that calls it exists, so there are two.
	list, unused := valueOf(b.define("\x70"+stringCode)), b.lower(b.importing("unused", sortFunc, w.Uint(b.funcType("", u32Code, u32Code))))
	module := b.module(m.Bytes())
	first := b.start(module, with("take", sortCoreFunc, unused))
	memory := "\x03" + w.Uint(b.from(first, sortCoreMemory, "memory"))
	b.run(first, "return", b.funcType(list, u32Code), memory)
	b.run(b.start(module, with("take", sortCoreFunc, b.lower(b.importing("next", sortFunc, w.Uint(b.funcType("", list))), memory))), "pass", b.funcType("", u32Code))

	for name, want := range map[string]string{"return": "output limit of 64", "pass": "values of over 64 MiB"} {
		in := mustStart(t, b, mirror(new(Value)))
		for range 2 { // the budget is each call's
			in.mustCall(t, name, uint32(600))
		}
		in.failingCall(t, want, name, uint32(4096))
	}
}
