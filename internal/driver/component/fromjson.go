package component

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/engine/component"
)

// A misfit is a JSON value that is not of its WIT type.
type misfit struct {
	// path leads to it from the arguments, as in ".a[0]".
	path, problem string
}

func (m *misfit) Error() string {
	if m.path == "" {
		return "the arguments: " + m.problem
	}
	return fmt.Sprintf("the argument %.200s: %s", m.path[1:], m.problem)
}

func expected(format string, args ...any) *misfit {
	return &misfit{problem: "expected " + fmt.Sprintf(format, args...)}
}

func (m *misfit) under(step string) *misfit {
	if m != nil {
		m.path = step + m.path
	}
	return m
}

// readArguments reads a tool's arguments as those of a function.
func readArguments(function *component.Type, data json.RawMessage) ([]component.Value, error) {
	var given any
	if len(data) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if err := decoder.Decode(&given); err != nil {
			return nil, expected("JSON")
		}
	}
	if given == nil {
		given = map[string]any{}
	}
	args, bad := readRecord(function.Fields, given)
	if bad != nil {
		return nil, bad
	}
	return args, nil
}

// fromJSON converts what encoding/json has decoded, with numbers as json.Number.
func fromJSON(t *component.Type, given any) (component.Value, *misfit) {
	if t == nil {
		if given != nil {
			return nil, expected("null")
		}
		return nil, nil
	}
	text, isText := given.(string)
	switch t.Kind {
	case component.Bool:
		if b, ok := given.(bool); ok {
			return b, nil
		}
		return nil, expected("true or false")
	case component.String:
		if isText {
			return text, nil
		}
		return nil, expected("a string")
	case component.Char:
		if r, size := utf8.DecodeRuneInString(text); size > 0 && size == len(text) {
			return r, nil
		}
		return nil, expected("a string of one character")
	case component.F32, component.F64:
		return readFloat(t.Kind, given)
	case component.List, component.Map, component.Tuple:
		return readList(t, given)
	case component.Record:
		return readRecord(t.Fields, given)
	case component.Flags:
		return readFlags(t, given)
	case component.Enum:
		_, bad := findCase(t, given)
		return component.Variant{Case: text}, bad
	case component.Option:
		if given == nil {
			return component.None(), nil
		}
		v, bad := fromJSON(t.Elem, given)
		return component.Some(v), bad
	case component.VariantKind, component.Result:
		return readCase(t, given)
	}
	return readInteger(t.Kind, given)
}

func readFloat(kind component.Kind, given any) (component.Value, *misfit) {
	number, _ := given.(json.Number)
	if text, _ := given.(string); text == "NaN" || text == "inf" || text == "-inf" {
		number = json.Number(text)
	}
	bits := 64
	if kind == component.F32 {
		bits = 32
	}
	f, err := strconv.ParseFloat(string(number), bits)
	if err != nil {
		return nil, expected("a number that fits in %d bits", bits)
	} else if kind == component.F32 {
		return float32(f), nil
	}
	return f, nil
}

// wholeNumber also reads 1.0 and 1e3, which JSON Schema counts as integers.
func wholeNumber(text string) (n *big.Int, ok bool) {
	const maxDigits = 100
	if rough, err := strconv.ParseFloat(text, 64); err != nil || len(text) > maxDigits || math.Abs(rough) > 2*math.MaxUint64 {
		return nil, false
	} else if rough == 0 { // with an exponent of any size
		digits, _, _ := strings.Cut(strings.ToLower(text), "e")
		return new(big.Int), strings.Trim(digits, "-0.") == ""
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return nil, false
	}
	return exact.Num(), true
}

func readInteger(kind component.Kind, given any) (component.Value, *misfit) {
	least, most := integerRange(kind)
	number, _ := given.(json.Number)
	n, err := strconv.ParseInt(string(number), 10, 64)
	fits := err == nil && n >= least && (n < 0 || uint64(n) <= most)
	if err != nil {
		if exact, ok := wholeNumber(string(number)); ok && exact.IsUint64() {
			n, fits = int64(exact.Uint64()), exact.Uint64() <= most
		} else if ok && exact.IsInt64() {
			n, fits = exact.Int64(), exact.Int64() >= least
		}
	}
	if !fits {
		return nil, expected("a whole number from %d to %d", least, most)
	}
	switch kind {
	case component.S8:
		return int8(n), nil
	case component.S16:
		return int16(n), nil
	case component.S32:
		return int32(n), nil
	case component.U8:
		return uint8(n), nil
	case component.U16:
		return uint16(n), nil
	case component.U32:
		return uint32(n), nil
	case component.U64:
		return uint64(n), nil
	}
	return n, nil
}

func readList(t *component.Type, given any) (component.Value, *misfit) {
	items, ok := given.([]any)
	if want := max(int(t.Len), len(t.Fields)); want > 0 && len(items) != want {
		return nil, expected("an array of %d items", want)
	} else if !ok {
		return nil, expected("an array")
	}
	values := make([]component.Value, len(items))
	for i, item := range items {
		element := t.Elem
		if t.Kind == component.Tuple {
			element = t.Fields[i].Type
		}
		var bad *misfit
		if values[i], bad = fromJSON(element, item); bad != nil {
			return nil, bad.under(fmt.Sprintf("[%d]", i))
		}
	}
	if t.Kind != component.List || t.Elem.Kind != component.U8 {
		return values, nil
	}
	data := make([]byte, len(values))
	for i, v := range values {
		data[i] = v.(uint8)
	}
	return data, nil
}

func fieldNames(fields []component.Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

func readRecord(fields []component.Field, given any) ([]component.Value, *misfit) {
	members, ok := given.(map[string]any)
	if !ok {
		return nil, expected("an object")
	}
	values, known := make([]component.Value, len(fields)), 0
	for i, f := range fields {
		member, present := members[f.Name]
		if present {
			known++
		} else if f.Type != nil && f.Type.Kind != component.Option {
			return nil, &misfit{"." + f.Name, "it is missing"}
		}
		var bad *misfit
		if values[i], bad = fromJSON(f.Type, member); bad != nil {
			return nil, bad.under("." + f.Name)
		}
	}
	if known < len(members) {
		names := fieldNames(fields)
		unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(name string) bool { return slices.Contains(names, name) })
		return nil, &misfit{problem: textfile.Unknown("name", unknown[0], names).Error()}
	}
	return values, nil
}

// findCase returns the place of the case or the flag that given names.
func findCase(t *component.Type, given any) (int, *misfit) {
	name, _ := given.(string)
	if i := slices.IndexFunc(t.Fields, func(f component.Field) bool { return f.Name == name }); i >= 0 {
		return i, nil
	}
	return 0, expected("one of %s", few(fieldNames(t.Fields)))
}

func readFlags(t *component.Type, given any) (component.Value, *misfit) {
	names, ok := given.([]any)
	if !ok {
		return nil, expected("an array of names")
	}
	var bits uint32
	for i, name := range names {
		at, bad := findCase(t, name)
		if bad != nil {
			return nil, bad.under(fmt.Sprintf("[%d]", i))
		}
		bits |= 1 << at
	}
	return bits, nil
}

// readCase reads {"tag", "val"}, or for a result {"ok"} or {"err"}.
func readCase(t *component.Type, given any) (component.Value, *misfit) {
	members, _ := given.(map[string]any)
	tag, key := members["tag"], "val"
	if t.Kind == component.Result {
		if len(members) != 1 {
			return nil, expected(`an object with either "ok" or "err"`)
		}
		for key = range members {
			tag = key
		}
	}
	at, bad := findCase(t, tag)
	if bad != nil && t.Kind != component.Result {
		return nil, bad.under(".tag")
	} else if bad != nil {
		return nil, bad
	}
	v, bad := fromJSON(t.Fields[at].Type, members[key])
	return component.Variant{Case: t.Fields[at].Name, Value: v}, bad.under("." + key)
}
