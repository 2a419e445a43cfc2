package main

import (
	"fmt"
	"slices"
	"strings"
)

// maxReplaced bounds the list of places, and so the instance's memory.
const maxReplaced = 1_000_000

// locateAll returns the splices of an edit, in order and apart. Without
// ReplaceAll, or where OldText matches only once it is re-indented, there is one.
func (e edit) locateAll(text string) ([]splice, error) {
	plain, old, replacement := text, e.OldText, e.NewText
	literal := strings.Contains(old, "\r") && strings.Contains(text, old) // the line endings are meant
	if e.ReplaceAll && !literal {
		plain, old, replacement = withoutCR(text), withoutCR(old), withoutCR(replacement)
	}
	if !e.ReplaceAll || old == "" || !strings.Contains(plain, old) {
		s, err := e.locate(text)
		return []splice{s}, err
	}
	count := strings.Count(plain, old)
	if count > maxReplaced {
		return nil, fmt.Errorf("oldText has %d matches, and one edit replaces at most %d", count, maxReplaced)
	} else if size := int64(len(text)) + int64(count)*int64(len(replacement)-len(old)); size > 2*maxEdited {
		return nil, fmt.Errorf("the file would grow to %s, past the limit of %s", formatSize(size), formatSize(2*maxEdited))
	}
	withCR, mixed := strings.ReplaceAll(replacement, "\n", "\r\n"), len(plain) != len(text)
	if !literal && !mixed && strings.Contains(e.NewText, "\r\n") {
		replacement = withCR
	}
	splices := make([]splice, 0, count)
	for from, end := 0, 0; len(splices) < count; {
		gap := strings.Index(plain[from:], old)
		s := splice{end + gap, end + gap + len(old), replacement}
		if mixed {
			s.start = advance(text, end, gap)
			if s.end = advance(text, s.start, len(old)); withCR != replacement && endsInCRLF(text, s.start) {
				s.text = withCR
			}
		}
		splices, from, end = append(splices, s), from+gap+len(old), s.end
	}
	return splices, nil
}

// applyAll returns text after the splices, and where it has now been changed.
func applyAll(text string, changed changes, splices []splice) (string, changes) {
	if len(splices) == 1 {
		return splices[0].apply(text), changed.with(splices[0])
	}
	var middle strings.Builder
	all := splice{start: splices[0].start, end: splices[0].start}
	for _, s := range splices {
		middle.WriteString(text[all.end:s.start])
		middle.WriteString(s.text)
		all.end = s.end
	}
	if all.text = middle.String(); len(changed)+len(splices) > maxEdits {
		return all.apply(text), changed.with(all) // too many places to follow one by one
	}
	for _, s := range slices.Backward(splices) {
		changed = changed.with(s)
	}
	return all.apply(text), changed
}
