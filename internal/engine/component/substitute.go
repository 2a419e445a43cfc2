package component

import "slices"

// A substitution copies types, with some resources and types replaced.
type substitution struct {
	*budget
	resources map[*resource]*resource
	// types has the replacements, and then every result so far.
	types map[*Type]*Type
	// binders says whose resources are replaced by new ones, and whose those are.
	binders map[*binder]*binder
}

func (b *budget) newSubstitution() *substitution {
	b.spend(bigStep)
	return &substitution{b, map[*resource]*resource{}, map[*Type]*Type{}, map[*binder]*binder{}}
}

// instanceOf returns the type of one instance of a component or instance type.
// Its resources are new, and go to made.
func (b *budget) instanceOf(t *Type, s *substitution, made *binder) *Type {
	s.binders[t.made] = made
	exports, _ := s.externs(t.Exports)
	return b.newType(Type{Kind: InstanceKind, Exports: exports, positions: t.positions})
}

// rebound returns a component or instance type, with new resources for its own.
func (b *budget) rebound(t *Type) *Type {
	if !t.resources {
		return t
	}
	s, fresh := b.newSubstitution(), *t
	fresh.given, fresh.made = &binder{}, &binder{}
	s.binders[t.given], s.binders[t.made] = fresh.given, fresh.made
	fresh.Imports, _ = s.externs(t.Imports)
	fresh.Exports, _ = s.externs(t.Exports)
	return &fresh
}

func (s *substitution) externs(list []Extern) ([]Extern, bool) {
	return replace(s, list, func(e *Extern) **Type { return &e.Type })
}

// replace applies s to the type in each entry, and copies list only if one changes.
func replace[T any](s *substitution, list []T, typeOf func(*T) **Type) (_ []T, changed bool) {
	s.spend(len(list))
	for i := range list {
		old := *typeOf(&list[i])
		if t := s.apply(old); t != old {
			if !changed {
				list, changed = slices.Clone(list), true
			}
			*typeOf(&list[i]) = t
		}
	}
	return list, changed
}

func (s *substitution) apply(t *Type) *Type {
	if t == nil {
		return nil
	}
	if done := s.types[t]; done != nil {
		return done
	}
	s.spend(bigStep)
	// What is replaced has the same shape, so sizes and layouts stay.
	c := *t
	var fields, imports, exports bool
	c.Elem, c.resource = s.apply(t.Elem), s.resource(t.resource)
	c.Fields, fields = replace(s, t.Fields, func(f *Field) **Type { return &f.Type })
	c.Imports, imports = s.externs(t.Imports)
	c.Exports, exports = s.externs(t.Exports)
	result := t
	if fields || imports || exports || c.Elem != t.Elem || c.resource != t.resource {
		result = new(c)
	}
	s.types[t] = result
	return result
}

func (s *substitution) resource(r *resource) *resource {
	if r == nil {
		return nil
	}
	if s.resources[r] == nil {
		owner := s.binders[r.binder]
		if owner == nil {
			return r
		}
		s.resources[r] = owner.add()
	}
	return s.resources[r]
}
