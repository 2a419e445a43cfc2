package component

func (d *decoder) importDefinition(s *scope) {
	name := d.externName()
	d.addExtern(s, name, d.externType(s, s.given), step{op: opImport})
}

func (d *decoder) exportDefinition(s *scope) {
	name := d.externName()
	from, e := d.item(s)
	if d.present() {
		// The ascribed type can hide which resources the item has.
		hidden := &binder{}
		ascribed := d.externType(s, hidden)
		m := d.newMatcher(hidden)
		m.path = []string{name.text}
		m.extern(e, ascribed)
		for _, r := range hidden.resources {
			r.binder = s.made
		}
		e = ascribed
	}
	d.addExtern(s, name, e, step{op: opExport, from: from})
}

// externType reads the type of an import or export. Resources that it introduces go to b.
func (d *decoder) externType(s *scope, b *binder) Extern {
	switch d.choice("kind of import or export", 6) {
	case 0:
		d.expect("core sort of an import or export", 0x11)
		index := d.u32()
		module := at(s.coreTypes, sortCoreType, index).module
		if module == nil {
			invalid("core type %d is not a module's", index)
		}
		return Extern{Type: d.newType(Type{Kind: ModuleKind, module: module})}
	case 1:
		return Extern{Type: d.typeIndex(s, FuncKind)}
	case 2:
		unsupported(featureValues, "an imported or exported value")
	case 3:
		if d.choice("bound of a type", 2) == 0 {
			return Extern{IsType: true, Type: at(s.items[sortType], sortType, d.u32())}
		}
		return Extern{IsType: true, Type: d.newType(Type{Kind: ResourceKind, resource: b.add()})}
	case 4:
		return Extern{Type: d.typeIndex(s, ComponentKind)}
	}
	return Extern{Type: d.instanceOf(d.typeIndex(s, InstanceKind), d.newSubstitution(), b)}
}

// addExtern imports or exports e.
func (d *decoder) addExtern(s *scope, name externName, e Extern, how step) {
	imported := how.op == opImport
	if e.Name, how.name = name.text, name.text; e.IsType {
		// The copy is the same type. It alone has a name that others can see.
		d.spend(bigStep)
		named := *e.Type
		named.Name, e.Type = e.Name, &named
	}
	if s.kind != inInstanceType && !d.expose(s, e, imported) {
		invalid("%.100q uses a type that has not been imported or exported before it", e.Name)
	}
	names := &s.exports
	if imported {
		names = &s.imports
	}
	names.add(name, e)
	if e.IsType && e.Type.Kind == ResourceKind {
		names.resources[e.Name] = e.Type.resource
	}
	s.define(e, how)
}

// expose reports whether all the records, variants, enums, flags and resources
// in e have names outside s. The types that e defines have one from then on.
func (d *decoder) expose(s *scope, e Extern, imported bool) bool {
	d.spend(1)
	switch t := e.Type; t.Kind {
	case ComponentKind, ModuleKind:
	case ResourceKind:
		if imported && t.resource.binder == s.made {
			return false
		}
	case InstanceKind:
		for _, export := range t.Exports {
			if !d.expose(s, export, imported) {
				return false
			}
		}
	default:
		if !d.partsAreNamed(s, t, imported) {
			return false
		}
	}
	if e.IsType {
		s.visible[e.Type] = s.visible[e.Type] || imported
	}
	return true
}

func (d *decoder) partsAreNamed(s *scope, t *Type, imported bool) bool {
	for part := range t.children {
		switch d.spend(1); part.Kind {
		case Record, VariantKind, Enum, Flags, ResourceKind:
			if byImport, ok := s.visible[part]; !ok || imported && !byImport {
				return false
			}
		default:
			if !d.partsAreNamed(s, part, imported) {
				return false
			}
		}
	}
	return true
}
