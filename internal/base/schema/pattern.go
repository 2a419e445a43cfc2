package schema

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode/utf8"
)

// A match can take the size of the pattern times the length of the text, and
// usually takes far less. The validator's match cannot be interrupted, so one
// that may be slow is tried first in a way that can.
const (
	// maxProgram bounds a schema's compiled patterns to some tens of megabytes.
	maxProgram = 200_000
	// untriedSteps is a few milliseconds of matching at the worst.
	untriedSteps = 1 << 20
	// maxTrialTime is enough for a simple pattern over the largest message.
	maxTrialTime = 2 * time.Second
)

type pattern struct {
	*regexp.Regexp
	size int // about how many instructions it has
}

// addPattern reports whether Go can compile a pattern, within maxProgram.
func (s *Schema) addPattern(text string) bool {
	if s.patterns[text] != nil {
		return true
	}
	if s.program+len(text) > maxProgram {
		return false
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil || s.program+programSize(tree) > maxProgram {
		return false
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		return false
	}
	s.patterns[text] = &pattern{compiled, programSize(tree)}
	s.program += programSize(tree)
	return true
}

func programSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += programSize(sub)
	}
	return size * max(1, tree.Min, tree.Max)
}

// A trial runs the matches of one check, to see that they end in time.
type trial struct {
	ctx      context.Context
	steps    int64
	deadline time.Time
	text     strings.Reader
	err      error
}

func (t *trial) match(p *pattern, text string) {
	if t.steps += int64(p.size) * int64(len(text)); t.steps <= untriedSteps || t.err != nil {
		return
	}
	if t.deadline.IsZero() {
		allowed := maxTrialTime
		if deadline, ok := t.ctx.Deadline(); ok {
			allowed = min(allowed, time.Until(deadline)/2) // The validator needs as long again.
		}
		t.deadline = time.Now().Add(allowed)
	}
	t.text.Reset(text)
	if p.MatchReader(t); t.over() {
		t.err = fmt.Errorf("checking %d bytes against the pattern %.100q takes too long: send less", len(text), p)
	}
}

func (t *trial) over() bool { return t.ctx.Err() != nil || time.Now().After(t.deadline) }

// ReadRune ends the text early once the trial is over.
func (t *trial) ReadRune() (rune, int, error) {
	const bytesPerLook = 64 // at the clock
	if t.text.Len()%bytesPerLook < utf8.UTFMax && t.over() {
		return 0, 0, io.EOF
	}
	return t.text.ReadRune()
}
