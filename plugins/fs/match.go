package main

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A matcher finds the lines that match a regular expression. Package regexp
// takes about 100 ns a byte in WebAssembly, so cheaper tests find the lines and
// count their matches, and leave it only what they cannot tell.
type matcher struct {
	// candidate returns an offset in the first line that may match, or -1.
	candidate func(text []byte) int
	word      *word // the whole pattern, if it is that simple
	re        *regexp.Regexp
	counter   *counter // nil if there is no re, or it needs too many states
	ascii     bool     // the pattern spells out no other character
	tree      *syntax.Regexp
	cuts      *[256]bool // made by lastCut
}

// A lineHit is a line that matches, as offsets into the text.
type lineHit struct {
	start, end  int // without the line break
	first       int // where its first match begins; in a line that is shown whole, it may be start
	occurrences int // as grep -o counts: empty matches are none
}

func newMatcher(pattern string) (*matcher, error) {
	if pattern == "" {
		return nil, errors.New("pattern is empty: give the text or regular expression to look for")
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%w. The syntax is RE2, with no look-around or back-references; a backslash makes punctuation literal", err)
	}
	m := &matcher{tree: tree, ascii: !strings.ContainsFunc(pattern, func(r rune) bool { return r >= utf8.RuneSelf })}
	parts := sequence(tree)
	var longest *literal
	for _, part := range parts {
		if part.Op == syntax.OpLiteral && slices.Contains(part.Rune, '\n') {
			return nil, errors.New("pattern holds a line break, but each line is matched by itself")
		}
		if l := newLiteral(part); l != nil && (longest == nil || len(l.text) > len(longest.text)) {
			longest = l
		}
	}
	if m.word = newWord(parts); m.word != nil {
		m.candidate = m.word.index
		return m, nil
	}
	if m.re, err = regexp.Compile(pattern); err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	m.candidate, m.counter = newFilter(program).index, newCounter(program)
	if longest != nil && len(longest.text) >= minLiteral {
		m.candidate = both(longest.index, m.candidate)
	}
	return m, nil
}

// minLiteral is the shortest text that is rare enough to be worth looking for first.
const minLiteral = 2

// sequence returns the parts that a match has to have, in order.
func sequence(tree *syntax.Regexp) []*syntax.Regexp {
	if tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture {
		return []*syntax.Regexp{tree}
	}
	var parts []*syntax.Regexp
	for _, sub := range tree.Sub {
		parts = append(parts, sequence(sub)...)
	}
	return parts
}

// both returns a test for the lines that pass a fast test and then a slower one.
func both(fast, slow func([]byte) int) func([]byte) int {
	return func(text []byte) int {
		for from := 0; from < len(text); {
			i := fast(text[from:])
			if i < 0 {
				break
			}
			start, next := lineAround(text, from, from+i)
			if slow(text[start:next]) >= 0 {
				return start
			}
			from = next
		}
		return -1
	}
}

// lineAround returns where the line with this offset starts, no earlier than
// from, and where the next one does.
func lineAround(text []byte, from, offset int) (start, next int) {
	start = from + lineStart(text[from:offset])
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return start, offset + i + 1
	}
	return start, len(text)
}

// eachLine reports the matching lines of text until yield returns false.
func (m *matcher) eachLine(text []byte, yield func(lineHit) bool) {
	for from := 0; from < len(text); {
		i := m.candidate(text[from:])
		if i < 0 {
			return
		}
		start, next := lineAround(text, from, from+i)
		end := next
		if text[end-1] == '\n' {
			if end--; end > start && text[end-1] == '\r' {
				end--
			}
		}
		var first, occurrences int
		if m.word != nil {
			first, occurrences = m.word.count(text[start:end], from+i-start)
		} else {
			first, occurrences = m.count(text[start:end])
		}
		if first >= 0 && !yield(lineHit{start, end, start + first, occurrences}) {
			return
		}
		from = next
	}
}

// count returns where the first match in line begins, or -1, and how many are not empty.
func (m *matcher) count(line []byte) (first, occurrences int) {
	if m.counter == nil {
		return m.countSlowly(line)
	}
	switch matched, occurrences, ok := m.counter.count(line); {
	case !ok:
		m.counter = nil
	case !matched:
		return -1, 0
	case len(line) <= maxExcerpt:
		return 0, occurrences
	default:
		if match := m.re.FindIndex(line); match[1] > match[0] {
			return match[0], occurrences
		}
	}
	return m.countSlowly(line)
}

func (m *matcher) countSlowly(line []byte) (first, occurrences int) {
	first = -1
	for _, match := range m.re.FindAllIndex(line, -1) {
		if occurrences == 0 {
			first = match[0]
		}
		if match[1] > match[0] {
			occurrences++
		}
	}
	return first, occurrences
}
