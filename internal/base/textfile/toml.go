package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sort"
	"strings"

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
		err = explain(firstFailure(text, root, err))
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

// firstFailure corrects the line of an error inside a [[table]]. The decoder
// remembers only a key's last line, so we look for the shortest run of whole
// tables that fails.
func firstFailure(text string, root reflect.Type, whole error) error {
	if _, syntax := toml.Decode(text, new(map[string]any)); syntax != nil {
		return syntax
	}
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
	notTable := regexp.MustCompile(`type mismatch for .*: expected table but found (.*)$`) // it names a Go type
	text := notTable.ReplaceAllString(err.Error(), "the value is of type $1, but should be of type table")
	return errors.New(cause.Replace(wrongType.ReplaceAllString(text, "$1: $2: $3")))
}

// checkKeys refuses a key that names no field. It also refuses one field in
// two letter cases, of which the decoder would pick either at random.
func (d *Document) checkKeys(root reflect.Type) error {
	undecoded, spelled := d.meta.Undecoded(), map[string]string{}
	for i, key := range d.meta.Keys() {
		unused := len(undecoded) > 0 && slices.Equal(undecoded[0], key)
		if unused {
			undecoded = undecoded[1:]
		}
		for depth, part := range key {
			folded := strings.Join(key[:depth], "\x00") + "\x00" + strings.ToLower(part)
			other := cmp.Or(spelled[folded], part)
			if spelled[folded] = other; !unused && other == part {
				continue
			}
			switch names := keyNames(root, key[:depth]); {
			case names == nil: // any key will do
			case !slices.Contains(names, strings.ToLower(part)):
				return d.atKey(i, Unknown("key", part, names))
			case other != part:
				return d.atKey(i, fmt.Errorf("%q is also spelled %q: keep one spelling", part, other))
			}
		}
	}
	return nil
}

// keyNames returns the keys of the struct at path within t, or nil if what is
// there is no struct.
func keyNames(t reflect.Type, path []string) (names []string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice:
		return keyNames(t.Elem(), path)
	case kind == reflect.Map && len(path) > 0:
		return keyNames(t.Elem(), path[1:])
	case kind != reflect.Struct:
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch name = strings.ToLower(cmp.Or(name, field.Name)); {
		case field.Anonymous || !field.IsExported() || name == "-":
		case len(path) == 0:
			names = append(names, name)
		case strings.EqualFold(name, path[0]):
			return keyNames(field.Type, path[1:])
		}
	}
	return names
}
