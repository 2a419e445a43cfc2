package textfile

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"sort"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

// A Document is a decoded TOML file that can still say where each key stood.
type Document struct {
	text string
	meta toml.MetaData
}

// DecodeTOML decodes a TOML file into the struct that v points to. An unknown
// key or a value of the wrong type is an error that gives its line. So is a
// top-level format key above 1, the only version of our files so far.
func DecodeTOML(data []byte, v any) error {
	_, err := ParseTOML(data, v)
	return err
}

// ParseTOML is DecodeTOML for a caller that has further checks to make.
func ParseTOML(data []byte, v any) (*Document, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if err := checkNesting(text); err != nil {
		return nil, err
	}
	doc := &Document{text: text}
	root := reflect.TypeOf(v).Elem()
	if doc.meta, err = toml.Decode(text, v); err != nil {
		err = explainFailure(text, root, err)
	} else {
		err = doc.checkKeys(root)
	}
	if err != nil || doc.meta.IsDefined("format") && formatOf(v) > knownFormat {
		// A newer file is likely to fail in other ways, which would mislead.
		var head struct{ Format int }
		if _, e := toml.Decode(text, &head); e == nil && head.Format > knownFormat {
			return nil, fmt.Errorf("format %d is newer than this mcprun reads (%d): upgrade mcprun", head.Format, knownFormat)
		}
		return nil, err
	}
	return doc, nil
}

const knownFormat = 1

func formatOf(v any) int64 {
	if s := reflect.ValueOf(v).Elem(); s.Kind() == reflect.Struct {
		if f := s.FieldByName("Format"); f.CanInt() {
			return f.Int()
		}
	}
	return 0
}

// maxNesting is far above any real file. The decoder's cost is quadratic in
// the depth of a key, so a megabyte of "a.a.a…" would take minutes.
const maxNesting = 64

// checkNesting bounds the dots and open braces outside strings and comments.
func checkNesting(text string) error {
	depth, dots := 0, 0
	for tok := range tokens(text) {
		switch tok.text {
		case "{", "[":
			depth++
		case "}", "]":
			depth--
		case ".":
			dots++
		case "\n", ",":
			dots = 0
		}
		if depth > maxNesting || dots > maxNesting {
			return fmt.Errorf("line %d: keys are nested more than %d deep", tok.line, maxNesting)
		}
	}
	return nil
}

// explainFailure words the decoder's error for text, be it one of syntax or of a value.
func explainFailure(text string, root reflect.Type, whole error) error {
	_, err := toml.Decode(text, new(map[string]any))
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return fmt.Errorf("%w%s", explain(syntax), syntaxHint(text, syntax.Position.Line))
	}
	return explain(firstFailure(text, root, whole))
}

// firstFailure corrects the line of an error inside a [[table]]. The decoder
// remembers only a key's last line, so we look for the shortest run of whole
// tables that fails.
func firstFailure(text string, root reflect.Type, whole error) error {
	var cuts []int
	previous := "\n"
	for tok := range tokens(text) {
		if previous == "\n" && strings.HasPrefix(text[tok.offset:], "[[") {
			cuts = append(cuts, tok.offset)
		}
		previous = tok.text
	}
	decode := func(i int) error {
		_, err := toml.Decode(text[:cuts[i]], reflect.New(root).Interface())
		return err
	}
	if i := sort.Search(len(cuts), func(i int) bool { return decode(i) != nil }); i < len(cuts) {
		return decode(i)
	}
	return whole
}

// explain rewords the decoder's errors as "line N: key: cause".
func explain(err error) error {
	var parse toml.ParseError
	if errors.As(err, &parse) {
		if parse.LastKey == "" {
			return fmt.Errorf("line %d: %s", parse.Position.Line, parse.Message)
		}
		return fmt.Errorf("line %d: %s: %s", parse.Position.Line, parse.LastKey, parse.Message)
	}
	wrongType := regexp.MustCompile(`^toml: (line \d+) \(last key "(.*)"\): (.*)$`)
	cause := strings.NewReplacer(
		"incompatible types: TOML value has type", "the value is of type",
		"; destination has type", ", but should be of type",
		"map[string]any", "table", "[]any", "list", "slice", "list", "int64", "integer", "float64", "number",
	)
	return errors.New(cause.Replace(wrongType.ReplaceAllString(err.Error(), "$1: $2: $3")))
}

// checkKeys refuses a key that names no field. It also refuses one field in
// two letter cases, of which the decoder would pick either at random.
func (d *Document) checkKeys(root reflect.Type) error {
	spelled := map[string]string{}
	for i, key := range d.meta.Keys() {
		t, path := root, ""
		for _, part := range key {
			for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
				t = t.Elem()
			}
			if t.Kind() == reflect.Map {
				t, path = t.Elem(), path+"\x00"+part
				continue
			}
			if t.Kind() != reflect.Struct {
				break
			}
			field, ok := fieldFor(t, part)
			if !ok {
				return d.atKey(i, Unknown("key", part, keyNames(t)))
			}
			t, path = field.Type, path+"\x00"+field.Name
			if other, seen := spelled[path]; seen && other != part {
				return d.atKey(i, fmt.Errorf("%q is also spelled %q: keep one spelling", part, other))
			}
			spelled[path] = part
		}
	}
	return nil
}

type fieldKey struct {
	t   reflect.Type
	key string
}

// knownFields remembers findField: a server reads every manifest before it can list.
var knownFields sync.Map

func fieldFor(t reflect.Type, key string) (reflect.StructField, bool) {
	k := fieldKey{t, strings.ToLower(key)}
	if field, ok := knownFields.Load(k); ok {
		return field.(reflect.StructField), true
	}
	field, ok := findField(t, key)
	if ok {
		knownFields.Store(k, field)
	}
	return field, ok
}

func findField(t reflect.Type, key string) (reflect.StructField, bool) {
	for field := range t.Fields() {
		if embedded(field) {
			if inner, ok := findField(field.Type, key); ok {
				return inner, true
			}
		} else if name := keyName(field); name != "" && strings.EqualFold(name, key) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

func keyNames(t reflect.Type) []string {
	var names []string
	for field := range t.Fields() {
		if embedded(field) {
			names = append(names, keyNames(field.Type)...)
		} else if name := keyName(field); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func embedded(f reflect.StructField) bool { return f.Anonymous && f.Type.Kind() == reflect.Struct }

func keyName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("toml"), ",")
	switch {
	case !f.IsExported() || name == "-":
		return ""
	case name == "":
		return strings.ToLower(f.Name)
	}
	return name
}
