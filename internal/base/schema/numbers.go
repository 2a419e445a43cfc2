package schema

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
)

// withFloats returns value with a float64 for each json.Number, which the validator
// takes for a string. It copies only the arrays and objects that hold one.
func withFloats(value any) (_ any, changed bool) {
	switch v := value.(type) {
	case json.Number:
		n, _ := v.Float64() // an infinity if out of range
		return max(-math.MaxFloat64, min(n, math.MaxFloat64)), true
	case []any:
		for i, item := range v {
			if item, differs := withFloats(item); differs {
				if !changed {
					value, changed = slices.Clone(v), true
				}
				value.([]any)[i] = item
			}
		}
	case map[string]any:
		for name, member := range v {
			if member, differs := withFloats(member); differs {
				if !changed {
					value, changed = maps.Clone(v), true
				}
				value.(map[string]any)[name] = member
			}
		}
	}
	return value, changed
}
