package main

import (
	"errors"
	"regexp"
	"slices"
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
	if bare := strings.Trim(pattern, `"“”*% `); bare != "" && len(bare) <= len(pattern)-2 && unicode.IsLetter([]rune(bare)[0]) {
		expression += "|" + asWords(bare) // in a search engine's quotes, or between wildcards
	}
	if strings.Contains(pattern, "|") && !strings.ContainsAny(pattern, `()[\`) {
		for choice := range strings.SplitSeq(pattern, "|") {
			if words := asWords(choice); words != "" {
				expression += "|" + words
			}
		}
	}
	if regexp.QuoteMeta(pattern) != pattern {
		if both, err := regexp.Compile("(?im)" + expression + "|" + pattern); err == nil {
			return both, nil
		}
	}
	return regexp.Compile("(?i)" + expression)
}

// asWords allows for what typesetting does to a phrase: line breaks, the edges of
// cells, curly quotes, and hyphens. It also allows for what people leave out when
// they type: accents, and the marks between thousands.
func asWords(phrase string) string {
	const gap = `(?:[\s\pZ|~]|<br>)`
	runes := []rune(strings.Join(strings.Fields(phrase), " "))
	var expression strings.Builder
	for i := 0; i < len(runes); i++ {
		r, inner := runes[i], i > 0 && i+1 < len(runes)
		pair := strings.ToLower(string(runes[i:min(i+2, len(runes))]))
		if i > 0 && unicode.Is(unicode.Latin, runes[i-1]) && unicode.Is(unicode.Latin, r) {
			expression.WriteString("[-‐‑]?")
		} else if startsThousands(runes, i) {
			expression.WriteString(thousands)
		}
		switch {
		case r == ',' && startsThousands(slices.Delete(slices.Clone(runes), i, i+1), i):
			expression.WriteString(thousands)
		case ligatures[pair] != 0:
			expression.WriteString("(?:" + anyAccent(r) + "[-‐‑]?" + anyAccent(runes[i+1]) + "|" + string(ligatures[pair]) + ")")
			i++
		case spelledOut(r) != "":
			expression.WriteString("(?:" + string(r) + "|" + spelledOut(r) + ")")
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
			expression.WriteString(anyAccent(r))
		}
	}
	return expression.String()
}

const thousands = `[,.'’\p{Zs}]?`

// startsThousands reports whether a mark between thousands could stand before runes[i].
func startsThousands(runes []rune, i int) bool {
	digits := 0
	for i+digits < len(runes) && unicode.IsDigit(runes[i+digits]) {
		digits++
	}
	return i > 0 && unicode.IsDigit(runes[i-1]) && digits > 0 && digits%3 == 0
}
