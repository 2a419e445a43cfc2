package stdio

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxErrorMessage keeps an error readable: the SDK quotes a request's whole
// params in some of its messages.
const maxErrorMessage = 4000

// A frame is one outgoing message in parts, so that a large result is written
// from where it lies.
type frame [][]byte

func (f frame) size() (n int) {
	for _, part := range f {
		n += len(part)
	}
	return n
}

func resultFrame(id, result json.RawMessage) frame {
	return frame{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), result, []byte("}")}
}

// errorFrame leaves out an unknown id: the TypeScript client rejects null.
func errorFrame(id json.RawMessage, err error) frame {
	wire := jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: err.Error()}
	if coded, ok := errors.AsType[*jsonrpc.Error](err); ok {
		wire.Code, wire.Data = coded.Code, coded.Data
	}
	if len(wire.Message) > maxErrorMessage {
		wire.Message = strings.ToValidUTF8(wire.Message[:maxErrorMessage], "") + "…"
	}
	line, _ := json.Marshal(struct { // Every member is valid JSON already.
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", id, wire})
	return frame{line}
}

// A batch gathers the replies to an array of requests, which revision
// 2025-03-26 wants answered with one array.
type batch struct {
	waiting int
	replies frame
}

// add counts one awaited member as settled, with its reply if it has one. It
// returns the array once that was the last.
func (b *batch) add(reply frame) frame {
	if reply != nil {
		separator := ","
		if b.replies == nil {
			separator = "["
		}
		b.replies = append(append(b.replies, []byte(separator)), reply...)
	}
	if b.waiting--; b.waiting > 0 || b.replies == nil {
		return nil
	}
	return append(b.replies, []byte("]"))
}
