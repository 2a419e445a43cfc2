package dialect

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// ofOneType converts a schema that has one type, or none.
func (l *Listing) ofOneType(s *object) *object {
	switch {
	case s.has("type"):
	case s.has("properties"):
		s = both(newObject("type", "object"), s)
	case s.has("items"), s.has("prefixItems"):
		s = both(newObject("type", "array"), s)
	}
	kind := strings.Replace(member[string](s, "type"), "integer", "number", 1)
	out := newObject()
	for keyword, value := range s.all() {
		if only, ok := kept[keyword]; keyword == "type" || ok && (only == "" || only == kind) {
			out.set(keyword, value)
		} else if kind == "object" && (keyword == "properties" || keyword == "required") {
			out.set(keyword, nil) // for its place in the order
		}
	}
	switch kind {
	case "object":
		l.describeObject(s, out)
	case "array":
		l.describeArray(s, out)
	case "string":
		describeString(s, out)
	case "number":
		describeNumber(s, out)
	}
	describeValues(s, out, kind)
	return out
}

func (l *Listing) describeObject(s, out *object) {
	declared, required := member[*object](s, "properties"), member[[]any](s, "required")
	needed := map[any]bool{}
	for _, name := range required {
		if needed[name] = true; !declared.has(name.(string)) { // Gemini refuses a name that is not described
			declared = member[*object](both(s, newObject("properties", newObject(name, newObject()))), "properties")
		}
	}
	out.remove("required")
	if declared != nil {
		properties, listed := newObject(), l.rename(out, declared)
		for name, sub := range declared.all() {
			property := l.portable(sub.(*object), needed[name])
			if properties.set(listed(name), property); losesMeaning(name) {
				note(property, "Its full name is "+strconv.Quote(name)+".")
			}
		}
		if out.set("properties", properties); len(required) > 0 {
			out.set("required", each(required, func(name any) any { return listed(name.(string)) }))
		}
	}
	if rest, ok := s.get("additionalProperties").(*object); ok && len(rest.keys) > 0 {
		out.set("additionalProperties", l.portable(rest, true))
	} else if s.get("additionalProperties") == false {
		out.set("additionalProperties", false)
	}
}

func (l *Listing) describeArray(s, out *object) {
	items := member[*object](s, "items")
	if tuple := member[[]any](s, "prefixItems"); len(tuple) > 0 {
		var kinds []string
		for _, item := range tuple {
			kinds = append(kinds, fmt.Sprint(append(typesOf(item.(*object)), "any")[0]))
		}
		note(out, "Its items are, in order: "+strings.Join(kinds, ", ")+".")
		if items != nil {
			tuple = append(tuple, items)
		}
		items = either(tuple)
	}
	if items == nil {
		items = newObject()
	}
	if out.set("items", l.portable(items, true)); member[bool](s, "uniqueItems") {
		note(out, "No item may repeat.")
	}
}

func describeString(s, out *object) {
	format, pattern := member[string](s, "format"), member[string](s, "pattern")
	if format == "date-time" {
		out.set("format", format)
	} else if format != "" {
		note(out, "Format: "+format+".")
	}
	if pattern != "" && isPlainPattern(pattern) {
		out.set("pattern", pattern)
	} else if pattern != "" && format == "" {
		note(out, "It must match the regular expression "+pattern)
	}
}

func describeNumber(s, out *object) {
	for _, b := range []struct {
		exclusive, bound, words string
		step                    int64
	}{{"exclusiveMinimum", "minimum", "more", 1}, {"exclusiveMaximum", "maximum", "less", -1}} {
		n, ok := s.get(b.exclusive).(number)
		if whole, err := strconv.ParseInt(string(n), 10, 54); ok && err == nil && s.get("type") == "integer" {
			n = number(strconv.FormatInt(whole+b.step, 10))
		} else if ok {
			note(out, fmt.Sprintf("It must be %s than %s.", b.words, n))
		}
		if ok && !out.has(b.bound) {
			out.set(b.bound, n)
		}
	}
	if n, ok := s.get("multipleOf").(number); ok {
		note(out, fmt.Sprintf("It must be a multiple of %s.", n))
	}
}

// describeValues lists a schema's values. Gemini's enums hold only text, and no empty one.
func describeValues(s, out *object, kind string) {
	values := slices.DeleteFunc(distinct(valuesOf(s)), func(value any) bool { return typeOf(value) != kind })
	if kind == "string" && len(values) > 0 && !slices.Contains(values, "") {
		out.set("enum", values)
	} else if len(values) > 0 && kind != "null" {
		note(out, "It must be one of "+string(encode(values))+".")
	}
	if examples := member[[]any](s, "examples"); examples != nil {
		note(out, "Examples: "+string(encode(examples))+".")
	}
	if member[bool](s, "deprecated") {
		note(out, "Deprecated.")
	}
}

var plainPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		escape  = `\\[dwsDWSnrt^$\\.*+?()\[\]{}|/]`
		inClass = `[^\\\[\]-]`
		class   = `\[\^?(?:` + inClass + `(?:-` + inClass + `)?|` + escape + `)+-?\]`
		atom    = `(?:[^\\()\[\]{}^$*+?|]|` + escape + `|` + class + `|\))`
		repeat  = `(?:[*+?]|\{\d+(?:,\d*)?\})?`
	)
	return regexp.MustCompile(`^\^?(?:` + atom + repeat + `|\((?:\?:)?|\|)*\$?$`)
})

// isPlainPattern admits what means the same to Go, Python and JavaScript.
func isPlainPattern(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && plainPattern().MatchString(pattern)
}
