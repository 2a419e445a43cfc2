package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"
)

// maxMessage stays below the 10 MiB at which the TypeScript clients disconnect.
const maxMessage = 8 << 20

// envelopeRoom is kept free in a message for the JSON-RPC members.
const envelopeRoom = 512

// Results with over largeText bytes are encoded one at a time, since escapes can
// make text six times its size.
const largeText = 1 << 20

var encodingLarge sync.Mutex

// A body is the members of a result.
type body map[string]any

// A rawResult is a result that is JSON already.
type rawResult struct {
	mcp.ResultBase
	json json.RawMessage
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return r.json, nil }

// A tooLargeError is the size of a result that cannot be sent.
type tooLargeError int

func (e tooLargeError) Error() string {
	return fmt.Sprintf("the result takes %.1f MiB, and a message to the client may take at most %d MiB; ask for less at a time",
		float64(e)/(1<<20), maxMessage>>20)
}

// reply encodes a result, once, and returns what the SDK's handler must.
func (x *exchange) reply(result body) (mcp.Result, error) {
	data, err := x.encode(result)
	if err != nil {
		return nil, rpcError(jsonrpc.CodeInternalError, "%v", err)
	}
	return &rawResult{json: data}, nil
}

func (x *exchange) encode(result body) (json.RawMessage, error) {
	if x.stateless() {
		if result["resultType"] == nil {
			result["resultType"] = "complete"
		}
		meta, _ := result["_meta"].(mcp.Meta)
		if meta == nil {
			meta = mcp.Meta{}
		}
		meta[mcp.MetaKeyServerInfo] = x.server.info
		result["_meta"] = meta
	}
	size := textSize(result)
	if size > maxMessage {
		return nil, tooLargeError(size)
	} else if size > largeText {
		encodingLarge.Lock()
		defer encodingLarge.Unlock()
	}
	// Long text is not to be copied again and again as the buffer grows.
	data, err := fastjson.Append(make([]byte, 0, size+size/8+envelopeRoom), map[string]any(result), fastjson.SortMapKeys)
	if err != nil {
		return nil, fmt.Errorf("the result cannot be written as JSON: %w", err)
	}
	// A line break can only come from JSON that was copied in, and would end the message.
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 {
		var compact bytes.Buffer
		if err := json.Compact(&compact, data); err != nil {
			return nil, err
		}
		data = compact.Bytes()
	}
	if len(data) > maxMessage-envelopeRoom {
		return nil, tooLargeError(len(data))
	}
	return data, nil
}

// textSize is the least that a result's text and media take as JSON.
func textSize(result body) (size int) {
	blocks, _ := result["content"].([]any)
	for _, block := range blocks {
		switch b := block.(type) {
		case *textBlock:
			size += len(b.Text)
		case *mediaBlock:
			size += len(b.Data) / 3 * 4
		}
	}
	return size
}

// uncached tells a stateless client not to keep or share a result: what is
// served changes without notice and is one user's own.
func (x *exchange) uncached(result body) body {
	if x.stateless() {
		result["ttlMs"], result["cacheScope"] = 0, "private"
	}
	return result
}

// withMeta adds a plugin's own _meta to a result.
func withMeta(result body, meta mcp.Meta) body {
	kept := mcp.Meta{}
	for key, value := range meta {
		// TypeScript clients drop a reply whose progressToken is not one, and wait on.
		if !reservedMeta(key) && key != "progressToken" {
			kept[key] = value
		}
	}
	if len(kept) > 0 {
		result["_meta"] = kept
	}
	return result
}
