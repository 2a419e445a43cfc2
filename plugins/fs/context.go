package main

import (
	"bytes"
	"slices"
	"strconv"
)

// surroundings follows the lines around the matches in one file, across the
// pieces in which a large one is searched. Lines are numbered from 1.
type surroundings struct {
	// shown is the last line in the answer, and until the last that follows a match.
	shown, until int
	// held are the latest lines, which a match may yet follow.
	held []heldLine
}

type heldLine struct {
	number int
	text   string
}

func (s *surroundings) owed() bool { return s.shown < s.until }

// wantsLines reports whether the lines have to be counted.
func (f *fileSearch) wantsLines() bool { return f.wantsExcerpts() || f.around.owed() }

// passOver counts the lines of text, in which only the first can have matched,
// and shows or holds those that are near a match.
func (f *fileSearch) passOver(text []byte) {
	a, first := &f.around, f.line+1
	if f.line += countLines(text); f.Context == 0 || len(text) == 0 {
		return
	}
	for line := range bytes.Lines(text) {
		if first > a.until {
			break
		} else if first > a.shown {
			f.showNear(heldLine{first, bareLine(line)})
		}
		first++
	}
	if !f.wantsExcerpts() {
		return
	}
	var latest []heldLine
	for end, number := lineStart(text), f.line; end > 0 && len(latest) < f.Context; number-- {
		start := lineStart(text[:end-1])
		latest, end = append(latest, heldLine{number, bareLine(text[start:end])}), start
	}
	slices.Reverse(latest)
	a.held = append(a.held, latest...)
	a.held = a.held[max(len(a.held)-f.Context, 0):]
}

func bareLine(line []byte) string {
	return excerpt(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), 0)
}

// leadIn comes before a matching line is shown, which is the one after f.line.
func (f *fileSearch) leadIn() {
	if f.Context == 0 {
		return
	}
	a, match := &f.around, f.line+1
	from := max(match-f.Context, a.shown+1)
	if f.excerpts.Len() > 0 && (a.shown == 0 || from > a.shown+1) {
		f.excerpts.WriteString("--\n")
	}
	for _, line := range a.held {
		if line.number >= from {
			f.showNear(line)
		}
	}
	a.shown, a.until, a.held = match, match+f.Context, nil
}

func (f *fileSearch) showNear(line heldLine) {
	f.excerpts.WriteString(shown(f.name) + "-" + strconv.Itoa(line.number) + "-" + line.text + "\n")
	f.around.shown = line.number
}
