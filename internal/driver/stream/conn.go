package stream

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A Conn is the JSON-RPC between the host and one server. The server's writes
// drive it, so all of it happens on the goroutine that runs the server.
type Conn struct {
	// ListingOnly marks a server that is started only to list what it offers,
	// with no grant. It gets StandIns for what it would refuse to start without.
	ListingOnly bool
	// Stderr is the server's, which its launcher sets. It also takes the
	// lines of stdout that are no message.
	Stderr *sandbox.Stderr
	// Rewrite, if set, edits each line that the server writes.
	Rewrite func([]byte) []byte

	box *sandbox.Sandbox
	// ctx is that of the call in progress.
	ctx context.Context
	// ready is set after the handshake.
	ready bool

	input      [][]byte // lines that the server has not yet read
	inputBytes int
	line       sandbox.Output // the start of the line that it is writing

	requests int
	awaited  jsonrpc.ID
	answer   *jsonrpc.Response
	// ended is set once the server can no longer run.
	ended bool
}

// Ready reports whether the server has got through the handshake.
func (c *Conn) Ready() bool { return c.ready }

// HasInput reports whether a line waits for the server.
func (c *Conn) HasInput() bool { return len(c.input) > 0 }

// MidLine reports whether the server has begun a line and not ended it.
func (c *Conn) MidLine() bool { return c.line.Len() > 0 }

func (c *Conn) send(m jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(m)
	if err == nil {
		c.input, c.inputBytes = append(c.input, append(line, '\n')), c.inputBytes+len(line)+1
	}
	return err
}

// ask sends a request, which becomes the one whose answer is awaited.
func (c *Conn) ask(method string, params json.RawMessage) {
	c.requests++
	c.awaited, _ = jsonrpc.MakeID(float64(c.requests))
	c.answer = nil
	_ = c.send(&jsonrpc.Request{ID: c.awaited, Method: method, Params: params}) // the host encoded params
}

func (c *Conn) notify(method string, params object) {
	_ = c.send(&jsonrpc.Request{Method: method, Params: sandbox.JSON(params)})
}

func (c *Conn) answered() bool { return c.answer != nil }

// outcome hands over the answer.
func (c *Conn) outcome() (json.RawMessage, error) {
	answer := c.answer
	c.answer = nil
	if refusal, ok := errors.AsType[*jsonrpc.Error](answer.Error); ok {
		return nil, driver.FailureOf(refusal)
	}
	return answer.Result, nil
}

// Take removes up to limit bytes of the next line that waits for the server.
func (c *Conn) Take(limit int) []byte {
	line := c.input[0]
	if len(line) > limit {
		line, c.input[0] = line[:limit], line[limit:]
	} else {
		c.input[0] = nil
		c.input = c.input[1:]
	}
	c.inputBytes -= len(line)
	return line
}

// Write is the server's stdout. It panics to stop a server that passes a limit.
func (c *Conn) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if _, _ = c.line.Write(part); part[len(part)-1] == '\n' {
			c.receive(bytes.TrimSpace(c.line.Take()))
		}
		if err := context.Cause(c.ctx); err != nil {
			panic(err) // one write can hold millions of lines
		}
	}
	return len(p), nil
}

func (c *Conn) receive(line []byte) {
	if len(line) == 0 {
		return
	}
	if c.Rewrite != nil {
		line = c.Rewrite(line)
	}
	switch m := decode(line).(type) {
	case *jsonrpc.Response:
		c.take(m)
	case *jsonrpc.Request:
		if m.IsCall() {
			c.serve(m)
		} else if m.Method != "notifications/cancelled" { // each of its requests is answered at once
			sandbox.Notify(c.ctx, m.Method, driver.OrEmpty(m.Params))
		}
	default:
		_, _ = c.Stderr.Write(append(c.withoutAnswer(line), '\n'))
	}
}

func (c *Conn) take(m *jsonrpc.Response) bool {
	// Some servers send a number back as text, which the TypeScript clients accept.
	awaited := (m.ID == c.awaited || m.ID.Raw() == strconv.Itoa(c.requests)) && c.answer == nil
	if awaited {
		c.answer = m
	}
	return awaited
}

// decode returns nil for a line that is no message, such as a banner or a log's.
func decode(line []byte) jsonrpc.Message {
	if line[0] != '{' {
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err == nil {
		return message
	} else if loose := driver.LooseResponse(line); loose != nil {
		return loose
	}
	// A server written by hand may leave the version out. A line of a JSON log does too.
	message, _ = jsonrpc.DecodeMessage(slices.Concat([]byte(`{"jsonrpc":"2.0",`), line[1:]))
	if m, ok := message.(*jsonrpc.Response); ok && m.Result == nil && m.Error == nil {
		return nil
	} else if m, ok := message.(*jsonrpc.Request); ok && !strings.Contains(m.Method, "/") && m.Method != "ping" {
		return nil
	}
	return message
}

// withoutAnswer takes the awaited answer off the end of a line, where it lands
// if the server printed something with no line break just before.
func (c *Conn) withoutAnswer(line []byte) []byte {
	for _, start := range []string{`{"jsonrpc"`, `{"result"`, `{"id"`} {
		if at := bytes.Index(line[1:], []byte(start)) + 1; at > 0 && bytes.Contains(line[at:], []byte(`"jsonrpc"`)) {
			if m, ok := decode(line[at:]).(*jsonrpc.Response); ok && c.take(m) {
				return line[:at]
			}
		}
	}
	return line
}

// serve answers a request of the server's.
func (c *Conn) serve(m *jsonrpc.Request) {
	if c.inputBytes > sandbox.MaxOutput || len(m.Params) > sandbox.MaxQuestion {
		panic(sandbox.OutputLimit()) // it asks without reading the answers, or asks too much
	}
	result, err := json.RawMessage("{}"), error(nil)
	if m.Method != "ping" {
		result, err = sandbox.Ask(c.ctx, m.Method, driver.OrEmpty(m.Params))
	}
	if err == nil {
		err = c.send(&jsonrpc.Response{ID: m.ID, Result: driver.OrEmpty(result)})
	}
	if err != nil {
		refusal, ok := errors.AsType[*jsonrpc.Error](err)
		if !ok {
			refusal = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
		}
		_ = c.send(&jsonrpc.Response{ID: m.ID, Error: refusal})
	}
}
