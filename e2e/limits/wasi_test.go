package limits

import (
	"path/filepath"
	"strings"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestDescriptorsAreCountedAndBounded(t *testing.T) {
	const badDescriptor, invalid, preopened = 8, 28, 3
	g := newGuest()
	g.extra = "[capabilities]\nfiles = \"read\"\n"
	g.Data(64, "file")
	pathOpen := g.WASI("path_open", strings.Repeat(w.I32, 5)+w.I64+w.I64+w.I32+w.I32)
	renumber, closeFile, poll := g.wasi("fd_renumber", 2), g.wasi("fd_close", 1), g.wasi("poll_oneoff", 4)
	open := w.Call(pathOpen, consts(preopened, 0, 64, 4, 0), w.Const64(2), w.Const64(0), consts(0, 0))
	opened := w.Const(0) + w.Load
	g.tool("hoard", repeat(129, trapUnless(0, open)))
	g.tool("many", repeat(100, trapUnless(0, open)))
	g.tool("churn", repeat(1000, trapUnless(0, open), trapUnless(0, w.Call(closeFile, opened))))
	g.tool("renumber", trapUnless(0, open),
		trapUnless(badDescriptor, w.Call(renumber, opened, w.Const(1<<26))),
		trapUnless(0, w.Call(renumber, opened, w.Const(500))))
	g.tool("poll", trapUnless(invalid, w.Call(poll, consts(0, 0, 1<<28, 0))))
	dir := filepath.Dir(testkit.WriteFile(t, filepath.Join(t.TempDir(), "file"), "text"))
	s := serve(t, g, "--read", dir+"::/")
	s.failsWithin(0, "wild_hoard", "too many files and sockets open")
	for _, tool := range []string{"many", "churn", "renumber", "poll"} {
		s.MustCall("wild_"+tool, nil)
	}
	s.peakedBelow(0)
}

func TestLogsAreThrottled(t *testing.T) {
	g := newGuest()
	g.extra = shortTimeout
	g.Data(64, strings.Repeat("a line that is logged too often\n", 2000))
	write := g.wasi("fd_write", 4)
	log := g.Import("mcprun:v1", "log", w.I32+w.I32+w.I32, "")
	s := serve(t, g.tool("stderr", w.Forever(writeTo(write, 2, 64000))).tool("log", w.Forever(w.Call(log, consts(3, 64, 31)))))
	s.failsWithin(timeout, "wild_stderr", timeoutText)
	s.failsWithin(timeout, "wild_log", timeoutText)
	testkit.Eventually(t, "the log says that it drops lines", func() bool {
		s.Call("wild_stderr", nil)
		return strings.Contains(s.Stderr(), "log limit of 256 KiB")
	})
	testkit.Contains(t, s.Stderr(), "a line that is logged too often")
	if size := len(s.Stderr()); size > 2*mib {
		t.Errorf("the server logged %d bytes", size)
	}
	s.peakedBelow(0)
}

func TestOutputIsBounded(t *testing.T) {
	g := newGuest()
	g.Pages = 2 * mib / page
	write := g.wasi("fd_write", 4)
	s := serve(t, g.program(w.Forever(writeTo(write, 1, mib))))
	s.failsWithin(0, "wild_run", "output limit of 64MiB")
	s.peakedBelow(2*mib + 4*64*mib)
}

func TestAGuestCannotWriteToTheMCPStream(t *testing.T) {
	g := newGuest()
	g.Data(64, "not JSON\n")
	write := g.wasi("fd_write", 4)
	h := testkit.NewHome(t)
	g.tool("print", writeTo(write, 1, 9)).install(t, h, "wild")
	h.Env = append(h.Env, "EXTISM_ENABLE_WASI_OUTPUT=1")
	s := h.Connect(testkit.ClientOptions{})
	s.MustCall("wild_print", nil)
	s.MustCall("wild_print", nil)
	testkit.Eventually(t, "its stdout is in the log", func() bool { return strings.Contains(s.Stderr(), "not JSON") })
}
