package output

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

// ObjectIn returns the JSON object that content's first block holds, or nil.
func ObjectIn(content []mcp.Content) any {
	if len(content) == 0 {
		return nil
	}
	if text, ok := content[0].(*mcp.TextContent); ok {
		if object, ok := Decode(text.Text).(map[string]any); ok {
			return object
		}
	}
	return nil
}

// Decode returns nil for what is not one JSON value, or is too large. Whole
// numbers become int64, or stay a json.Number if too long for that, as a float64
// would change the last digits of a long id.
func Decode(text string) (value any) {
	if len(text) > intake.MaxValues && intake.SurveyOf([]byte(text)).Values > intake.MaxValues {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		return nil
	}
	return withPlainNumbers(value)
}

func withPlainNumbers(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = withPlainNumbers(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = withPlainNumbers(v[name])
		}
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole
		}
		if fraction, err := v.Float64(); err == nil && strings.ContainsAny(string(v), ".eE") {
			return fraction
		}
	}
	return value
}

// Encode writes a decoded JSON value as people would read it, without
// escaping <, > and &.
func Encode(value any) json.RawMessage {
	data, _ := fastjson.Append(nil, value, fastjson.SortMapKeys) // it came from JSON
	return data
}

// Filter rewrites the strings of a decoded JSON value in place, the names
// of members included.
func Filter(value any, filter func(string) string) any {
	switch v := value.(type) {
	case string:
		return filter(v)
	case []any:
		for i := range v {
			v[i] = Filter(v[i], filter)
		}
	case map[string]any:
		var renamed [][2]string
		for name, member := range v {
			v[name] = Filter(member, filter)
			if shown := filter(name); shown != name {
				renamed = append(renamed, [2]string{name, shown})
			}
		}
		for i, names := range renamed {
			name, shown := names[0], names[1]
			if _, taken := v[shown]; taken { // Two names may now look alike.
				shown += " #" + strconv.Itoa(i+1)
			}
			v[shown] = v[name]
			delete(v, name)
		}
	}
	return value
}

// StringsIn returns the strings in a decoded JSON value, in the order of its keys.
func StringsIn(value any) (all []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, StringsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, StringsIn(v[key])...)
		}
	}
	return all
}
