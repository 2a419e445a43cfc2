package limits

import (
	"strings"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestMemoryIsCountedOnceAndReturned(t *testing.T) {
	g := newGuest()
	alloc := g.Import(kernel, "alloc", w.I64, w.I64)
	g.tool("grow", w.Forever(w.Const(1), w.MemoryGrow, w.Const(-1), w.Equal, w.If(w.Unreachable)))
	g.tool("fill", w.Forever(take(mib)))
	g.tool("most", take(200*mib))
	g.tool("block", w.Call(alloc, w.Const64(100*mib)), w.Drop)
	s := serve(t, g)
	s.failsWithin(0, "wild_grow", "memory limit of 256MiB", "mcprun limit wild --memory 512MiB")
	s.whileCalmAnswers(func() { s.MustFail("wild_fill", nil, "memory limit of 256MiB") })

	// The kernel's memory comes out of the same allowance.
	s.MustCall("wild_most", nil)
	s.MustFail("wild_block", nil, "memory limit of 256MiB")
	s.MustCall("wild_block", nil)

	s.peakedBelow(256 * mib)
	if held := s.memory("VmRSS"); held > serverAllowance {
		t.Errorf("the server holds %d MiB after its large instances were dropped", held/mib)
	}
}

func TestTheRemedyRaisesTheLimit(t *testing.T) {
	g := newGuest()
	g.extra, g.Pages = "[limits]\nmemory = \"16MiB\"\n", 100*mib/page
	s := serve(t, g.program())
	_, remedy, _ := strings.Cut(s.MustFail("wild_run", nil, "memory limit of 16MiB"), "mcprun limit")
	s.home.MustRun(append([]string{"limit"}, strings.Fields(remedy)[:3]...)...)
	testkit.Eventually(t, "the running server follows", func() bool { return !s.Call("wild_run", nil).IsError })
}

func TestTablesCountAndCannotGrowWithoutBound(t *testing.T) {
	g := newGuest()
	g.Tables = []w.Code{"\x70\x00\x01"}
	g.tool("grow", w.Forever(w.NullFunc, w.Const(1<<16), w.TableGrow, w.Const(-1), w.Equal, w.If(w.Unreachable)))
	g.tool("some", w.NullFunc, w.Const(1000), w.TableGrow, w.Const(-1), w.Equal, w.If(w.Unreachable))
	g.tool("most", take(250*mib))
	s := serve(t, g)
	s.failsWithin(0, "wild_grow", "crashed")
	s.MustCall("wild_some", nil)
	s.MustFail("wild_most", nil, "memory limit") // 8 MiB are set aside for the table
	s.peakedBelow(0)
}

func TestRunawayRecursionIsStopped(t *testing.T) {
	g := newGuest()
	g.extra = "[limits]\nconcurrency = 32\n"
	down := g.Next()
	g.Func("", w.I32, "", w.Get(0), w.If(w.Call(down, w.Get(0), w.Const(1), w.Sub)))
	s := serve(t, g.tool("runaway", w.Call(down, w.Const(-1))).tool("deep", w.Call(down, w.Const(100_000))))
	s.failsWithin(0, "wild_runaway", "call stack limit of 16MiB", "recursed")
	s.MustCall("wild_deep", nil)
	s.whileCalmAnswers(func() {
		for _, text := range s.callAtOnce(32, "wild_runaway") {
			testkit.Contains(t, text, "call stack limit")
		}
	})
	s.peakedBelow(16 * 64 * mib)
}

func TestAnInputWithoutRoomIsAnError(t *testing.T) {
	g := newGuest()
	g.extra = "[limits]\nmemory = \"4MiB\"\n"
	s := serve(t, g.tool("run"))
	// The manifest declares no parameter, so give it one.
	dir := g.folder(t, "input")
	testkit.WriteFile(t, dir+"/plugin.toml", testkit.ReadFile(t, dir+"/plugin.toml")+`params.text = { type = "string", description = "Text." }`)
	s.home.MustRun("install", dir, "--unsigned", "--yes")
	s.Session = s.home.Connect(testkit.ClientOptions{})
	s.MustFail("input_run", map[string]any{"text": strings.Repeat("x", 5*mib)}, "memory limit of 4MiB")
	s.MustCall("input_run", map[string]any{"text": strings.Repeat("x", mib)})
}

func TestAGuestCannotDamageTheExtismKernel(t *testing.T) {
	g := newGuest()
	alloc := g.Import(kernel, "alloc", w.I64, w.I64)
	store, storeByte := g.Import(kernel, "store_u64", w.I64+w.I64, ""), g.Import(kernel, "store_u8", w.I64+w.I32, "")
	length, reset := g.Import(kernel, "length", w.I64, w.I64), g.Import(kernel, "reset", "", "")
	output, setVar := g.Import(kernel, "output_set", w.I64+w.I64, ""), g.Import(kernel, "var_set", w.I64+w.I64, "")
	block := func(size int64) w.Code { return w.Call(alloc, w.Const64(size)) }
	const add64 = "\x7c"
	// A block of size -12 is its own successor, which length would follow for ever.
	circle := w.Const64(1<<32 - 12)
	walk := w.Call(length, w.Const64(5000)) + w.Drop
	g.tool("header", w.Call(store, block(8), w.Const64(-8), add64, circle), walk)
	g.tool("overrun", w.Call(storeByte, block(8), w.Const64(8), add64, w.Const(1)), walk)
	g.tool("stale", w.Call(store, block(64), w.Const64(0)), w.Call(reset), w.Call(store, w.Const64(69), circle), walk)
	g.tool("wrap", block(-12), w.Drop, walk)
	g.tool("variable", w.Call(setVar, block(1), block(2*mib)))
	g.tool("small_variable", w.Call(setVar, block(1), block(1000)))
	fill := g.Func("", w.I64, "", w.Call(store, w.Get(0), w.Const64(0x6161616161616161)),
		w.Call(storeByte, w.Get(0), w.Const64(8), add64, w.Const('b')), w.Call(output, w.Get(0), w.Const64(9)))
	g.tool("ok", block(100), w.Drop, w.Call(fill, block(9)))
	g.Func("code", "", w.I32, w.Const(3))
	g.tools = append(g.tools, "code")
	s := serve(t, g)
	for _, tool := range []string{"header", "overrun", "stale"} {
		s.failsWithin(0, "wild_"+tool, "stored outside")
	}
	s.failsWithin(0, "wild_wrap", "memory limit")
	s.MustFail("wild_variable", nil, "Variable store is full")
	s.MustCall("wild_small_variable", nil)
	s.MustFail("wild_code", nil, "code 3")
	if got := s.MustCall("wild_ok", nil); got != "aaaaaaaab" {
		t.Errorf("got %q", got)
	}
}
