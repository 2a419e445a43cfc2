//go:build unix

package javascript

import (
	"fmt"
	"io"
	"testing"

	"github.com/creack/pty"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestOnATerminalAServerNeedsNoFlags(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	address, heard := upstream(t, ferryKey)
	cmd := h.Command("install", keyedServer(t, address), "--unsigned")
	keys, err := pty.Start(cmd)
	check(t, err)
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = keys.Close()
	})
	var screen testkit.Buffer
	go func() { _, _ = io.Copy(&screen, keys) }()
	answer := func(question, text string) {
		screen.Await(t, question)
		fmt.Fprintln(keys, text)
	}
	answer("It uses "+address, "y")
	answer("It reads FERRY_KEY", "y")
	answer("Run needy to list its tools?", "y")
	screen.Await(t, "Secret FERRY_KEY")
	same(t, "requests before it has its key", heard.String(), "")
	answer("Secret FERRY_KEY", ferryKey)
	answer("Allow READ-POST", "y")
	screen.Await(t, "needy_sail")
	answer("Install needy?", "y")
	check(t, cmd.Wait())
	testkit.Contains(t, h.MustRun("call", "needy_getTimes").Stdout, "sail")
}
