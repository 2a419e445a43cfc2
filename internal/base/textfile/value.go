package textfile

import (
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// TOMLValue spells v on one line, for SetTOML. v is made of what TOML decodes
// to: scalars, slices, and maps with string keys.
func TOMLValue(v any) string {
	var parts []string
	switch value := reflect.ValueOf(v); value.Kind() {
	case reflect.Map:
		for key, item := range value.Seq2() {
			parts = append(parts, toml.Key{key.String()}.String()+" = "+TOMLValue(item.Interface()))
		}
		slices.Sort(parts)
		return "{ " + strings.Join(parts, ", ") + " }"
	case reflect.Slice:
		for _, item := range value.Seq2() {
			parts = append(parts, TOMLValue(item.Interface()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	line, _ := toml.Marshal(map[string]any{"v": v}) // a scalar cannot fail
	return strings.TrimSpace(strings.TrimPrefix(string(line), "v ="))
}
