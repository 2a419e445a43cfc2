package stdio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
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

// decode reads one message. It returns the id as the client spelled it, when
// there is a usable one, even for a message that it refuses.
func decode(data []byte) (jsonrpc.Message, json.RawMessage, *jsonrpc.Error) {
	var e envelope
	if err := json.Unmarshal(data, &e); err != nil {
		return nil, nil, unreadable(err)
	}
	id, ok := decodeID(e.ID)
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
	case !utf8.Valid(data):
		// Decoding would replace such bytes, and a tool would then write the damage to a file.
		return nil, e.ID, parseError("it is not UTF-8")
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

// decodeID gives the zero ID for an absent one.
func decodeID(raw json.RawMessage) (id jsonrpc.ID, ok bool) {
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

var idAtEitherEnd = sync.OnceValues(func() (head, tail *regexp.Regexp) {
	const id = `"id"\s*:\s*(0|-?[1-9][0-9]*|"[\w .:/-]*")\s*`
	const plain = `(?:\s*"(?:jsonrpc|method)"\s*:\s*"[\w./]*"\s*,?)*\s*`
	return regexp.MustCompile(`^\s*\{` + plain + id + `,`), regexp.MustCompile(`,\s*` + id + `,?` + plain + `\}\s*$`)
})

// id finds the request's id where clients put it, before or after the params,
// so that the client's call fails at once instead of timing out.
func (e *longLineError) id() json.RawMessage {
	head, tail := idAtEitherEnd()
	if found := head.FindSubmatch(e.head); found != nil {
		return found[1]
	}
	if found := tail.FindSubmatch(e.tail); found != nil {
		return found[1]
	}
	return nil
}

func isBatch(line []byte) bool { return bytes.HasPrefix(line, []byte("[")) }

func unreadable(err error) *jsonrpc.Error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return parseError(fmt.Sprintf("%v at byte %d", syntax, syntax.Offset))
	}
	return invalid("a message must be a JSON object")
}

func parseError(cause string) *jsonrpc.Error {
	return &jsonrpc.Error{
		Code:    jsonrpc.CodeParseError,
		Message: "the line is not valid JSON: " + cause + "; send one JSON-RPC message per line, in UTF-8",
	}
}

func invalid(cause string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "invalid request: " + cause}
}
