package stdio

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"pgregory.net/rapid"
)

const tooLong = "(too long)"

func readAll(in io.Reader, limit int) (lines []string) {
	for reader := newLineReader(in, limit); ; {
		line, err := reader.next()
		if _, long := errors.AsType[*longLineError](err); long {
			line = []byte(tooLong)
		} else if err != nil {
			return lines
		}
		lines = append(lines, string(line))
	}
}

// splitPlainly is what the reader should do, without buffers.
func splitPlainly(input string, limit int) (lines []string) {
	for line := range strings.SplitSeq(input, "\n") {
		if len(line) > limit {
			line = tooLong
		}
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestLinesAroundTheBufferAndTheLimitAreSplitExactly(t *testing.T) {
	const limit = 2 * readBuffer
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.Custom(func(t *rapid.T) int {
			return rapid.IntRange(0, 4).Draw(t, "buffers")*readBuffer + rapid.IntRange(-2, 2).Draw(t, "more")
		})
		var lines []string
		for _, n := range rapid.SliceOfN(length, 0, 4).Draw(t, "lengths") {
			lines = append(lines, strings.Repeat("x", max(n, 0)))
		}
		input := strings.Join(lines, "\n")
		if got, want := readAll(iotest.HalfReader(strings.NewReader(input)), limit), splitPlainly(input, limit); !slices.Equal(got, want) {
			t.Fatalf("got %.20q, want %.20q", got, want)
		}
	})
}

// Whatever comes in, the connection reads to the end, and writes only whole
// lines of JSON.
func FuzzConn(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\r\n\n{")
	f.Add("\ufeff" + `[{"jsonrpc":"2.0","id":"a","method":"m"},{"jsonrpc":"2.0","id":"a","method":"m"},7]`)
	f.Add(`[{"jsonrpc":"2.0","id":1,"method":"m"},{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}]`)
	f.Add(`{"jsonrpc":"2.0","id":1e400,"error":{"code":"x"}}` + "\n" + `{"id":"` + "\xff" + `","method":""}`)
	f.Fuzz(func(t *testing.T, input string) {
		const limit = 200
		if got, want := readAll(strings.NewReader(input), limit), splitPlainly(input, limit); !slices.Equal(got, want) {
			t.Fatalf("got lines %q, want %q", got, want)
		}
		var out bytes.Buffer
		conn := New(nil, &out)
		conn.lines = newLineReader(strings.NewReader(input), limit)
		for {
			message, err := conn.Read(context.Background())
			if err != nil {
				break
			}
			if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
				_ = conn.Write(context.Background(), &jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")})
			}
		}
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) || !bytes.HasSuffix(line, []byte("\n")) || bytes.Contains(line, []byte(`"id":null`)) {
				t.Fatalf("wrote %q", line)
			}
		}
	})
}
