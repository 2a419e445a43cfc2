package intake

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxErrorMessage keeps an error readable: the SDK quotes a request's whole
// params in some of its messages.
const maxErrorMessage = 4000

// ID decodes a message's id. It gives the zero ID for an absent one.
func ID(raw json.RawMessage) (id jsonrpc.ID, ok bool) {
	if raw == nil {
		return id, true
	}
	var value any
	if json.Unmarshal(raw, &value) != nil || value == nil {
		return id, false
	}
	if number, is := value.(float64); is && number != float64(int64(number)) {
		return id, false
	}
	id, err := jsonrpc.MakeID(value)
	return id, err == nil
}

// ErrorReply encodes an error. It leaves out an unknown id: the TypeScript client rejects null.
func ErrorReply(id json.RawMessage, err error) []byte {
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
	return line
}
