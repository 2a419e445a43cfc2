package intake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// MaxSize leaves room for writing a file of several megabytes in one call.
	MaxSize = 16 << 20
	// MaxValues is far more than a model writes. Decoded, a value can take a
	// hundred times the bytes that it was sent in.
	MaxValues = 1_000_000
	// maxDepth is the SDK's, which refuses a deeper message without its id.
	maxDepth = 1000
	// maxMember is room for an id, and maxFound for those of a batch that is far too long.
	maxMember = 1024
	maxFound  = 4096
)

// A Survey is what one pass over a message or a batch can tell without parsing
// it, and in constant memory. The bytes need not be valid JSON.
type Survey struct {
	Size, Values int
	// Calls holds the ids of requests, and Answers those of responses.
	Calls, Answers []json.RawMessage

	depth, deepest    int
	top               int // the depth of a message's members: 1, or 2 in a batch
	inString, escaped bool
	member            []byte // the start of the current member
	id                json.RawMessage
	isAnswer          bool
}

// SurveyOf surveys data that is all there.
func SurveyOf(data []byte) *Survey {
	s := new(Survey)
	_, _ = s.Write(data) // It cannot fail.
	s.End()
	return s
}

// Write takes the next part of the message.
func (s *Survey) Write(part []byte) (int, error) {
	s.Size += len(part)
	for _, b := range part {
		if s.top > 0 && s.depth >= s.top && len(s.member) < maxMember && (b > ' ' || len(s.member) > 0) {
			s.member = append(s.member, b)
		}
		switch {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped = b != '"', b == '\\'
		default:
			s.structure(b)
		}
	}
	return len(part), nil
}

func (s *Survey) structure(b byte) {
	switch b {
	case '"':
		s.inString = true
	case '{', '[':
		if s.top == 0 {
			if s.top = 1; b == '[' {
				s.top = 2
			}
		}
		s.depth++
		s.Values, s.deepest = s.Values+1, max(s.deepest, s.depth)
	case ',':
		if s.Values++; s.depth == s.top {
			s.endMember()
		}
	case '}', ']':
		if s.depth == s.top {
			s.endMember()
			s.End()
		}
		s.depth--
	}
}

func (s *Survey) endMember() {
	key, value, _ := bytes.Cut(s.member, []byte(":"))
	switch string(bytes.TrimSpace(key)) {
	case `"id"`:
		if len(s.member) < maxMember && len(value) > 0 {
			value = bytes.TrimSpace(value[:len(value)-1]) // without the comma or brace
			if _, ok := ID(value); ok && len(value) > 0 && utf8.Valid(value) {
				s.id = bytes.Clone(value)
			}
		}
	case `"result"`, `"error"`:
		s.isAnswer = true
	}
	s.member = s.member[:0]
}

// End notes the id of a message that breaks off. Call it after the last Write.
func (s *Survey) End() {
	switch {
	case s.id == nil || len(s.Calls)+len(s.Answers) >= maxFound:
	case s.isAnswer || bytes.HasPrefix(s.member, []byte(`"result"`)) || bytes.HasPrefix(s.member, []byte(`"error"`)):
		s.Answers = append(s.Answers, s.id)
	default:
		s.Calls = append(s.Calls, s.id)
	}
	s.id, s.isAnswer = nil, false
}

// IsBatch reports whether the message is an array.
func (s *Survey) IsBatch() bool { return s.top == 2 }

// Check refuses data, which s has surveyed, if it is past a limit or is not
// JSON. Data that is over MaxSize need not have been kept.
func (s *Survey) Check(data []byte) *jsonrpc.Error {
	refusal := func(code int64, format string, args ...any) *jsonrpc.Error {
		return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}
	}
	const notJSON = "the message is not valid JSON: %s; send one JSON-RPC message per line or request, in UTF-8"
	switch {
	case s.Size > MaxSize:
		return refusal(jsonrpc.CodeInvalidRequest, "invalid request: the message is larger than %d MiB; send less in one request", MaxSize>>20)
	case s.deepest > maxDepth:
		return refusal(jsonrpc.CodeInvalidParams, "the message is nested more than %d deep", maxDepth)
	case s.Values > MaxValues:
		return refusal(jsonrpc.CodeInvalidParams, "the message holds more than %d values; send less in one request", MaxValues)
	case !json.Valid(data):
		syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(struct{})))
		return refusal(jsonrpc.CodeParseError, notJSON, fmt.Sprintf("%v at byte %d", syntax, syntax.Offset))
	case (s.Answers == nil || s.Calls != nil) && !utf8.Valid(data):
		// Decoding would replace such bytes, and a tool would then write the damage to a file.
		return refusal(jsonrpc.CodeParseError, notJSON, "it is not UTF-8")
	}
	return nil
}

// Reply answers every call in the message with refusal.
func (s *Survey) Reply(refusal *jsonrpc.Error) []byte {
	var replies [][]byte
	for _, id := range s.Calls {
		replies = append(replies, ErrorReply(id, refusal))
	}
	switch {
	case replies == nil:
		return ErrorReply(nil, refusal)
	case s.IsBatch():
		return fmt.Appendf(nil, "[%s]", bytes.Join(replies, []byte(",")))
	}
	return replies[0]
}
