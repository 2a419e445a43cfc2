package sandbox

import (
	"bytes"
	"strings"
)

const (
	// MaxLogLine cuts a line that never ends.
	MaxLogLine = 8 << 10
	// MaxEnding is how much of a guest's last words an error quotes.
	MaxEnding = 2 << 10
)

// A Stderr takes a guest's stderr. It logs each line, and keeps the end to
// explain a failure.
type Stderr struct {
	box  *Sandbox
	line []byte
	end  []byte
}

// NewStderr returns the stderr of one instance.
func (s *Sandbox) NewStderr() *Stderr { return &Stderr{box: s} }

func (e *Stderr) Write(p []byte) (int, error) {
	// Twice MaxEnding is kept, so that a secret is scrubbed before it is cut.
	e.end = append(e.end, p[max(0, len(p)-2*MaxEnding):]...)
	e.end = e.end[max(0, len(e.end)-2*MaxEnding):]
	for part := range bytes.Lines(p) {
		if !e.box.logging() {
			e.line = e.line[:0]
			break
		}
		e.line = append(e.line, part[:min(len(part), MaxLogLine-len(e.line))]...)
		if part[len(part)-1] == '\n' {
			e.emit()
		}
	}
	return len(p), nil
}

func (e *Stderr) emit() {
	e.box.Log("info", strings.TrimRight(string(e.line), "\r\n"))
	e.line = e.line[:0]
}

// Flush ends a call's output.
func (e *Stderr) Flush() {
	if len(e.line) > 0 {
		e.emit()
	}
	e.end = nil
}

// Ending returns the end of the call's stderr on lines of its own, or "".
func (e *Stderr) Ending() string {
	text := strings.TrimSpace(e.box.Secrets.Scrub(string(e.end)))
	if text == "" {
		return ""
	}
	if len(text) > MaxEnding {
		text = "…" + text[len(text)-MaxEnding:]
	}
	return "\n" + strings.ToValidUTF8(text, "")
}
