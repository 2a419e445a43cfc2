package stdio

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

// An envelope is any JSON-RPC message, with each member still undecoded so
// that a wrong one can be named.
type envelope struct {
	Version json.RawMessage `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  json.RawMessage `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   json.RawMessage `json:"error"`
}

// decode reads one message of valid JSON. It returns the id as the client spelled
// it, when there is a usable one, even for a message that it refuses.
func decode(data []byte) (jsonrpc.Message, json.RawMessage, *jsonrpc.Error) {
	var e envelope
	if err := json.Unmarshal(data, &e); err != nil {
		return nil, nil, invalid("a message must be a JSON object")
	}
	id, ok := intake.ID(e.ID)
	if !ok {
		e.ID = nil
	}
	if e.Method == nil && (e.Result != nil || e.Error != nil) {
		return decodeResponse(&e, id), nil, nil
	}
	var method string
	switch {
	case !ok:
		return nil, nil, invalid(`"id" must be a string or a whole number`)
	case string(e.Version) != `"2.0"`:
		return nil, e.ID, invalid(`"jsonrpc" must be "2.0"`)
	case json.Unmarshal(e.Method, &method) != nil || method == "":
		return nil, e.ID, invalid(`"method" must be the name of a method`)
	}
	if string(e.Params) == "null" {
		e.Params = nil
	}
	return &jsonrpc.Request{ID: id, Method: method, Params: e.Params}, e.ID, nil
}

// decodeResponse never refuses: answering a response could start an endless
// exchange of errors. The SDK ignores one whose id it does not know.
func decodeResponse(e *envelope, id jsonrpc.ID) *jsonrpc.Response {
	if e.Error == nil || string(e.Error) == "null" {
		return &jsonrpc.Response{ID: id, Result: e.Result}
	}
	var failure jsonrpc.Error
	if json.Unmarshal(e.Error, &failure) != nil {
		failure.Message = "the client answered with a malformed error"
	}
	return &jsonrpc.Response{ID: id, Error: &failure}
}

func invalid(cause string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "invalid request: " + cause}
}
