package component

import (
	"errors"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
)

// counted is a host's resource that counts how often it is dropped.
type counted struct{ drops int }

func (c *counted) Drop() { c.drops++ }

// keeper imports a resource and "make", which returns a list of them. Its
// exports call that, drop a handle by its number, and take a borrow that they
// drop or keep.
func keeper() *builder {
	b := &builder{}
	r := b.importing("r", sortType, "\x01")
	own, borrow := valueOf(b.define("\x69", w.Uint(r))), valueOf(b.define("\x68", w.Uint(r)))
	maker := b.lower(b.importing("make", sortFunc, w.Uint(b.funcType(valueOf(b.define("\x70", own))))), b.heap(16, utf8Strings)...)
	m := &w.Module{}
	callMake, callDrop := m.Import("", "make", w.I32, ""), m.Import("", "drop", w.I32, "")
	m.Func("make", "", "", w.Call(callMake, w.Const(8)))
	m.Func("drop", w.I32, "", w.Call(callDrop, w.Get(0)))
	m.Func("borrow", w.I32, "", w.Call(callDrop, w.Get(0)))
	m.Func("keep", w.I32, "")
	m.Func("give", w.I32, w.I32, w.Get(0))
	core := b.start(b.module(m.Bytes()), with("make", sortCoreFunc, maker), with("drop", sortCoreFunc, b.resourceFunc(3, r)))
	b.run(core, "make", b.funcType(""))
	b.run(core, "drop", b.funcType("", u32Code))
	b.run(core, "borrow", b.funcType("", borrow))
	b.run(core, "keep", b.funcType("", borrow))
	b.run(core, "give", b.funcType(own, u32Code))
	return b
}

func startKeeper(t *testing.T, n int) (*Instance, []*counted) {
	objects, values := make([]*counted, n), make([]Value, n)
	for i := range objects {
		objects[i] = &counted{}
		values[i] = objects[i]
	}
	return mustStart(t, keeper(), Host{"": {"make": func(*Instance, []Value) (Value, error) { return values, nil }}}), objects
}

func (in *Instance) mustCall(t *testing.T, name string, args ...Value) Value {
	t.Helper()
	result, err := in.Func("", name).Call(args...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (in *Instance) failingCall(t *testing.T, want, name string, args ...Value) {
	t.Helper()
	_, err := in.Func("", name).Call(args...)
	wantError(t, err, want)
}

func TestAHostsResourceIsDroppedOnceByWhoeverOwnsIt(t *testing.T) {
	in, objects := startKeeper(t, 3)
	lent := &counted{}
	in.mustCall(t, "make")
	in.mustCall(t, "drop", uint32(1))
	in.mustCall(t, "borrow", lent)
	if given := in.mustCall(t, "give", uint32(2)); given != objects[1] || objects[0].drops != 1 || objects[2].drops != 0 {
		t.Errorf("got %v back, and the drops %v and %v", given, objects[0], objects[2])
	}
	in.failingCall(t, "unknown handle 1", "drop", uint32(1))
	in.failingCall(t, "unknown handle 1", "make") // it has trapped
	in.Close()
	if objects[0].drops != 1 || objects[1].drops != 0 || objects[2].drops != 1 || lent.drops != 0 {
		t.Errorf("the drops are %v, %v, %v and %v", objects[0], objects[1], objects[2], lent)
	}
}

func TestABorrowMustBeDroppedBeforeTheCallReturns(t *testing.T) {
	in, _ := startKeeper(t, 0)
	in.failingCall(t, "borrowed", "keep", &counted{})
}

func TestHandlesAreBoundedAndNoneIsLostAtTheLimit(t *testing.T) {
	in, _ := startKeeper(t, maxHandles)
	in.mustCall(t, "make")
	in, objects := startKeeper(t, maxHandles+2)
	in.failingCall(t, "limit of 100000 handles", "make")
	in.Close()
	for i, object := range objects {
		if object.drops != 1 {
			t.Fatalf("resource %d was dropped %d times", i, object.drops)
		}
	}
}

// lender defines a resource. Its destructor calls the host's "gone", and then
// makes and drops the resource whose number is one less, down to zero.
func lender() *builder {
	b := &builder{}
	gone := b.lower(b.importing("gone", sortFunc, w.Uint(b.funcType("", u32Code))))
	shim := b.start(b.module(indirect()))
	r := b.export("r", sortType, b.define("\x3f\x7f\x01", w.Uint(b.from(shim, sortCoreFunc, "call"))))
	m := &w.Module{}
	callGone, callNew, callDrop := m.Import("", "gone", w.I32, ""), m.Import("", "new", w.I32, w.I32), m.Import("", "drop", w.I32, "")
	m.Func("destroy", w.I32, "", w.Call(callGone, w.Get(0)), w.Get(0), w.If(w.Call(callDrop, w.Call(callNew, w.Get(0), w.Const(1), w.Sub))))
	m.Func("new", w.I32, w.I32, w.Call(callNew, w.Get(0)))
	m.Func("rep", w.I32, w.I32, w.Get(0))
	core := b.start(b.module(m.Bytes()), with("gone", sortCoreFunc, gone), with("new", sortCoreFunc, b.resourceFunc(2, r)), with("drop", sortCoreFunc, b.resourceFunc(3, r)))
	b.fill(shim, b.from(core, sortCoreFunc, "destroy"))
	b.run(core, "new", b.funcType(valueOf(b.define("\x69", w.Uint(r))), u32Code))
	b.run(core, "rep", b.funcType(u32Code, valueOf(b.define("\x68", w.Uint(r)))))
	return b
}

func TestAGuestsResourceIsLentByItsNumberAndDestroyedToABoundedDepth(t *testing.T) {
	destroyed := 0
	in := mustStart(t, lender(), Host{"": {"gone": func(*Instance, []Value) (Value, error) { destroyed++; return nil, nil }}})
	r := in.mustCall(t, "new", uint32(150)).(*Resource)
	if rep := in.mustCall(t, "rep", r); rep != uint32(150) {
		t.Errorf("got %v", rep)
	}
	if err := r.Drop(); err != nil || destroyed != 151 {
		t.Errorf("%d were destroyed: %v", destroyed, err)
	}
	wantError(t, r.Drop(), "has been dropped")
	wantError(t, in.mustCall(t, "new", uint32(1_000_000)).(*Resource).Drop(), "call stack")
}

func TestTheHostCannotReenterAndItsErrorsComeBack(t *testing.T) {
	denied := errors.New("denied")
	for want, next := range map[string]HostFunc{
		"while it was running": func(in *Instance, args []Value) (Value, error) {
			_, _ = in.Func("", "f").Call(args...)
			return args[0], nil
		},
		"denied":                        func(*Instance, []Value) (Value, error) { return nil, denied },
		"denied (recovered":             func(*Instance, []Value) (Value, error) { panic(denied) },
		"not that function's":           func(_ *Instance, args []Value) (Value, error) { return args[0].(string), nil },
		`"next", which mcprun does not`: nil,
	} {
		_, err := mustStart(t, relay(&Type{Kind: U32}, utf8Strings), Host{"": {"next": next}}).Func("", "f").Call(uint32(1))
		if wantError(t, err, want); errors.Is(err, denied) != (want[0] == 'd') {
			t.Errorf("%v wraps the wrong error", err)
		}
	}
}

func TestPostReturnRunsAfterLiftingAndCannotCallOut(t *testing.T) {
	b := &builder{}
	out := b.lower(b.importing("out", sortFunc, w.Uint(b.funcType(""))))
	m := &w.Module{Pages: 1}
	callOut := m.Import("", "out", "", "")
	m.Data(0, "\x08\x00\x00\x00\x02\x00\x00\x00hi")
	m.Func("wipes", "", w.I32, w.Call(callOut), w.Const(0))
	m.Func("wipe", w.I32, "", w.Const(8), w.Const(0), w.Store)
	m.Func("leaves", "", w.I32, w.Const(0))
	m.Func("leave", w.I32, "", w.Call(callOut))
	core := b.start(b.module(m.Bytes()), with("out", sortCoreFunc, out))
	for _, post := range []string{"wipe", "leave"} {
		b.run(core, post+"s", b.funcType(stringCode), "\x03"+w.Uint(b.from(core, sortCoreMemory, "memory")), "\x05"+w.Uint(b.from(core, sortCoreFunc, post)))
	}
	in := mustStart(t, b, Host{"": {"out": func(*Instance, []Value) (Value, error) { return nil, nil }}})
	if first, second := in.mustCall(t, "wipes"), in.mustCall(t, "wipes"); first != "hi" || second != "\x00\x00" {
		t.Errorf("got %q and then %q", first, second)
	}
	in.failingCall(t, "called out", "leaves")
}
