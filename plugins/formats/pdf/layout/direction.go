package layout

import (
	"slices"
	"strings"
	"unicode"
)

// isRightToLeft reports whether r is a letter or mark of Hebrew, Arabic or their neighbours.
func isRightToLeft(r rune) bool { return r >= 0x590 && r <= 0x8ff && !unicode.IsDigit(r) }

func hasRightToLeft(s string) bool {
	for i := range len(s) {
		if s[i] >= 0xd6 && s[i] <= 0xe0 {
			return strings.ContainsFunc(s[i:], isRightToLeft)
		}
	}
	return false
}

func mostlyRightToLeft(words []*word) bool {
	balance := 0
	for _, w := range words {
		if hasRightToLeft(w.text) {
			balance++
		} else if hasLetter(w.text) {
			balance--
		}
	}
	return balance > 0
}

func reversed(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func isLeftToRight(r rune) bool { return unicode.IsLetter(r) && !isRightToLeft(r) }

// logical turns a line from the order in which it is seen to that in which it is
// typed. Unicode's algorithm goes only the other way.
func logical(seen string) (_ string, rightToLeft bool) {
	runes, balance := []rune(seen), 0
	for _, r := range runes {
		if isRightToLeft(r) {
			balance += 2 // a quoted Latin name is long beside these short words
		} else if isLeftToRight(r) {
			balance--
		}
	}
	if balance > 0 {
		turn(runes)
	} else {
		eachRun(runes, isRightToLeft, isLeftToRight, turn)
	}
	return string(runes), balance > 0
}

// turn reverses right-to-left text, but for the Latin words and the numbers in it.
func turn(runes []rune) {
	slices.Reverse(runes)
	for i := 0; i < len(runes); i++ {
		if !isLeftToRight(runes[i]) && !unicode.IsDigit(runes[i]) {
			continue
		}
		end := i + 1
		for end < len(runes) && !isRightToLeft(runes[end]) {
			end++
		}
		if run := runes[i:end]; slices.ContainsFunc(run, isLeftToRight) {
			eachRun(run, func(r rune) bool { return isLeftToRight(r) || unicode.IsDigit(r) }, isRightToLeft, slices.Reverse)
		} else {
			eachRun(run, unicode.IsDigit, unicode.IsSpace, slices.Reverse)
		}
		i = end
	}
	// Some writers name a bracket by its shape, and others by its meaning.
	if closing := slices.Index(runes, ')'); closing >= 0 && closing < slices.Index(runes, '(') {
		for i, r := range runes {
			if r == '(' || r == ')' {
				runes[i] = '(' + ')' - r
			}
		}
	}
}

// eachRun calls do with each longest run that starts and ends with a member, and holds no breaker.
func eachRun(runes []rune, member, breaker func(rune) bool, do func([]rune)) {
	for start := 0; start < len(runes); start++ {
		if !member(runes[start]) {
			continue
		}
		end, i := start+1, start+1
		for ; i < len(runes) && !breaker(runes[i]); i++ {
			if member(runes[i]) {
				end = i + 1
			}
		}
		do(runes[start:end])
		start = i
	}
}
