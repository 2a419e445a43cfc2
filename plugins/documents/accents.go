package main

import (
	"regexp"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// ligatures are the letters that are typed as two.
var ligatures = map[string]rune{"ss": 'ß', "ae": 'æ', "oe": 'œ'}

func spelledOut(letter rune) string {
	for pair, r := range ligatures {
		if r == unicode.ToLower(letter) {
			return pair
		}
	}
	return ""
}

// stroked are the letters whose mark Unicode does not take for an accent.
var stroked = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ħ': 'h', 'ı': 'i'}

// plain returns a Latin or Greek letter in lower case, without its accents. In
// other scripts a mark makes another letter, except that Russians type е for ё.
func plain(r rune) rune {
	switch r = unicode.ToLower(r); {
	case stroked[r] != 0:
		return stroked[r]
	case r == 'ё' || unicode.In(r, unicode.Latin, unicode.Greek):
		return []rune(norm.NFD.String(string(r)))[0]
	}
	return r
}

// accented lists the forms of each plain letter.
var accented = sync.OnceValue(func() map[rune]string {
	forms := map[rune]string{}
	for _, block := range [][2]rune{{'À', 'ё'}, {'Ḁ', 'ῼ'}} {
		for r := block[0]; r <= block[1]; r++ {
			if base := plain(r); base != r {
				forms[base] += string(r)
			}
		}
	}
	return forms
})

// anyAccent returns an expression for r, with any accents or none.
func anyAccent(r rune) string {
	if forms := accented()[plain(r)]; forms != "" {
		return "[" + string(r) + string(plain(r)) + forms + "]"
	}
	return regexp.QuoteMeta(string(r))
}
