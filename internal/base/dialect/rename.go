package dialect

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
)

// maxName is the longest parameter's name that Claude's API takes.
const maxName = 64

// words keeps the meaning of names such as "DateSent<".
var words = strings.NewReplacer("<=", "_lte", ">=", "_gte", "!=", "_ne", "<", "_lt", ">", "_gt", "[]", "_list", "]", "")

func isNameRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '.' || r == '-'
}

// losesMeaning reports whether renaming takes more than punctuation from a name.
func losesMeaning(name string) bool {
	return len(name) > maxName || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
}

// rename returns the name under which each of an object's properties is
// listed, and notes for Restore those that differ.
func (l *Listing) rename(listed, declared *object) func(string) string {
	names, originals := map[string]string{}, map[string]string{}
	for name := range declared.all() {
		clean := strings.Map(func(r rune) rune {
			if isNameRune(r) {
				return r
			}
			return '_'
		}, words.Replace(name))
		if clean == name && name != "" && len(name) <= maxName {
			continue
		}
		unique := clean[:min(len(clean), maxName)]
		for n := len(originals) + 2; unique == "" || declared.has(unique) || isKey(originals, unique); n++ {
			suffix := "_" + strconv.Itoa(n)
			unique = clean[:min(len(clean), maxName-len(suffix))] + suffix
		}
		names[name], originals[unique] = unique, name
	}
	if len(originals) > 0 {
		if l.originals == nil {
			l.originals = map[*object]map[string]string{}
		}
		l.originals[listed] = originals
	}
	return func(name string) string {
		if other, ok := names[name]; ok {
			return other
		}
		return name
	}
}

func isKey(m map[string]string, key string) bool {
	_, ok := m[key]
	return ok
}

// Restore gives a call's arguments the plugin's own names. Arguments that need
// no change, are not JSON or give a name twice come back as they are.
func (l *Listing) Restore(arguments json.RawMessage) json.RawMessage {
	if l.originals == nil {
		return arguments
	}
	value, repeated, err := parse(arguments)
	if err != nil || repeated || !l.restore(l.root, value) {
		return arguments
	}
	return encode(value)
}

// restore renames in place, and reports whether it did.
func (l *Listing) restore(s *object, value any) (changed bool) {
	if s == nil {
		return false
	}
	for _, choice := range member[[]any](s, "anyOf") {
		changed = l.restore(choice.(*object), value) || changed
	}
	list, _ := value.([]any)
	for _, item := range list {
		changed = l.restore(member[*object](s, "items"), item) || changed
	}
	o, _ := value.(*object)
	for i := 0; o != nil && i < len(o.keys); i++ {
		name := o.keys[i]
		sub := member[*object](member[*object](s, "properties"), name)
		if sub == nil {
			sub = member[*object](s, "additionalProperties")
		}
		changed = l.restore(sub, o.get(name)) || changed
		if original, ok := l.originals[s][name]; ok && !o.has(original) {
			o.keys[i], o.values[original], changed = original, o.get(name), true
			delete(o.values, name)
		}
	}
	return changed
}
