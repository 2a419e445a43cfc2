package component

import "github.com/mcprun/mcprun/internal/engine/admit"

// A sort is an index space. The first four are numbered as admit's kinds.
type sort byte

const (
	sortCoreFunc sort = iota
	sortCoreTable
	sortCoreMemory
	sortCoreGlobal
	sortCoreType
	sortModule
	sortCoreInstance
	sortFunc
	sortType
	sortComponent
	sortInstance
	sorts
)

func (s sort) String() string {
	return [...]string{
		"core function", "core table", "core memory", "core global", "core type", "core module", "core instance",
		"function", "type", "component", "instance",
	}[s]
}

func (e Extern) sort() sort {
	switch {
	case e.IsType:
		return sortType
	case e.Type.Kind == FuncKind:
		return sortFunc
	case e.Type.Kind == InstanceKind:
		return sortInstance
	case e.Type.Kind == ComponentKind:
		return sortComponent
	}
	return sortModule
}

type scopeKind byte

const (
	inComponent scopeKind = iota
	inComponentType
	inInstanceType
	inModuleType
)

// A scope has the types of all that a component, or a type with declarations, has defined so far.
type scope struct {
	parent *scope
	kind   scopeKind
	depth  int

	core          [sortCoreGlobal + 1][]*admit.Extern
	coreTypes     []coreType
	coreInstances []map[string]*admit.Extern
	// items has modules, and each sort that is not core.
	items [sorts][]*Type

	imports, exports namespace
	given, made      *binder
	// visible has the types that an import (true) or an export has given a name.
	visible map[*Type]bool

	body body
}

func (d *decoder) newScope(parent *scope, kind scopeKind) *scope {
	d.spend(8 * bigStep)
	s := &scope{parent: parent, kind: kind, given: &binder{}, made: &binder{}, visible: map[*Type]bool{}}
	if parent != nil {
		s.depth = parent.depth + 1
	}
	bound("levels of nesting", s.depth, maxNesting)
	return s
}

// outer returns the scope so many levels out, and whether that is outside the innermost component.
func (s *scope) outer(count uint32) (_ *scope, leavesComponent bool) {
	if uint64(count) > uint64(s.depth) {
		invalid("an alias reaches %d levels out, and there are only %d", count, s.depth)
	}
	for range count {
		s, leavesComponent = s.parent, leavesComponent || s.kind == inComponent
	}
	return s, leavesComponent
}

// define adds an item to its index space, with the step that makes it in an instance.
func (s *scope) define(e Extern, how step) {
	how.sort, how.typ = e.sort(), e.Type
	s.items[how.sort] = append(s.items[how.sort], e.Type)
	// Of types, an instance needs only those that can be a resource that is new to it.
	if how.sort != sortType || how.op == opImport || how.op == opExport || how.op == opResource {
		s.record(how)
	}
}

func (s *scope) defineCore(e *admit.Extern, how step) {
	how.sort = sort(e.Kind)
	s.core[e.Kind] = append(s.core[e.Kind], e)
	s.record(how)
}

func (s *scope) record(how step) {
	if s.kind == inComponent {
		s.body.steps = append(s.body.steps, how)
	}
}

// typeOf returns the type of a scope that has ended.
func (d *decoder) typeOf(s *scope) *Type {
	t := Type{Kind: InstanceKind, Exports: s.exports.list, positions: s.exports.positions, made: s.made}
	if s.kind != inInstanceType {
		t.Kind, t.Imports, t.importPositions, t.given = ComponentKind, s.imports.list, s.imports.positions, s.given
	}
	return d.newType(t)
}
