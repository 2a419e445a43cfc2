//go:build linux || darwin

package term

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestAHiddenAnswerIsWholeAndEndsAtCtrlD(t *testing.T) {
	long := strings.Repeat("token", 2000)
	for typed, want := range map[string]string{long + "\r": long, "\x04": "", "wrong\x15abé\x7fc\r": "abc"} {
		keys, terminal, err := pty.Open()
		if err != nil {
			t.Skip(err)
		}
		shown := make(chan string, 1)
		go func() {
			screen := bufio.NewReader(keys)
			_, _ = screen.ReadString('?')
			_, _ = io.WriteString(keys, typed)
			rest, _ := screen.ReadString('\n')
			shown <- rest
		}()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		got, err := New(terminal, terminal).Hidden(ctx, "Secret?")
		cancel()
		if err != nil || got != want {
			t.Errorf("typed %.20q: got %d bytes, %.20q, %v", typed, len(got), got, err)
		}
		if rest := <-shown; strings.ContainsAny(rest, "abkw") {
			t.Errorf("it showed %.20q", rest)
		}
		_, _ = keys.Close(), terminal.Close()
	}
}
