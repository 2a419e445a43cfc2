package layout

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mend reports whether text ends in the first half of a word that next goes on
// with. It drops the hyphen unless the page shows that the word has one anyway.
func (s *setter) mend(text []byte, next string) (_ []byte, ok bool) {
	hyphen, size := utf8.DecodeLastRune(text)
	if hyphen != '-' && hyphen != '‐' && hyphen != '\u00ad' {
		return text, false
	}
	head := text[:len(text)-size]
	before := trailingWord(string(head[max(len(head)-80, 0):]))
	after := next[:len(next)-len(strings.TrimLeftFunc(next, unicode.IsLetter))]
	switch {
	case before == "" || after == "":
		return text, false
	case hyphen == '\u00ad':
		return head, true
	case unicode.IsUpper(firstRune(after)) && !unicode.IsUpper(lastRune(before)):
		return text, false
	}
	if bytes.HasSuffix(head[:len(head)-len(before)], []byte("-")) && len(before) > 2 || strings.HasPrefix(next[len(after):], "-") && len(before) > 3 {
		return text, true // a name of several parts breaks at one of its own hyphens
	}
	before, after = strings.ToLower(before), strings.ToLower(after)
	if s.count(before+after) == 0 && (s.count(before+"-"+after) > 0 || len(before) > 3 && len(after) > 3 && s.count(before) > 0 && s.count(after) > 1) {
		return text, true
	}
	return head, true
}

func trailingWord(s string) string { return s[len(strings.TrimRightFunc(s, unicode.IsLetter)):] }

// count returns how often the page has a word, which is in lower case.
func (s *setter) count(text string) (n int) {
	const maxLookups = 500 // each goes through all the words
	if s.lookups++; s.lookups > maxLookups {
		return 0
	}
	for _, w := range s.all {
		if rest := len(w.text) - len(text); rest >= 0 && rest <= 1 && strings.EqualFold(w.text[:len(text)], text) &&
			(rest == 0 || strings.IndexByte(".,;:)", w.text[len(text)]) >= 0) {
			n++
		}
	}
	return n
}
