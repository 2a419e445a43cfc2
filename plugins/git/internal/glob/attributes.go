package glob

import (
	"slices"
	"strconv"
	"strings"
)

// The values of an attribute that is given as "name" and as "-name". No file can spell them.
const Set, Unset = " set", " unset"

// Attributes are the lines of one or more attribute files, the weakest first.
type Attributes []attributeLine

type attributeLine struct {
	pattern
	macro  string // the name that the line defines, if it has no pattern
	states []string
}

// With is [Rules.With] for an attributes file.
func (a Attributes) With(folder, text string, fold bool) Attributes {
	a = slices.Clip(a)
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		fields := strings.Fields(line)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			name, _ := strconv.Unquote(quoted)
			fields = append([]string{name}, strings.Fields(line[len(quoted):])...)
		}
		if len(fields) < 2 || line[0] == '#' || line[0] == '!' {
			continue
		}
		if macro, ok := strings.CutPrefix(fields[0], "[attr]"); !ok {
			a = append(a, attributeLine{pattern: parsePattern(folder, fields[0], fold), states: fields[1:]})
		} else if folder == "" {
			a = append(a, attributeLine{macro: macro, states: fields[1:]})
		}
	}
	return a
}

// Of returns the attributes of a file. One that is unspecified is "".
func (a Attributes) Of(name string) (values map[string]string) {
	for i := len(a) - 1; i >= 0; i-- {
		if a[i].macro == "" && a[i].matches(name, false) {
			if values == nil {
				values = map[string]string{}
			}
			a.fill(values, a[i].states)
		}
	}
	return values
}

// fill adds the states of a line, where no stronger one has spoken.
func (a Attributes) fill(values map[string]string, states []string) {
	for _, state := range slices.Backward(states) {
		key, value, valued := strings.Cut(state, "=")
		switch {
		case state[0] == '-':
			key, value = key[1:], Unset
		case state[0] == '!':
			key, value = key[1:], ""
		case !valued:
			value = Set
		}
		if _, known := values[key]; !known {
			if values[key] = value; value == Set {
				a.fill(values, a.expand(key))
			}
		}
	}
}

func (a Attributes) expand(macro string) []string {
	for i := len(a) - 1; i >= 0; i-- {
		if a[i].macro == macro {
			return a[i].states
		}
	}
	if macro == "binary" {
		return []string{"-diff", "-merge", "-text"}
	}
	return nil
}
