package component

const (
	sectionCustom byte = iota
	sectionModule
	sectionCoreInstance
	sectionCoreType
	sectionComponent
	sectionInstance
	sectionAlias
	sectionType
	sectionCanon
	sectionStart
	sectionImport
	sectionExport
	sectionValue
)

// A decoder validates a component as it reads it, in one pass.
type decoder struct {
	reader
	budget
	customs    map[string][]byte
	modules    []*coreModule
	primitives [String + 1]*Type
}

// component reads up to the reader's end.
func (d *decoder) component(parent *scope) (*Type, *body) {
	if string(d.bytes(uint32(len(header)))) != header {
		invalid("its header is not that of a component of version 13")
	}
	s := d.newScope(parent, inComponent)
	for end := d.end; d.pos < end; d.end = end {
		id := d.choice("section", sectionValue+1)
		size := len(d.bytes(d.u32()))
		d.pos, d.end = d.pos-size, d.pos
		d.spend(1)
		if d.section(s, id); d.pos < d.end {
			invalid("%d bytes follow the end of a section", d.end-d.pos)
		}
	}
	return d.typeOf(s), &s.body
}

func (d *decoder) section(s *scope, id byte) {
	switch id {
	case sectionCustom:
		name := d.name()
		if content := d.bytes(uint32(d.end - d.pos)); s.parent == nil && d.customs[name] == nil {
			d.customs[name] = content
		}
	case sectionModule:
		d.coreModule(s)
	case sectionComponent:
		t, body := d.component(s)
		s.define(Extern{Type: t}, step{op: opComponent, body: body})
	case sectionStart:
		unsupported(featureValues, "a start section")
	case sectionValue:
		unsupported(featureValues, "a value section")
	default:
		definition := [...]func(*decoder, *scope){
			sectionCoreInstance: (*decoder).coreInstance,
			sectionCoreType:     (*decoder).coreTypeDefinition,
			sectionInstance:     (*decoder).instance,
			sectionAlias:        (*decoder).alias,
			sectionType:         (*decoder).typeDefinition,
			sectionCanon:        (*decoder).canon,
			sectionImport:       (*decoder).importDefinition,
			sectionExport:       (*decoder).exportDefinition,
		}[id]
		for range d.count() {
			d.spend(bigStep)
			definition(d, s)
		}
	}
}

func (d *decoder) sort() sort {
	switch d.choice("sort", 6) {
	case 0:
		return d.coreSort()
	case 1:
		return sortFunc
	case 2:
		unsupported(featureValues, "a value")
	case 3:
		return sortType
	case 4:
		return sortComponent
	}
	return sortInstance
}

func (d *decoder) coreSort() sort {
	b := d.byte()
	switch {
	case b >= 0x10 && b <= 0x12:
		return sortCoreType + sort(b-0x10)
	case b == 4:
		unsupported(featureExceptions, "a tag")
	case b > 4:
		unknown("core sort", b)
	}
	return sort(b)
}

// item reads a reference to something that can be imported or exported.
func (d *decoder) item(s *scope) (ref, Extern) {
	r := ref{sort: d.sort(), index: d.u32()}
	if r.sort != sortModule && r.sort < sortFunc {
		invalid("%s cannot pass between components", an(r.sort))
	}
	t := at(s.items[r.sort], r.sort, r.index)
	r.resource = t.resource
	return r, Extern{IsType: r.sort == sortType, Type: t}
}

func (d *decoder) instance(s *scope) {
	if d.choice("kind of instance", 2) == 1 {
		var exports namespace
		var args []argument
		for range d.count() {
			name := d.externName()
			r, e := d.item(s)
			d.spend(bigStep)
			exports.add(name, e)
			args = append(args, argument{name.text, r})
		}
		t := d.newType(Type{Kind: InstanceKind, Exports: exports.list, positions: exports.positions})
		s.define(Extern{Type: t}, step{op: opBundle, args: args})
		return
	}
	from := ref{sort: sortComponent, index: d.u32()}
	component := at(s.items[sortComponent], sortComponent, from.index)
	var args []argument
	given := map[string]Extern{}
	for range d.count() {
		name := d.name()
		r, e := d.item(s)
		if d.spend(bigStep); given[name].Type != nil {
			invalid("the argument %.100q is given twice", name)
		}
		given[name], args = e, append(args, argument{name, r})
	}
	s.define(Extern{Type: d.instantiate(component, given, s.made)}, step{op: opInstantiate, from: from, args: args})
}

func (d *decoder) alias(s *scope) {
	want := d.sort()
	target := d.choice("kind of alias", 3)
	if s.kind != inComponent && want != sortType && (target != 0 || want != sortInstance) && (target != 2 || want != sortCoreType) {
		invalid("an alias in a type may only name a type or an exported instance")
	}
	switch target {
	case 0:
		from, name := ref{sort: sortInstance, index: d.u32()}, d.name()
		instance := at(s.items[sortInstance], sortInstance, from.index)
		position, ok := instance.positions[name]
		if !ok || instance.Exports[position].sort() != want {
			invalid("instance %d exports no %s named %.100q", from.index, want, name)
		}
		s.define(instance.Exports[position], step{op: opExported, from: from, name: name})
	case 1:
		d.coreAlias(s, want)
	case 2:
		d.outerAlias(s, want)
	}
}

func (d *decoder) outerAlias(s *scope, want sort) {
	count, index := d.u32(), d.u32()
	outer, leavesComponent := s.outer(count)
	switch want {
	case sortCoreType:
		s.coreTypes = append(s.coreTypes, at(outer.coreTypes, want, index))
	case sortType, sortModule, sortComponent:
		t := at(outer.items[want], want, index)
		if want == sortType && leavesComponent && d.hasFreeResource(t, map[*binder]bool{}) {
			invalid("an outer alias names a type that refers to another component's resource")
		}
		s.define(Extern{IsType: want == sortType, Type: t}, step{op: opCopy, from: ref{sort: want, index: index}, outer: int(count)})
	default:
		invalid("an outer alias cannot name %s", an(want))
	}
}

// hasFreeResource reports whether t has a resource that it does not itself introduce.
func (d *decoder) hasFreeResource(t *Type, bound map[*binder]bool) bool {
	if d.spend(1); !t.resources {
		return false
	}
	if t.Kind == ResourceKind {
		return !bound[t.resource.binder]
	}
	bound[t.given], bound[t.made] = true, true
	for child := range t.children {
		if d.hasFreeResource(child, bound) {
			return true
		}
	}
	return false
}
