package toolsearch

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// words splits text at punctuation and at camelCase humps, drops English filler
// and stems the rest. In scripts written without spaces, each character is a word.
func words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		unspaced := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if unspaced || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		if unspaced {
			spaced.WriteByte(' ')
		}
		previous = r
	}
	// "GitHub" must match "github" as well as "git hub".
	split, whole := fields(spaced.String()), fields(strings.ToLower(text))
	seen := map[string]bool{}
	for _, word := range split {
		seen[word] = true
	}
	for _, word := range whole {
		if !seen[word] {
			split = append(split, word)
		}
	}
	var stems []string
	for _, word := range split {
		if !english.IsStopWord(word) {
			stems = append(stems, english.Stem(word, false))
		}
	}
	return stems
}

func fields(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
}

// synonymGroups has, on each line, words that requests and tools use for one thing.
//
//go:embed synonyms.txt
var synonymGroups string

// synonyms maps a stem to the others of its groups.
var synonyms = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for group := range strings.Lines(synonymGroups) {
		stems := words(group)
		for _, stem := range stems {
			all[stem] = append(all[stem], stems...)
		}
	}
	return all
})
