package component

import (
	"fmt"
	"strings"
)

// A matcher checks that what is supplied fits what is wanted, and learns as it
// goes which resources and types stand for the wanted ones.
type matcher struct {
	*substitution
	// open has the binders whose resources can stand for any other.
	open map[*binder]bool
	// path names the import or export in hand, for errors.
	path []string
	// nested counts the component and instance types that it is inside.
	nested int
}

func (b *budget) newMatcher(open *binder) *matcher {
	return &matcher{substitution: b.newSubstitution(), open: map[*binder]bool{open: true}}
}

// instantiate checks a component's arguments, and returns the type of its
// instance. The resources that the instance makes go to made.
func (b *budget) instantiate(component *Type, given map[string]Extern, made *binder) *Type {
	m := b.newMatcher(component.given)
	m.all(component.Imports, func(name string) Extern { return given[name] })
	return b.instanceOf(component, m.substitution, made)
}

func (m *matcher) fail(format string, args ...any) {
	invalid("%.300q does not have the type that is wanted: %s", strings.Join(m.path, " "), fmt.Sprintf(format, args...))
}

// all matches each of wanted with what find has under its name.
func (m *matcher) all(wanted []Extern, find func(name string) Extern) {
	for _, want := range wanted {
		m.path = append(m.path, want.Name)
		m.extern(find(want.Name), want)
		m.path = m.path[:len(m.path)-1]
	}
}

func finder(externs []Extern, positions map[string]int) func(string) Extern {
	return func(name string) Extern {
		if position, ok := positions[name]; ok {
			return externs[position]
		}
		return Extern{}
	}
}

func (m *matcher) extern(have, want Extern) {
	switch {
	case have.Type == nil:
		m.fail("it is missing")
	case have.sort() != want.sort():
		m.fail("it is %s, not %s", an(have.sort()), an(want.sort()))
	case !want.IsType:
		m.subtype(have.Type, want.Type)
		return
	}
	r := want.Type.resource
	if r != nil && have.Type.resource != nil && m.open[r.binder] && m.resources[r] == nil {
		m.resources[r] = m.resolve(have.Type.resource)
	}
	m.subtype(have.Type, want.Type)
	if want.Type.Kind == InstanceKind || want.Type.Kind == ComponentKind {
		m.subtype(want.Type, have.Type) // as definitions, they must be equal
	}
	if m.nested == 0 {
		m.types[want.Type] = have.Type
	}
}

func (m *matcher) resolve(r *resource) *resource {
	if bound := m.resources[r]; bound != nil {
		return bound
	}
	return r
}

func (m *matcher) subtype(have, want *Type) {
	switch m.spend(1); {
	case have == want:
	case have == nil || want == nil:
		m.fail("only one of them has a result, or a value in some case")
	case have.Kind != want.Kind || have.Len != want.Len || len(have.Fields) != len(want.Fields):
		m.fail("it has %.200s in place of %.200s", have, want)
	case want.Kind == ResourceKind:
		if m.resolve(have.resource) != m.resolve(want.resource) {
			m.fail("it has another resource than %.100q", want.Name)
		}
	case want.Kind == ModuleKind:
		m.submodule(have.module, want.module)
	case want.Kind == InstanceKind, want.Kind == ComponentKind:
		m.externs(have, want)
	default:
		for i, f := range want.Fields {
			if have.Fields[i].Name != f.Name {
				m.fail("it has the name %.100q in place of %.100q", have.Fields[i].Name, f.Name)
			}
			m.subtype(have.Fields[i].Type, f.Type)
		}
		if want.Kind != Option {
			m.subtype(have.Elem, want.Elem)
		}
	}
}

// externs checks that have imports no more than want, and exports no less.
func (m *matcher) externs(have, want *Type) {
	if want.made != nil {
		// Two uses of one type must not be taken to have the same resources.
		have, want = m.rebound(have), m.rebound(want)
		m.open[have.given], m.open[want.made] = true, true
		m.nested++
		defer func() { m.nested-- }()
	}
	m.all(have.Imports, finder(want.Imports, want.importPositions))
	m.all(want.Exports, finder(have.Exports, have.positions))
}

func (m *matcher) submodule(have, want *moduleType) {
	for _, i := range have.imports {
		if !m.coreMatches(want.byName[[2]string{i.Module, i.Name}], i) {
			m.fail("it needs another import %.100q from %.100q", i.Name, i.Module)
		}
	}
	for name, e := range want.exports {
		if !m.coreMatches(have.exports[name], e) {
			m.fail("it lacks the export %.100q, or has it with another type", name)
		}
	}
}
