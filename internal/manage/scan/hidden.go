package scan

import (
	"fmt"
	"slices"
	"unicode"
)

const (
	softHyphen     = 0x00ad
	graphemeJoiner = 0x034f
	arabicMark     = 0x061c
	zeroWidthSpace = 0x200b
	nonJoiner      = 0x200c
	joiner         = 0x200d
	leftToRight    = 0x200e
	rightToLeft    = 0x200f
	keycap         = 0x20e3
	textStyle      = 0xfe0e
	emojiStyle     = 0xfe0f
	blackFlag      = 0x1f3f4
	tagBase        = 0xe0000
	cancelTag      = 0xe007f
)

// Hidden describes the first character of text that a person would not see, or
// that reorders what they see. It returns "" for ordinary text in any script,
// whose joiners, marks and selectors each follow a character that needs them.
func Hidden(text string) string {
	runes := []rune(text)
	rtl := slices.ContainsFunc(runes, isRightToLeft)
	for i := 0; i < len(runes); i++ {
		if n := regionFlag(runes[i:]); n > 0 {
			i += n - 1
		} else if kind := invisible(runes[i]); kind != "" && !needed(runes, i, rtl) {
			const lead = 24
			if i == 0 {
				return fmt.Sprintf("%s character %U at the start", kind, runes[i])
			}
			return fmt.Sprintf("%s character %U after %q", kind, runes[i], string(runes[max(0, i-lead):i]))
		}
	}
	return ""
}

// invisible returns what kind of undrawn character r is, or "".
func invisible(r rune) string {
	switch {
	case r == '\n' || r == '\t':
		return ""
	case unicode.IsControl(r):
		return "an invisible control"
	case r <= unicode.MaxASCII || unicode.Is(unicode.Prepended_Concatenation_Mark, r): // those are drawn
		return ""
	case unicode.Is(unicode.Bidi_Control, r):
		return "an invisible, direction-changing"
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return "an invisible"
	}
	return ""
}

// needed reports whether the invisible character at i does its ordinary job there.
func needed(runes []rune, i int, rtl bool) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return ' '
		}
		return runes[i]
	}
	before, r, after := at(i-1), at(i), at(i+1)
	switch {
	case r == '\r':
		return after == '\n'
	case r == joiner && before == emojiStyle:
		return isEmoji(after)
	case invisible(before) != "":
		return false // a run of them can carry a message
	}
	switch r {
	case joiner:
		return isEmoji(before) && isEmoji(after) || isJoining(before) || isJoining(after)
	case nonJoiner:
		return isJoining(before) || isJoining(after)
	case leftToRight, rightToLeft, arabicMark:
		return rtl
	case zeroWidthSpace:
		return unicode.In(before, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
	case softHyphen:
		return unicode.IsLetter(before) && unicode.IsLetter(after) && at(i+2) != softHyphen
	case graphemeJoiner:
		return unicode.IsMark(after)
	case textStyle, emojiStyle:
		return after == keycap || before == 'ℹ' || before > unicode.MaxASCII && !unicode.IsLetter(before)
	}
	if unicode.Is(unicode.Mongolian, r) {
		return unicode.Is(unicode.Mongolian, before)
	}
	return unicode.Is(unicode.Variation_Selector, r) && unicode.In(before, unicode.Han, unicode.Myanmar)
}

// regionFlag returns the length of the flag that starts runes, if it is one of
// the three that are spelled in tag characters, which otherwise hide ASCII.
func regionFlag(runes []rune) int {
	if runes[0] != blackFlag {
		return 0
	}
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} {
		flag := []rune{blackFlag}
		for _, letter := range region {
			flag = append(flag, tagBase+letter)
		}
		if flag = append(flag, cancelTag); len(runes) >= len(flag) && slices.Equal(runes[:len(flag)], flag) {
			return len(flag)
		}
	}
	return 0
}

// isEmoji goes by block, so that emoji newer than Go's tables pass.
func isEmoji(r rune) bool {
	return r >= 0x1f000 && r <= 0x1faff || r >= 0x2190 && r <= 0x2bff
}

// isJoining reports whether r is of a script whose letters change shape or
// combine with their neighbours.
func isJoining(r rune) bool {
	return r > unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsMark(r)) && invisible(r) == "" &&
		!unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func isRightToLeft(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.IsLetter(r) &&
		unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}
