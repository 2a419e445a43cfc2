package textfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// SetTOML returns text with key in table given value, which is TOML source such as
// `"a"` or `[1, 2]`. A table that is missing is added at the end. Comments
// and every other byte stay as they are.
func SetTOML(text string, table []string, key, value string) (string, error) {
	path := append(slices.Clone(table), key)
	list, err := editable(text, path)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(list, func(s statement) bool { return s.under(path) }); i >= 0 {
		if s := list[i]; !s.header && len(s.path) == len(path) {
			return text[:s.value] + " " + value + text[s.stop:], nil
		}
		// The old value is a table, spread over statements of its own.
		return SetTOML(cut(text, list, path), table, key, value)
	}

	newline := Newline(text)
	for _, s := range slices.Backward(list) {
		switch {
		case s.header && slices.Equal(s.path, table):
			return EndLine(text[:s.end]) + toml.Key{key}.String() + " = " + value + newline + text[s.end:], nil
		case !s.header && s.under(table) && len(s.table) <= len(table):
			dotted := toml.Key(path[len(s.table):]).String()
			return EndLine(text[:s.end]) + dotted + " = " + value + newline + text[s.end:], nil
		}
	}
	line := toml.Key{key}.String() + " = " + value + newline
	if len(table) == 0 {
		return line + text, nil
	}
	if text != "" {
		text = EndLine(text) + newline
	}
	return text + "[" + toml.Key(table).String() + "]" + newline + line, nil
}

// RemoveTOML returns text without the key or table at path. Comments on lines of
// their own stay.
func RemoveTOML(text string, path ...string) (string, error) {
	list, err := editable(text, path)
	if err != nil {
		return "", err
	}
	return cut(text, list, path), nil
}

// An InlineError says that an edit would fall inside a value such as { a = 1 }.
type InlineError struct {
	Line int
	Path []string // of that value
}

func (e *InlineError) Error() string {
	return fmt.Sprintf("line %d: %s is written inline, which mcprun cannot edit; make it a table, under [%[2]s]",
		e.Line, toml.Key(e.Path))
}

func editable(text string, path []string) ([]statement, error) {
	list, err := statements(text)
	for _, s := range list {
		if !s.header && len(s.path) < len(path) && slices.Equal(s.path, path[:len(s.path)]) {
			return nil, &InlineError{Line: 1 + strings.Count(text[:s.start], "\n"), Path: s.path}
		}
	}
	return list, err
}

func cut(text string, list []statement, path []string) string {
	var kept strings.Builder
	at := 0
	for _, s := range list {
		if !s.under(path) {
			continue
		}
		start := s.start
		// A table takes the empty line above it along, as SetTOML added one.
		for _, gap := range []string{"\n", "\r\n"} {
			if s.header && start-len(gap) >= at && strings.HasSuffix(text[:start], "\n"+gap) {
				start -= len(gap)
				break
			}
		}
		kept.WriteString(text[at:start])
		at = s.end
	}
	return kept.String() + text[at:]
}

// Newline returns the line ending that text uses.
func Newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// EndLine completes the last line of text.
func EndLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + Newline(text)
}
