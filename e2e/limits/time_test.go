package limits

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

const (
	timeout       = 400 * time.Millisecond
	shortTimeout  = "[limits]\ntimeout = \"400ms\"\n"
	timeoutText   = "time limit of 400ms"
	timeoutRemedy = "mcprun limit wild --timeout 800ms"
)

// succeeds calls a tool until it works, since a busy machine can use up a short timeout.
func (s *server) succeeds(tool string) {
	s.t.Helper()
	testkit.Eventually(s.t, tool+" works", func() bool {
		result := s.Call(tool, nil)
		if result.IsError {
			testkit.Contains(s.t, testkit.Text(result), timeoutText)
		}
		return !result.IsError
	})
}

func TestEndlessWorkStopsAtTheTimeLimit(t *testing.T) {
	g := newGuest()
	g.extra, g.Pages = shortTimeout, 128*mib/page
	poll, random := g.wasi("poll_oneoff", 4), g.wasi("random_get", 2)
	fib := g.Next()
	g.Func("", w.I32, w.I32, w.Get(0), w.Const(2), w.Less, w.If(w.Get(0), w.Return),
		w.Call(fib, w.Get(0), w.Const(1), w.Sub), w.Call(fib, w.Get(0), w.Const(2), w.Sub), w.Add)
	g.tool("spin", w.Forever())
	g.tool("fib", w.Call(fib, w.Const(60)), w.Drop)
	g.tool("fill", w.Forever(consts(0, 0, 32*mib), w.MemoryFill))
	g.tool("sleep", sleep(poll, int64(time.Hour)))
	g.tool("random", strings.Repeat(w.Call(random, consts(0, 128*mib))+w.Drop, 1000))
	g.tool("reference", w.Forever("\xd2"+w.Uint(g.Next()), w.Drop))
	endless := g.tools
	g.tool("ok", trapUnless(55, w.Call(fib, w.Const(10))), sleep(poll, 1000), trapUnless(0, w.Call(random, consts(mib, mib))))
	s := serve(t, g)
	for _, tool := range endless {
		s.failsWithin(timeout, "wild_"+tool, timeoutText, timeoutRemedy)
		s.succeeds("wild_ok")
	}
	s.peakedBelow(128 * mib)
}

func TestAStartSectionStopsAtTheTimeLimit(t *testing.T) {
	spinning := func() *guest {
		g := newGuest()
		g.extra = shortTimeout
		g.Start(g.Func("", "", "", w.Forever()))
		return g
	}
	s := serve(t, spinning().program())
	s.failsWithin(timeout, "wild_run", timeoutText, timeoutRemedy)
	// An Extism plugin is started once while it is installed.
	s.home.MustFail([]string{"install", spinning().tool("run").folder(t, "other"), "--unsigned", "--yes"}, timeoutText)
}

func TestClockSleepAndRandomnessAreReal(t *testing.T) {
	g := newGuest()
	poll, random, write := g.wasi("poll_oneoff", 4), g.wasi("random_get", 2), g.wasi("fd_write", 4)
	clock := g.WASI("clock_time_get", w.I32+w.I64+w.I32)
	const load64, below, and = "\x29\x03\x00", "\x54", "\x71"
	now := func(address int32) w.Code { return w.Call(clock, w.Const(0), w.Const64(1), w.Const(address)) + w.Drop }
	printable := w.Get(0) + w.Const(63) + w.Add + w.Get(0) + w.Const(63) + w.Add + w.Load + w.Const(0x3f3f3f3f) + and + w.Store
	s := serve(t, g.program(
		now(200), trapUnless(1, w.Const64(time.Now().UnixNano()), w.Const(200), load64, below),
		sleep(poll, int64(50*time.Millisecond)), now(208),
		trapUnless(1, w.Const(200), load64, w.Const64(int64(49*time.Millisecond)), "\x7c", w.Const(208), load64, below),
		w.Call(random, consts(64, 32)), w.Drop, repeat(32, printable), writeTo(write, 1, 32),
	))
	if first := s.MustCall("wild_run", nil); first == s.MustCall("wild_run", nil) {
		t.Errorf("two instances drew the same bytes: %q", first)
	}
}

func TestLoopCancelLoopCancelThenANormalCall(t *testing.T) {
	g := newGuest()
	g.extra = "[limits]\ntimeout = \"1h\"\n" // so that only cancelling can free its one instance
	g.Data(64, "spinning\n")
	write := g.wasi("fd_write", 4)
	s := serve(t, g.tool("spin", writeTo(write, 2, 9), w.Forever()).tool("ok"))
	for round := 1; round <= 2; round++ {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { _, _ = s.CallTool(ctx, &mcp.CallToolParams{Name: "wild_spin"}) }()
		testkit.Eventually(t, "the guest spins", func() bool { return strings.Count(s.Stderr(), "spinning") == round })
		cancel()
	}
	s.MustCall("wild_ok", nil)
}

func TestATrapDropsThatInstanceAlone(t *testing.T) {
	stateful := func() *guest {
		return newGuest().tool("set", consts(0, 7), w.Store).tool("trap", w.Unreachable).
			tool("is_set", trapUnless(7, w.Const(0), w.Load)).tool("is_new", trapUnless(0, w.Const(0), w.Load))
	}
	s := serve(t, stateful())
	stateful().install(t, s.home, "twin") // the same module, and so the same code
	s.Session = s.home.Connect(testkit.ClientOptions{})
	for _, tool := range []string{"wild_set", "twin_set", "wild_is_set"} {
		s.MustCall(tool, nil)
	}
	s.failsWithin(0, "wild_trap", "crashed", "unreachable")
	s.MustCall("wild_is_new", nil)
	s.MustCall("twin_is_set", nil)
}

func TestABusyPluginCannotStarveAnother(t *testing.T) {
	g := newGuest()
	g.extra = "[limits]\ntimeout = \"1h\"\nconcurrency = 64\n"
	g.Data(64, "waiting\n")
	poll, write := g.wasi("poll_oneoff", 4), g.wasi("fd_write", 4)
	s := serve(t, g.tool("wait", writeTo(write, 2, 8), sleep(poll, int64(time.Hour))))
	for range 40 {
		go func() { _, _ = s.CallTool(t.Context(), &mcp.CallToolParams{Name: "wild_wait"}) }()
	}
	running := func() int { return strings.Count(s.Stderr(), "waiting") }
	testkit.Eventually(t, "its share of calls is running", func() bool { return running() >= 16 })
	for range 20 {
		s.MustCall("calm_ok", nil)
	}
	if running() != 16 {
		t.Errorf("%d of its calls are running, want 16", running())
	}
}

func TestWaitingForATurnCountsAsTime(t *testing.T) {
	g := newGuest()
	g.extra = shortTimeout
	s := serve(t, g.tool("spin", w.Forever()))
	for _, text := range s.callAtOnce(8, "wild_spin") {
		testkit.Contains(t, text, timeoutText)
	}
}
