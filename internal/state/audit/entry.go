package audit

import (
	"bytes"
	"encoding/json"
	"time"
)

// Format is the version of an entry.
const Format = 1

// The outcomes of a call.
const (
	OutcomeOK        = "ok"
	OutcomeError     = "error"
	OutcomeDenied    = "denied"
	OutcomeCancelled = "cancelled"
)

// An Entry is one call, or if it has an Event, one change of state. Format comes first, which lets a reader find the
// start of an entry that follows a torn one.
type Entry struct {
	Format  int       `json:"format"`
	Time    time.Time `json:"time"`
	Project string    `json:"project,omitempty"`
	// Client is what the MCP client called itself.
	Client      string   `json:"client,omitempty"`
	Plugin      string   `json:"plugin"`
	Digest      string   `json:"digest"`
	Confinement string   `json:"confinement,omitempty"`
	Tool        string   `json:"tool"`
	Risk        string   `json:"risk"`
	Outcome     string   `json:"outcome"`
	DurationMS  float64  `json:"duration_ms"`
	ResultBytes int      `json:"result_bytes"`
	Files       []string `json:"files,omitempty"`
	Hosts       []string `json:"hosts,omitempty"`
	Denials     []Denial `json:"denials,omitempty"`
	// Change is the ID of the call's entry in the journal, if it changed any file.
	Change string `json:"change,omitempty"`
	// Omitted counts the files, hosts and denials that did not fit in their lists.
	Omitted   int             `json:"omitted,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Act
	Link
	// Span is for Observe, and is not stored.
	Span Span `json:"-"`
}

// A Span is what a trace needs of a call, besides its entry.
type Span struct {
	Start  time.Time
	Method string
	// Parent and State are the caller's traceparent and tracestate.
	Parent, State string
}

// A Denial is one thing that a call was refused.
type Denial struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
	// Fix is what would allow it: the narrowest flags of `mcprun grant`, or else the
	// arguments of another command. Exact is set if a path's folder would not do.
	Fix   []string `json:"fix,omitempty"`
	Exact bool     `json:"exact,omitempty"`
}

// Denied reports whether the call was refused anything, even if it then succeeded.
func (e *Entry) Denied() bool { return e.Outcome == OutcomeDenied || len(e.Denials) > 0 }

// line is the entry as it is stored.
func (e *Entry) line() ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e.Stored())
	return b.Bytes(), err
}
