package remote

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/internal/driver"
)

// An answer keeps the result of a link's latest request, as it passes on its
// way to the SDK. It may come in any response: a stream can be resumed, and the
// older transport has one for all.
type answer struct {
	mu     sync.Mutex
	id     jsonrpc.ID
	result json.RawMessage
	// refusal is an error in a form that the SDK cannot read.
	refusal error
}

// expect notes the id in req, if that is a request which someone waits for.
func (a *answer) expect(req *http.Request) {
	if req.GetBody == nil {
		return
	}
	body, _ := req.GetBody() // the SDK's bodies are in memory
	data, _ := io.ReadAll(body)
	message, _ := jsonrpc.DecodeMessage(data)
	if m, ok := message.(*jsonrpc.Request); ok && m.IsCall() && !strings.HasPrefix(m.Method, "subscriptions/") {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.id, a.result, a.refusal = m.ID, nil, nil
	}
}

// hear looks at a body of JSON, or at one event of a stream.
func (a *answer) hear(data []byte, event bool) {
	if event {
		var fields []byte
		for line := range bytes.Lines(data) {
			if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				fields = append(fields, value...)
			}
		}
		data = fields
	}
	message, err := jsonrpc.DecodeMessage(data)
	var loose *jsonrpc.Response
	if err != nil {
		loose = driver.LooseResponse(data)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if loose != nil && loose.ID == a.id {
		a.refusal = loose.Error
	}
	if m, ok := message.(*jsonrpc.Response); ok && m.ID == a.id && m.Error == nil && a.result == nil {
		a.result = m.Result
	}
}

// take returns the result, or nil if none has come, and forgets it.
func (a *answer) take() (result json.RawMessage, refusal error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	result, refusal = a.result, a.refusal
	a.id, a.result, a.refusal = jsonrpc.ID{}, nil, nil
	return result, refusal
}
