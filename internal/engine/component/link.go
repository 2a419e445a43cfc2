package component

import "fmt"

// A body is a valid component's definitions, as the steps that instantiate it.
type body struct{ steps []step }

type op byte

const (
	opType op = iota
	opModule
	opComponent
	opResource
	opImport
	opExport
	opCopy     // an outer alias
	opExported // an alias of an instance's export
	opBundle   // an instance that is made of existing items
	opInstantiate
	opInstantiateCore
	opLift
	opLower
	opResourceNew
	opResourceDrop
	opResourceRep
)

// A step adds one item to the index space of its sort.
type step struct {
	op            op
	sort          sort
	hasDestructor bool
	typ           *Type
	from          ref
	outer         int
	name          string
	args          []argument
	options       *options
	module        *coreModule
	body          *body
}

// A ref names an earlier item. A type is named by its resource, if it is one.
type ref struct {
	sort     sort
	index    uint32
	resource *resource
}

type argument struct {
	name string
	ref
}

// A frame has the items of a component instance while it is being linked:
//
//	core function, table, memory, global   *coreRef
//	core module                            *coreModule
//	core instance                          *coreInstance, or map[string]any
//	function                               *function
//	type                                   *resourceType, which is nil for any other
//	component                              closure
//	instance                               map[string]any
type frame struct {
	*home
	// outer is the frame in which the component was defined.
	outer   *frame
	items   [sorts][]any
	imports map[string]any
	exports map[string]any
}

type closure struct {
	body  *body
	outer *frame
}

func (f *frame) get(r ref) any {
	if r.sort == sortType {
		return f.resources[r.resource]
	}
	return f.items[r.sort][r.index]
}

func (f *frame) core(r *ref) *coreRef {
	if r == nil {
		return nil
	}
	return f.get(*r).(*coreRef)
}

func (f *frame) abi(s *step) abi {
	o := s.options
	return abi{f.home, s.typ, o.encoding, f.core(o.memory), f.core(o.realloc), f.core(o.postReturn)}
}

// A linker runs a component's steps once, and notes what an instance must do.
type linker struct {
	*budget
	plan
	memories int
}

func link(b *budget, root *body) *plan {
	l := &linker{budget: b}
	l.exports = l.instantiate(closure{body: root}, nil, nil)
	return &l.plan
}

// instantiate returns a component's exports. The root has no parent, and imports from the host.
func (l *linker) instantiate(c closure, parent *home, imports map[string]any) map[string]any {
	h := &home{index: l.homes, parent: parent, resources: map[*resource]*resourceType{}}
	if l.homes++; parent != nil {
		h.depth = parent.depth + 1
	}
	bound("component instances", l.homes, maxInstances)
	bound("levels of nested instances", h.depth, maxNesting)
	f := &frame{home: h, outer: c.outer, imports: imports, exports: map[string]any{}}
	for i := range c.body.steps {
		s := &c.body.steps[i]
		l.spend(2 + len(s.args))
		item := l.run(f, s)
		if s.op == opImport || s.op == opExport || s.op == opInstantiate || s.op == opResource {
			l.bind(f, Extern{IsType: s.sort == sortType, Type: s.typ}, item)
		}
		f.items[s.sort] = append(f.items[s.sort], item)
	}
	return f.exports
}

func (l *linker) run(f *frame, s *step) any {
	args := map[string]any(nil)
	if s.op == opBundle || s.op == opInstantiate || s.op == opInstantiateCore {
		args = make(map[string]any, len(s.args))
		for _, a := range s.args {
			args[a.name] = f.get(a.ref)
		}
	}
	switch s.op {
	case opModule:
		return s.module
	case opComponent:
		return closure{s.body, f}
	case opResource:
		r := &resourceType{home: f.home}
		if s.hasDestructor {
			r.destructor = f.core(&s.from)
		}
		return r
	case opImport:
		if f.parent == nil {
			return l.fromHost(f, "", Extern{s.name, s.sort == sortType, s.typ})
		}
		return f.imports[s.name]
	case opExport:
		f.exports[s.name] = f.get(s.from)
		return f.exports[s.name]
	case opCopy:
		for range s.outer {
			f = f.outer
		}
		return f.get(s.from)
	case opExported:
		return exported(f.get(s.from), s.name)
	case opBundle:
		return args
	case opInstantiate:
		return l.instantiate(f.get(s.from).(closure), f.home, args)
	case opInstantiateCore:
		return l.instantiateCore(f.get(s.from).(*coreModule), args)
	case opLift:
		return &function{abi: f.abi(s), core: f.core(&s.from)}
	case opLower:
		return &coreRef{builtin: &builtin{op: s.op, callee: f.get(s.from).(*function), abi: f.abi(s)}}
	}
	return &coreRef{builtin: &builtin{op: s.op, resource: f.resources[s.typ.resource], abi: abi{home: f.home}}}
}

func exported(instance any, name string) any {
	if core, ok := instance.(*coreInstance); ok {
		return core.export(name)
	}
	return instance.(map[string]any)[name]
}

// bind notes what the resources in e's type stand for, given the item that has that type.
func (l *linker) bind(f *frame, e Extern, item any) {
	switch {
	case !e.Type.resources:
	case e.Type.Kind == ResourceKind:
		f.resources[e.Type.resource] = item.(*resourceType)
	case e.sort() == sortInstance:
		l.spend(len(e.Type.Exports))
		for _, export := range e.Type.Exports {
			l.bind(f, export, exported(item, export.Name))
		}
	}
}

// fromHost makes the item for one of the root's imports.
func (l *linker) fromHost(f *frame, iface string, e Extern) any {
	l.spend(bigStep)
	switch e.sort() {
	case sortFunc:
		l.hostFuncs++
		return &function{iface: iface, name: e.Name, hostIndex: l.hostFuncs - 1}
	case sortType:
		if r := e.Type.resource; r != nil && f.resources[r] == nil {
			f.resources[r] = &resourceType{}
		}
		return f.resources[e.Type.resource]
	case sortInstance:
		exports, iface := map[string]any{}, nestedName(iface, e.Name)
		for _, export := range e.Type.Exports {
			exports[export.Name] = l.fromHost(f, iface, export)
		}
		return exports
	}
	panic(refusal{fmt.Errorf("the component imports the %s %.100q, and mcprun supplies none; compose it with what it needs first", e.sort(), e.Name)})
}

func (l *linker) instantiateCore(module *coreModule, args map[string]any) *coreInstance {
	c := &coreInstance{index: len(l.cores), module: module, exports: map[string]*coreRef{}}
	if l.cores = append(l.cores, c); module.hasMemory {
		l.memories++
	}
	bound("core instances", len(l.cores), maxInstances)
	bound("memories", l.memories, maxMemories)
	for _, want := range module.imports {
		r := exported(args[want.Module], want.Name).(*coreRef)
		l.spend(bigStep + (len(r.name)+len(want.Type.Params)+len(want.Type.Results))/8)
		if b := r.builtin; b != nil && b.signature == nil {
			b.signature, b.index, l.builtins = &want.Type, len(l.builtins), append(l.builtins, b)
			bound("lowered functions", len(l.builtins), maxBuiltins)
		}
		c.imports = append(c.imports, r)
	}
	return c
}
