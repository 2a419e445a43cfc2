package stdio

import (
	"encoding/json"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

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

func errorFrame(id json.RawMessage, err error) frame { return frame{intake.ErrorReply(id, err)} }

// A batch gathers the replies to an array of requests, which revision
// 2025-03-26 wants answered with one array. A lone message is a batch that is no array.
type batch struct {
	array   bool
	waiting int
	replies frame
	done    func() // called when none is waiting
}

// add counts one awaited member as settled, with its reply if it has one. It
// returns the array once that was the last.
func (b *batch) add(reply frame) frame {
	if b.waiting--; b.waiting == 0 {
		b.done()
	}
	if !b.array {
		return reply
	}
	if reply != nil {
		separator := ","
		if b.replies == nil {
			separator = "["
		}
		b.replies = append(append(b.replies, []byte(separator)), reply...)
	}
	if b.waiting > 0 || b.replies == nil {
		return nil
	}
	return append(b.replies, []byte("]"))
}
