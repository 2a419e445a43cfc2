package textfile

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// At prefixes err with the line of the key at path, or of the nearest table
// around it that is in the file. An element of an array of tables is named by
// its index: At(err, "tools", "2", "risk").
func (d *Document) At(err error, path ...string) error {
	counts := map[string]int{}
	best, longest := -1, 0
	for i, key := range d.meta.Keys() {
		if d.meta.Type(key...) == "ArrayHash" && len(key) == 1 {
			counts[key[0]]++
		}
		full := []string(key)
		if n := counts[key[0]]; n > 0 {
			full = slices.Insert(slices.Clone(full), 1, strconv.Itoa(n-1))
		}
		if len(full) > longest && len(full) <= len(path) && slices.EqualFunc(full, path[:len(full)], strings.EqualFold) {
			best, longest = i, len(full)
		}
	}
	return d.atKey(best, err)
}

// atKey prefixes err with the line of the document's i-th key. The decoder
// lists keys in the file's order but keeps their lines private, so we follow
// that list through the text.
func (d *Document) atKey(i int, err error) error {
	keys, next := d.meta.Keys(), 0
	var previous token
	for tok := range tokens(d.text) {
		if next > i {
			break
		}
		key := keys[next]
		if (tok.text == "=" || tok.text == "]") && strings.Trim(previous.text, `"'`) == key[len(key)-1] {
			if next == i {
				return fmt.Errorf("line %d: %w", tok.line, err)
			}
			next++
		}
		previous = tok
	}
	return err
}

// A token is a bare word, a quoted string, a line end or a punctuation mark.
type token struct {
	text         string
	offset, line int
}

// tokens splits TOML text, leaving out blanks and comments. It judges nothing.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for offset, line := 0, 1; offset < len(text); {
			tok := token{text[offset : offset+tokenLength(text[offset:])], offset, line}
			if !strings.Contains(" \t\r#", tok.text[:1]) && !yield(tok) {
				return
			}
			offset += len(tok.text)
			line += strings.Count(tok.text, "\n")
		}
	}
}

func tokenLength(s string) int {
	end := 0
	switch s[0] {
	case '"', '\'':
		return stringLength(s)
	case '#':
		end = strings.IndexByte(s, '\n')
	default:
		end = strings.IndexAny(s, " \t\r\n#\"'=.,[]{}")
	}
	if end < 0 {
		return len(s)
	}
	return max(end, 1)
}

func stringLength(s string) int {
	quote := s[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s, triple) {
		quote = triple
	}
	for i := len(quote); i < len(s); i++ {
		switch {
		case s[i] == '\\' && quote[0] == '"':
			i++
		case strings.HasPrefix(s[i:], quote):
			end := i + len(quote)
			// A multi-line string may end in up to two quotes of its own.
			for len(quote) == 3 && end < min(len(s), i+5) && s[end] == quote[0] {
				end++
			}
			return end
		}
	}
	return len(s)
}
