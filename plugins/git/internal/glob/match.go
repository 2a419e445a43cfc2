// Package glob matches paths as git does in ignore files, attribute files and
// pathspecs. General glob libraries differ from it in braces, classes and "**".
package glob

import "strings"

// Match reports whether text fits a pattern in which "*" stops at a slash, and "**" does not.
func Match(pattern, text string) bool { return match(pattern, text, true) == matched }

// MatchAcross is Match for a pathspec, whose wildcards take slashes too.
func MatchAcross(pattern, text string) bool { return match(pattern, text, false) == matched }

// HasWildcard reports whether a pattern can match anything but itself.
func HasWildcard(pattern string) bool { return strings.ContainsAny(pattern, `*?[\`) }

// An outcome also says which earlier stars need not try a longer text. Without
// that, a few stars would take exponential time.
type outcome uint8

const (
	matched outcome = iota
	differs
	needsDoubleStar
	hopeless
)

func match(pattern, text string, slashes bool) outcome {
	for p := 0; p < len(pattern); p, text = p+1, text[1:] {
		c := pattern[p]
		if c == '*' {
			return matchStars(pattern[p:], text, slashes, p == 0 || pattern[p-1] == '/')
		} else if text == "" {
			return hopeless
		}
		fits := !slashes || text[0] != '/'
		switch c {
		case '?':
		case '[':
			size, in := inClass(pattern[p:], text[0])
			if size == 0 {
				return hopeless
			}
			p, fits = p+size-1, fits && in
		case '\\':
			p++
			fits = p < len(pattern) && pattern[p] == text[0]
		default:
			fits = c == text[0]
		}
		if !fits {
			return differs
		}
	}
	if text != "" {
		return differs
	}
	return matched
}

func matchStars(pattern, text string, slashes, startsName bool) outcome {
	rest := strings.TrimLeft(pattern, "*")
	double := len(pattern)-len(rest) > 1 && startsName && (rest == "" || rest[0] == '/')
	if double && slashes && rest != "" { // "**/" may stand for no folder at all
		if result := match(rest[1:], text, slashes); result == matched || result == hopeless {
			return result
		}
	}
	crosses := double || !slashes
	for ; ; text = text[1:] {
		if result := match(rest, text, slashes); result != differs && (result != needsDoubleStar || !crosses) {
			return result
		} else if text == "" {
			return hopeless
		} else if text[0] == '/' && !crosses {
			if strings.HasPrefix(rest, "/") || rest == "" {
				return differs
			}
			return needsDoubleStar
		}
	}
}

// inClass reads the class that pattern starts with. Its size is 0 if it is malformed.
func inClass(pattern string, c byte) (size int, in bool) {
	p := 1
	negated := p < len(pattern) && (pattern[p] == '!' || pattern[p] == '^')
	if negated {
		p++
	}
	next := func() byte {
		if pattern[p] == '\\' && p+1 < len(pattern) {
			p++
		}
		p++
		return pattern[p-1]
	}
	for first := p; p < len(pattern); {
		if pattern[p] == ']' && p > first {
			return p + 1, in != negated
		}
		if name, _, closed := strings.Cut(pattern[p:], ":]"); closed && strings.HasPrefix(name, "[:") && !strings.Contains(name, "]") {
			ranges := namedClass(name[2:])
			if ranges == "" {
				return 0, false
			}
			for ; ranges != ""; ranges = ranges[2:] {
				in = in || ranges[0] <= c && c <= ranges[1]
			}
			p += len(name) + 2
			continue
		}
		low := next()
		high := low
		if p+1 < len(pattern) && pattern[p] == '-' && pattern[p+1] != ']' {
			p++
			high = next()
		}
		in = in || c == low || low <= c && c <= high
	}
	return 0, false
}

// namedClass returns the first and last byte of each range in a POSIX class.
func namedClass(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
		"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}
