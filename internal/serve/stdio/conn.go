package stdio

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

// maxInFlight bounds the work and memory that a client can have outstanding.
// Further requests wait in the pipe.
const maxInFlight = 256

// A Conn is an mcp.Transport for one session, and its mcp.Connection.
type Conn struct {
	// Shortcut, if set before Connect, is offered each call before the SDK. If
	// it takes one, it must not block, and must see that reply is called once.
	// ctx ends when the client cancels the call.
	Shortcut func(ctx context.Context, call *jsonrpc.Request, reply Reply) (taken bool)

	lines *lineReader
	quota *intake.Quota
	out   *outbox
	ready []jsonrpc.Message // the unread rest of a batch; only Read uses it

	ending context.Context
	end    context.CancelFunc

	mu      sync.Mutex
	settled sync.Cond // a call was answered
	calls   map[jsonrpc.ID]*pending
	working int // calls that will end by themselves
}

// A Reply answers a call. result is written as it is, and must be one line of JSON.
type Reply func(result json.RawMessage, err error)

// A pending is a call from the client that has no reply yet.
type pending struct {
	id      json.RawMessage
	batch   *batch
	endless bool // a subscription, which only the client ends
	ctx     context.Context
	cancel  context.CancelFunc
}

// New returns a connection that reads requests from in and writes to out.
func New(in io.Reader, out io.Writer) *Conn {
	c := &Conn{
		lines: newLineReader(in, intake.MaxSize),
		quota: intake.NewQuota(),
		calls: map[jsonrpc.ID]*pending{},
	}
	c.ending, c.end = context.WithCancel(context.Background())
	c.out = newOutbox(out, c.end)
	c.settled.L = &c.mu
	return c
}

// Connect implements mcp.Transport.
func (c *Conn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

// SessionID implements mcp.Connection. Stdio has none.
func (c *Conn) SessionID() string { return "" }

// Close refuses further requests. Calls in flight are still answered.
func (c *Conn) Close() error {
	c.end()
	return nil
}

// Ending is done once no more will be read: the client closed either pipe, or
// Close was called. No question to the client can be answered after that.
func (c *Conn) Ending() context.Context { return c.ending }

// Drain returns when every call has ended and its reply is written.
func (c *Conn) Drain() {
	c.awaitWorking(0)
	c.out.await(0)
}

func (c *Conn) awaitWorking(limit int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.working > limit {
		c.settled.Wait()
	}
}

// Write implements mcp.Connection. A failed write ends the connection without
// an error here, which would make the SDK cancel tools halfway through.
func (c *Conn) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		c.respond(response)
		return nil
	}
	if request, ok := message.(*jsonrpc.Request); ok && !request.IsCall() && c.out.full() {
		return nil
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		c.out.post(frame{line})
	}
	return err
}

// respond does the writing on the call's own goroutine, which has nothing left to do.
func (c *Conn) respond(response *jsonrpc.Response) {
	if c.queueReply(response) {
		c.out.flush()
	}
}

// queueReply queues a call's reply, and reports whether the caller must flush.
func (c *Conn) queueReply(response *jsonrpc.Response) (mustFlush bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := c.calls[response.ID]
	if call == nil {
		return false
	}
	delete(c.calls, response.ID)
	defer call.cancel()
	if !call.endless {
		c.working--
		c.settled.Broadcast()
	}
	var reply frame
	switch {
	case call.ctx.Err() != nil: // The protocol forbids an answer to a cancelled call.
	case response.Error != nil:
		reply = errorFrame(call.id, response.Error)
	default:
		reply = resultFrame(call.id, response.Result)
	}
	return c.out.add(call.batch.add(reply))
}
