package faults

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestClientThatStopsReadingIsHeldBackAndHoldsNobodyElse(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Configure("rate = 0\n")
	h.MustRun("install", "memory", "--yes")
	h.MustRun("limit", "memory", "--timeout", patience.String())
	other := h.Connect(testkit.ClientOptions{})
	other.MustCall("memory_create_entities", entities(strings.Repeat("Ana ", 8000)))

	// Each answer holds the name twice, so about 260 fill the 16 MiB that may
	// wait, and 256 more calls can be under way by then.
	const calls, mostAccepted = 800, 600
	deaf := serve(t, h)
	sent := make(chan error, 1)
	go func() {
		var err error
		for id := 0; id < calls && err == nil; id++ {
			err = deaf.send(id, "memory_read_graph", nil)
		}
		sent <- err
	}()
	ran := func() int {
		return strings.Count(testkit.ReadFile(t, filepath.Join(h.Dir, "audit.jsonl")), "memory_read_graph")
	}
	testkit.Eventually(t, "the server has stopped taking calls", func() bool {
		before := ran()
		time.Sleep(300 * time.Millisecond)
		return before > 250 && ran() == before
	})
	if n := ran(); n > mostAccepted {
		t.Errorf("%d calls ran for a client that read no answer", n)
	}
	other.MustCall("memory_create_entities", entities("Ben"))

	answered := map[int]bool{}
	for range calls {
		answered[deaf.success()] = true
	}
	if len(answered) != calls {
		t.Errorf("%d calls were answered, want %d", len(answered), calls)
	}
	must(t, <-sent)
	must(t, deaf.in.Close())
	deaf.wantCleanExit()
}

// installChatty installs a plugin whose tool chatty_talk logs more than a pipe holds.
func installChatty(t *testing.T, h *testkit.Home) {
	const iovec, written, buffer = 0, 8, 16
	text := strings.Repeat(strings.Repeat("talk ", 200)+"\n", 200)
	m := &w.Module{Pages: 4}
	write := m.WASI("fd_write", strings.Repeat(w.I32, 4))
	m.Data(buffer, text)
	m.Func("_start", "", "", w.Const(iovec), w.Const(buffer), w.Store, w.Const(iovec+4), w.Const(int32(len(text))), w.Store,
		w.Call(write, w.Const(2), w.Const(iovec), w.Const(1), w.Const(written)), w.Drop)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "plugin.wasm"), m.Bytes(), 0o666))
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), `name = "chatty"
version = "1.0.0"
module = "plugin.wasm"
abi = "command"
tools = [{ name = "talk", description = "Logs a lot.", risk = "read" }]
`)
	h.MustRun("install", dir, "--unsigned", "--yes")
}

func TestHostThatNeverReadsTheLogStallsNothing(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	installChatty(t, h)
	s := serve(t, h)
	must(t, s.send(1, "chatty_talk", nil))
	s.success()

	// The server now has a warning of its own to log, and news for the client.
	must(t, s.request(2, "subscriptions/listen", object{"notifications": object{"toolsListChanged": true}}))
	s.await("notifications/subscriptions/acknowledged")
	testkit.WriteFile(t, filepath.Join(h.Dir, "plugins", "broken.json"), "{")
	h.MustRun("install", hello(t, "1.0.0"), "--unsigned", "--yes")
	s.await("notifications/tools/list_changed")
	must(t, s.send(3, "hello_say", nil))
	s.success()

	must(t, s.in.Close())
	must(t, s.cmd.Wait())
	logged, err := io.ReadAll(s.log)
	must(t, err)
	testkit.Contains(t, string(logged), "chatty: talk talk")
}
