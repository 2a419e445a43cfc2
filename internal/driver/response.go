package driver

import (
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// LooseResponse reads a response whose error is not in JSON-RPC's form, such as
// bare text, one with a word for its code, or false beside a result. It returns
// nil for anything else.
func LooseResponse(data []byte) *jsonrpc.Response {
	var sent struct {
		JSONRPC       string
		ID            any
		Result, Error json.RawMessage
	}
	if TooManyParts(data) || json.Unmarshal(data, &sent) != nil || sent.JSONRPC == "" || sent.Error == nil || json.Unmarshal(sent.Error, new(jsonrpc.Error)) == nil {
		return nil
	}
	id, err := jsonrpc.MakeID(sent.ID)
	if err != nil || !id.IsValid() {
		return nil
	}
	message := string(sent.Error)
	if sent.Result != nil && slices.Contains([]string{"false", "0", `""`}, message) {
		return &jsonrpc.Response{ID: id, Result: sent.Result}
	}
	_ = json.Unmarshal(sent.Error, &message) // any other value stays JSON
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message}}
}
