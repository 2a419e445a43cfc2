package driver

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// LooseRefusal reads a response whose error is not in JSON-RPC's form, such as
// bare text or one with a word for its code. It returns nil for anything else.
func LooseRefusal(data []byte) *jsonrpc.Response {
	var sent struct {
		JSONRPC string
		ID      any
		Error   json.RawMessage
	}
	if TooManyParts(data) || json.Unmarshal(data, &sent) != nil || sent.JSONRPC == "" || sent.Error == nil || json.Unmarshal(sent.Error, new(jsonrpc.Error)) == nil {
		return nil
	}
	id, err := jsonrpc.MakeID(sent.ID)
	if err != nil || !id.IsValid() {
		return nil
	}
	message := string(sent.Error)
	_ = json.Unmarshal(sent.Error, &message) // any other value stays JSON
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message}}
}
