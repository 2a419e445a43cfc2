package wasip2

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const (
	// fieldCost is counted for each header besides its text, so that empty ones are bounded too.
	fieldCost = 64
	// maxFields is several times what the gate sends, or any server takes.
	maxFields = 1 << 20
)

type field struct{ name, value string }

// fields are headers or trailers. Those that the host sets itself, such as Host,
// are taken here and dropped by the gate, since ordinary HTTP libraries set several.
type fields struct {
	holding
	list      []field
	immutable bool
}

func (s *State) newFields(list []field, immutable bool) *fields {
	f := &fields{holding: holding{state: s}, immutable: immutable}
	f.replace(list)
	return f
}

func sizeOf(list []field) (size int) {
	for _, f := range list {
		size += fieldCost + len(f.name) + len(f.value)
	}
	return size
}

func (f *fields) replace(list []field) {
	f.grow(sizeOf(list) - int(f.size.Load()))
	f.list = list
}

// edit adds values to a name, after removing those that it has unless keep is set.
// The list is never changed in place, so copies can share it.
func (f *fields) edit(name string, keep bool, values ...value) value {
	if f.immutable {
		return fail("immutable")
	} else if !httpguts.ValidHeaderFieldName(name) {
		return fail("invalid-syntax")
	}
	list := slices.Clone(f.list)
	if !keep {
		list = slices.DeleteFunc(list, func(f field) bool { return strings.EqualFold(f.name, name) })
	}
	for _, v := range values {
		list = append(list, field{name, string(v.([]byte))})
	}
	if code := checkFields(list[len(list)-len(values):]); code != "" {
		return fail(code)
	} else if sizeOf(list) > maxFields {
		return fail("forbidden")
	}
	f.replace(list)
	return ok(nil)
}

// checkFields returns a header-error, or "".
func checkFields(list []field) string {
	if sizeOf(list) > maxFields {
		return "forbidden"
	}
	for _, f := range list {
		if !httpguts.ValidHeaderFieldName(f.name) || !httpguts.ValidHeaderFieldValue(f.value) {
			return "invalid-syntax"
		}
	}
	return ""
}

func fieldsFromList(s *State, args []value) value {
	var list []field
	for _, entry := range args[0].([]value) {
		pair := entry.([]value)
		list = append(list, field{pair[0].(string), string(pair[1].([]byte))})
	}
	if code := checkFields(list); code != "" {
		return fail(code)
	}
	return ok(s.newFields(list, false))
}

func (f *fields) values(name string) (values []value) {
	for _, entry := range f.list {
		if strings.EqualFold(entry.name, name) {
			values = append(values, []byte(entry.value))
		}
	}
	return values
}

// take returns what f holds, and leaves it empty.
func (f *fields) take() *fields {
	list := f.list
	f.replace(nil)
	return f.state.newFields(list, true)
}

// view returns what a request or response shows of its headers.
func (f *fields) view() *fields { return f.state.newFields(f.list, true) }

func (f *fields) header() http.Header {
	header := http.Header{}
	for _, entry := range f.list {
		header.Add(entry.name, entry.value)
	}
	return header
}

// received spells names in lower case, which guests expect of other hosts.
func received(header http.Header) (list []field) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, text := range header[name] {
			list = append(list, field{strings.ToLower(name), text})
		}
	}
	return list
}

func addFields(types funcs) {
	types["[constructor]fields"] = func(s *State, _ []value) value { return s.newFields(nil, false) }
	types["[static]fields.from-list"] = fieldsFromList
	methods[*fields]{
		"get":    func(f *fields, args []value) value { return f.values(args[0].(string)) },
		"has":    func(f *fields, args []value) value { return f.values(args[0].(string)) != nil },
		"set":    func(f *fields, args []value) value { return f.edit(args[0].(string), false, args[1].([]value)...) },
		"delete": func(f *fields, args []value) value { return f.edit(args[0].(string), false) },
		"append": func(f *fields, args []value) value { return f.edit(args[0].(string), true, args[1]) },
		"clone":  func(f *fields, _ []value) value { return f.state.newFields(f.list, false) },
		"entries": func(f *fields, _ []value) value {
			entries := make([]value, len(f.list))
			for i, entry := range f.list {
				entries[i] = []value{entry.name, []byte(entry.value)}
			}
			return entries
		},
	}.addTo(types, "fields")
}
