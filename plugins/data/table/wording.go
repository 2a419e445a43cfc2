package table

import (
	"slices"
	"strings"
	"unicode"
)

// wordsOf returns the runs of letters and digits, in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// namesVersions reports whether a column's name is such as "Version", "app_ver" or "osVersion".
func namesVersions(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return slices.Contains([]string{"ver", "versión", "versione", "versie", "versão", "wersja", "версия", "版本", "バージョン", "firmware"}, last) ||
		strings.HasSuffix(last, "version") && !strings.HasSuffix(last, "conversion") && !slices.Contains([]string{"diversion", "inversion", "aversion", "reversion"}, last)
}

// usual are the words that columns are often called by.
const usual = " name names id email e mail address url city country title item word text value code sku user username full first last phone number " +
	"type status category description notes note comment key label role team department region state company product question answer source date "

// endsLikeName reports whether text is such as "Status", "Pet name" or "order_id".
func endsLikeName(text []byte) bool {
	words := wordsOf(string(text))
	return len(words) > 0 && strings.Contains(usual, " "+words[len(words)-1]+" ")
}

// isUsualName reports whether text is what a lone column is often called.
func isUsualName(text []byte) bool {
	words := wordsOf(string(text))
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(usual, " "+word+" ") })
}

// mayBeForeignDate reports whether text is a day, words and a year, as in "5 de enero de 2024".
func mayBeForeignDate(text string) bool {
	const mostWords = 5
	words := wordsOf(text)
	last := len(words) - 1
	return last >= 2 && last < mostWords && len(words[0]) <= 2 && strings.Trim(words[0], "0123456789") == "" && isYear([]byte(words[last])) &&
		!strings.ContainsAny(strings.Join(words[1:last], ""), "0123456789")
}
