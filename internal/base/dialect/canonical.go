package dialect

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

// Canonical spells a schema so that order and the spelling of numbers make no
// difference. It is indented, so that it diffs by line, and drops no text.
func Canonical(schema json.RawMessage) string {
	value, _, err := parse(schema)
	if err != nil {
		return string(schema)
	} else if value == nil {
		return ""
	}
	value = sorted(value)
	walk(value, func(s *object) {
		for _, keyword := range []string{"required", "enum", "type", "allOf", "anyOf", "oneOf"} {
			slices.SortFunc(member[[]any](s, keyword), func(a, b any) int { return bytes.Compare(encode(a), encode(b)) })
		}
		if required, ok := s.get("required").([]any); ok && len(required) == 0 {
			s.remove("required")
		}
	})
	var b bytes.Buffer
	_ = json.Indent(&b, encode(value), "", "  ") // it was just encoded
	return b.String()
}

func sorted(value any) any {
	switch value := value.(type) {
	case *object:
		slices.Sort(value.keys)
		return mapped(value, sorted)
	case []any:
		return each(value, sorted)
	case number:
		if f, err := value.Float64(); err == nil {
			return number(strconv.FormatFloat(f, 'f', -1, 64))
		}
	}
	return value
}
