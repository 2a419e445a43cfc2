package term

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Clean returns untrusted text as one line that cannot move the cursor, change
// colours or hide itself. Line breaks and tabs become spaces; other control
// characters, and those that reorder text, are spelled out, as in \x1b.
func Clean(untrusted string) string { return clean(untrusted, false) }

// CleanLines is like Clean but keeps line breaks and tabs.
func CleanLines(untrusted string) string {
	return clean(strings.ReplaceAll(untrusted, "\r\n", "\n"), true)
}

func clean(s string, keepLines bool) string {
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range s {
		switch {
		case r == '\n' || r == '\t':
			if !keepLines {
				r = ' '
			}
			b.WriteRune(r)
		case !unprintable(r):
			b.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u{%04x}`, r)
		}
	}
	return b.String()
}

func unprintable(r rune) bool {
	const nonJoiner, joiner = 0x200c, 0x200d // Persian, Indic scripts and emoji need these
	if r == nonJoiner || r == joiner {
		return false
	}
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Shorten returns untrusted text as one clean line of at most width columns,
// ending in an ellipsis if it was cut.
func Shorten(untrusted string, width int) string {
	s := Clean(strings.Join(strings.Fields(untrusted), " "))
	if uniseg.StringWidth(s) <= width {
		return s
	}
	head, _ := cut(s, width-1)
	return strings.TrimRight(head, " ") + "…"
}

// Wrap cleans untrusted text and breaks it into lines of at most width columns.
// Runs of white space collapse, so that padding cannot push text out of sight.
func Wrap(untrusted string, width int) []string {
	var lines []string
	line, used := "", 0
	for _, word := range strings.Fields(untrusted) {
		word = Clean(word)
		for word != "" {
			var piece string
			piece, word = cut(word, width)
			w := uniseg.StringWidth(piece)
			switch {
			case line == "":
				line, used = piece, w
			case used+1+w <= width:
				line, used = line+" "+piece, used+1+w
			default:
				lines = append(lines, line)
				line, used = piece, w
			}
		}
	}
	if line != "" {
		lines = append(lines, line)
	}
	return lines
}

// cut splits s between characters, after at most width columns but at least one
// character.
func cut(s string, width int) (head, tail string) {
	used, state := 0, -1
	for tail = s; tail != ""; {
		_, rest, w, next := uniseg.FirstGraphemeClusterInString(tail, state)
		if used += max(w, 1); used > width && len(tail) < len(s) {
			break
		}
		tail, state = rest, next
	}
	return s[:len(s)-len(tail)], tail
}

// Count returns n with its noun, as in "1 tool" and "3 tools".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
