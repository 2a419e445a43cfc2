package textfile

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxWord bounds the cost of comparing; no name that we know is this long.
const maxWord = 128

// Nearest returns the name that word most likely misspells, or "" if none is close.
func Nearest(word string, names []string) string {
	if len(word) > maxWord {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", max(2, len(word)/2)+1
	for _, name := range names {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	return best
}

// Unknown is the error for a word that is none of names. It suggests the
// nearest one, or else lists them all. what says what the word should be.
func Unknown(what, word string, names []string) error {
	if near := Nearest(word, names); near != "" {
		return fmt.Errorf("unknown %s %.80q: did you mean %q?", what, word, near)
	}
	if len(names) == 0 {
		return fmt.Errorf("unknown %s %.80q: there are none", what, word)
	}
	return fmt.Errorf("unknown %s %.80q: use one of %s", what, word, strings.Join(names, ", "))
}
