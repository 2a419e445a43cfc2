package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A splice puts text in the place of the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

func (s splice) apply(to string) string { return to[:s.start] + s.text + to[s.end:] }

// locate returns the splice that makes the edit and keeps every other byte. A
// model rarely knows a file's line endings or exact indentation, so OldText
// may differ in those, as long as it still picks out one place.
func (e edit) locate(text string) (splice, error) {
	if e.OldText == "" {
		if text == "" {
			return splice{text: e.NewText}, nil
		}
		return splice{}, errors.New("oldText is empty; give the text to replace, or a neighbouring line to insert at")
	}
	if strings.Contains(e.OldText, "\r") && strings.Contains(text, e.OldText) {
		at, err := findOnce(text, e.OldText) // the line endings are meant
		return splice{at, at + len(e.OldText), e.NewText}, err
	}
	plain, old, replacement := withoutCR(text), withoutCR(e.OldText), withoutCR(e.NewText)
	at, err := findOnce(plain, old)
	if errors.Is(err, errNoMatch) {
		at, old, replacement, err = findReindented(plain, old, replacement)
	}
	if err != nil {
		return splice{}, err
	}
	// Leave alone what both texts share, whatever its line endings.
	shared := sharedPrefix(old, replacement)
	at, old, replacement = at+shared, old[shared:], replacement[shared:]
	shared = sharedSuffix(old, replacement)
	old, replacement = old[:len(old)-shared], replacement[:len(replacement)-shared]

	start, end := at, at+len(old)
	if len(plain) != len(text) {
		start = advance(text, 0, at)
		end = advance(text, start, len(old))
	}
	if endsInCRLF(text, start) || len(plain) == len(text) && strings.Contains(e.NewText, "\r\n") {
		replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	return splice{start, end, replacement}, nil
}

var errNoMatch = errors.New("oldText was not found; read the file again and copy the text exactly")

// findOnce returns where old is in text, unless it is in several places or none.
func findOnce(text, old string) (int, error) {
	first := strings.Index(text, old)
	if first < 0 {
		return 0, errNoMatch
	}
	second := strings.Index(text[first+1:], old)
	if second < 0 {
		return first, nil
	}
	count := max(strings.Count(text, old), 2) // the two may overlap
	lines := "line " + strconv.Itoa(lineOf(text, first))
	if next := lineOf(text, first+1+second); next != lineOf(text, first) {
		lines += " and line " + strconv.Itoa(next)
	}
	return 0, fmt.Errorf("oldText has %d matches, the first two on %s; add some of the text around the one that you mean, or set replaceAll", count, lines)
}

func lineOf(text string, offset int) int { return countLines(asBytes(text[:offset])) + 1 }

// findReindented matches whole lines without regard to the space around them.
// It returns the file's own text of those lines, and replacement indented to fit.
func findReindented(text, old, replacement string) (at int, found, fitted string, err error) {
	old, oldEnded := strings.CutSuffix(old, "\n")
	if !oldEnded {
		return findLines(text, old, replacement)
	}
	// What follows the last line break is not a blank line to look for.
	replacement, ended := strings.CutSuffix(replacement, "\n")
	at, found, fitted, err = findLines(text, old, replacement)
	if !ended && at+len(found) < len(text) {
		found += "\n"
	}
	return at, found, fitted, err
}

func findLines(text, old, replacement string) (at int, found, fitted string, err error) {
	if strings.TrimSpace(old) == "" {
		return 0, "", "", errNoMatch
	}
	trimmed := trimLines(text)
	match, err := findOnce(trimmed+"\n", trimLines(old)+"\n")
	if err != nil {
		return 0, "", "", err
	}
	for range countLines(asBytes(trimmed[:match])) {
		at += strings.IndexByte(text[at:], '\n') + 1
	}
	oldLines := strings.Split(old, "\n")
	fileLines := strings.SplitN(text[at:], "\n", len(oldLines)+1)[:len(oldLines)]
	return at, strings.Join(fileLines, "\n"), reindent(replacement, oldLines, fileLines), nil
}

// trimLines puts a line break before each line, and no space around it.
func trimLines(text string) string {
	var b strings.Builder
	b.Grow(len(text) + 1)
	for line := range strings.SplitSeq(text, "\n") {
		b.WriteByte('\n')
		b.WriteString(strings.TrimSpace(line))
	}
	return b.String()
}

// reindent translates the indentation of oldLines into that of fileLines.
func reindent(replacement string, oldLines, fileLines []string) string {
	inFile := map[string]string{}
	for i := len(oldLines) - 1; i >= 0; i-- {
		if strings.TrimSpace(oldLines[i]) != "" {
			inFile[indentOf(oldLines[i])] = indentOf(fileLines[i])
		}
	}
	lines := strings.Split(replacement, "\n")
	for i, line := range lines {
		switch fromEnd := len(oldLines) - len(lines) + i; {
		case i < len(oldLines) && line == oldLines[i]:
			lines[i] = fileLines[i]
		case fromEnd >= 0 && line == oldLines[fromEnd]:
			lines[i] = fileLines[fromEnd]
		case strings.TrimSpace(line) == "":
		case i < len(oldLines) && strings.TrimSpace(oldLines[i]) != "" && indentOf(line) == indentOf(oldLines[i]):
			lines[i] = indentOf(fileLines[i]) + line[len(indentOf(line)):]
		default:
			for n := len(indentOf(line)); n >= 0; n-- {
				if indent, ok := inFile[line[:n]]; ok {
					lines[i] = indent + line[n:]
					break
				}
			}
		}
	}
	return strings.Join(lines, "\n")
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func withoutCR(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// advance moves from an offset in text over n bytes of withoutCR(text).
func advance(text string, offset, n int) int {
	for ; n > 0; n-- {
		if text[offset] == '\r' && offset+1 < len(text) && text[offset+1] == '\n' {
			offset++
		}
		offset++
	}
	return offset
}

// endsInCRLF reports how the line at offset ends, or the one before it if it is
// the last and has no line break.
func endsInCRLF(text string, offset int) bool {
	end := strings.IndexByte(text[offset:], '\n')
	if end >= 0 {
		end += offset
	} else {
		end = strings.LastIndexByte(text[:offset], '\n')
	}
	return end > 0 && text[end-1] == '\r'
}

func sharedPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func sharedSuffix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
