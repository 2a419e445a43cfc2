package main

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// compilePattern matches the pattern as plain words, and also as a regular
// expression if it is one. So both "$1,200 (net)" and "cats?|dogs?" find what was meant.
func compilePattern(pattern string) (*regexp.Regexp, error) {
	const maxPattern = 2000
	pattern = norm.NFC.String(pattern)
	switch {
	case strings.TrimSpace(pattern) == "":
		return nil, errors.New("pattern is empty: give the words or regular expression to look for")
	case len(pattern) > maxPattern:
		return nil, errors.New("pattern is too long: give a few words from it")
	}
	expression := asWords(pattern)
	if regexp.QuoteMeta(pattern) != pattern {
		if both, err := regexp.Compile("(?im)" + expression + "|" + pattern); err == nil {
			return both, nil
		}
	}
	return regexp.Compile("(?i)" + expression)
}

// asWords allows for what typesetting does to a phrase: line breaks, the edges of
// cells, curly quotes, and hyphens that were lost at the end of a line.
func asWords(phrase string) string {
	const gap = `(?:[\s\pZ|~]|<br>)`
	runes := []rune(strings.Join(strings.Fields(phrase), " "))
	var expression strings.Builder
	for i, r := range runes {
		inner := i > 0 && i+1 < len(runes)
		switch {
		case r == ' ':
			expression.WriteString(gap + "+")
		case r == '\'' || r == '’':
			expression.WriteString("['’‘]")
		case r == '"' || r == '“' || r == '”':
			expression.WriteString(`["“”]`)
		case r == '-' && inner && unicode.IsLetter(runes[i-1]) && unicode.IsLetter(runes[i+1]):
			expression.WriteString("[-‐‑–]?")
		case r == '-':
			expression.WriteString("[-‐‑–−]")
		case i > 0 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			expression.WriteString(gap + "*" + string(r))
		default:
			expression.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return expression.String()
}
