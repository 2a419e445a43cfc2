package textfile

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// A statement is a table's header, or a key with its value.
type statement struct {
	header bool
	path   []string // from the root of the document
	table  []string // the header that a key is under

	start int // of its first line
	value int // just past the "=", for a key
	stop  int // past its last character, before any comment
	end   int // past the end of its last line
}

func (s statement) under(path []string) bool {
	return len(s.path) >= len(path) && slices.Equal(s.path[:len(path)], path)
}

// statements splits a document, which it first checks to be valid.
func statements(text string) ([]statement, error) {
	if err := DecodeTOML([]byte(text), new(map[string]any)); err != nil {
		return nil, err
	}
	var list []statement
	var table []string
	for at := 0; at < len(text); {
		s := scan(text, at)
		at = s.end
		source := strings.TrimSpace(text[s.start:s.stop])
		if source == "" {
			continue
		}
		s.header = source[0] == '['
		if !s.header && s.value > 0 {
			source = text[s.start:s.value] + "0"
		}
		meta, err := toml.Decode(source, new(map[string]any))
		if err != nil {
			return nil, err
		}
		keys := meta.Keys()
		if len(keys) == 0 {
			continue
		}
		if s.path = keys[len(keys)-1]; s.header {
			table = s.path
		} else {
			s.table, s.path = table, slices.Concat(table, s.path)
		}
		list = append(list, s)
	}
	return list, nil
}

// scan finds the extent of the statement or empty line that begins at start.
func scan(text string, start int) statement {
	s := statement{start: start, stop: start, end: len(text)}
	depth := 0
	for tok := range tokens(text[start:]) {
		end := start + tok.offset + len(tok.text)
		switch tok.text {
		case "\n":
			if depth == 0 {
				s.end = end
				return s
			}
		case "[", "{":
			depth++
		case "]", "}":
			depth--
		case "=":
			if s.value == 0 {
				s.value = end
			}
		}
		s.stop = end
	}
	return s
}
