package driver

import (
	"encoding/json"
	"errors"
	"fmt"
)

const (
	// MaxBlocks bounds the items of one result: a guest's few bytes for each would
	// otherwise cost the host hundreds.
	MaxBlocks = 100_000
	// MaxParts bounds the JSON values of one message, for the same reason.
	MaxParts = 10 * MaxBlocks
)

// A Reply is an MCP result as JSON, with the bulk data that its blocks refer to.
type Reply struct {
	JSON        []byte
	Attachments []string
	// LastPage is set by an ABI that has no way to take a cursor back.
	LastPage bool
}

// TextReply is a tool result of one text block.
func TextReply(text []byte) *Reply {
	return &Reply{JSON: []byte(`{"content":[{"type":"text","attachment":0}]}`), Attachments: []string{string(text)}}
}

// Decode reads the reply's JSON into v.
func (r *Reply) Decode(v any) error {
	if TooManyParts(r.JSON) {
		return Malformed(fmt.Errorf("it has too many parts (more than %d values); ask for less at a time", MaxParts))
	}
	if len(r.JSON) == 0 {
		return Malformed(errors.New("it is empty"))
	}
	return Malformed(json.Unmarshal(r.JSON, v))
}

// Malformed blames the plugin's result for err, unless that is nil.
func Malformed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the plugin's result is malformed: %w", err)
}

// TooManyParts reports whether a JSON text has over MaxParts values.
func TooManyParts(data []byte) bool {
	var counter PartCounter
	return len(data) > MaxParts && !counter.Count(data)
}

// A PartCounter counts the JSON values in a text that comes in pieces.
type PartCounter struct {
	Parts           int
	quoted, escaped bool
}

// Count reads the next piece, and reports whether the text is within MaxParts.
func (c *PartCounter) Count(piece []byte) bool {
	for _, b := range piece {
		switch {
		case b == '\n': // no string spans lines, but a comment of an event stream may open one
			c.quoted, c.escaped = false, false
		case c.escaped:
			c.escaped = false
		case b == '\\':
			c.escaped = true
		case b == '"':
			c.quoted = !c.quoted
		case !c.quoted && (b == ',' || b == '{' || b == '['):
			c.Parts++
		}
	}
	return c.Parts <= MaxParts
}
