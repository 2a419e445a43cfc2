package component

import (
	"context"
	"errors"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A Kind is a sort of type.
type Kind byte

// The kinds of value types, and then of the others.
const (
	Bool Kind = iota + 1
	S8
	U8
	S16
	U16
	S32
	U32
	S64
	U64
	F32
	F64
	Char
	String
	List
	Map
	Record
	Tuple
	Flags
	Enum
	VariantKind
	Option
	Result
	Own
	Borrow

	ResourceKind
	FuncKind
	InstanceKind
	ComponentKind
	ModuleKind
)

// A Type is immutable. Written out as a tree, all of a component's imports and
// exports have a million parts at most, 100 deep.
type Type struct {
	Kind Kind
	// Name is what the type was imported or exported as, if it was.
	Name string
	// Elem is a list's element, a map's tuple of key and value, an option's
	// value, a handle's resource, or a function's result if it has one.
	Elem *Type
	// Len is the length of a list that has a fixed one.
	Len uint32
	// Fields are a record's or tuple's fields, a function's parameters, the
	// names of flags, or the cases of a variant, enum, option or result.
	Fields []Field
	// Imports are a component's. Exports are a component's or an instance's.
	Imports, Exports []Extern
}

// String writes the type as WIT does.
func (t *Type) String() string { return t.Name }

// A Field is a named part of a type. Type is nil for a case without a value.
type Field struct {
	Name string
	Type *Type
}

// An Extern is an import or an export.
type Extern struct {
	Name string
	// IsType tells the definition of Type from something that is of that type.
	IsType bool
	Type   *Type
}

// A Signature names an imported or exported function.
type Signature struct {
	// Interface is like "a:b/c@1.0.0", or "" for a function outside any.
	Interface, Name string
	Type            *Type
}

// A Component has been decoded and validated.
type Component struct{ Imports, Exports []Extern }

var errUnbuilt = errors.New("components do not run yet")

// Is reports whether data starts as a component does.
func Is(data []byte) bool { return len(data) >= 8 && string(data[:4]) == "\x00asm" && data[6] == 1 }

// Parse decodes and validates a component, but for its core modules' code.
func Parse([]byte) (*Component, error) { return nil, errUnbuilt }

// Custom returns the first custom section of that name, or nil.
func (c *Component) Custom(string) []byte { return nil }

// ImportedFuncs lists the functions that c imports, in order.
func (c *Component) ImportedFuncs() []Signature { return nil }

// ExportedFuncs lists the functions that c exports, in order.
func (c *Component) ExportedFuncs() []Signature { return nil }

// A Module is a component that is compiled when first needed. It has a
// driver's Precompile, Compile and Close.
type Module struct{ *engine.Module }

// NewModule does no work. The caller closes the module.
func NewModule(*engine.Engine, compile.Source) Module { return Module{} }

// Component compiles or loads the module, and describes it.
func (m Module) Component(context.Context) (*Component, error) { return nil, errUnbuilt }

// Instantiate makes an instance. prepare, if not nil, is called before any of
// the guest's code, with the instance entered: it is the place to set State.
func (m Module) Instantiate(_ context.Context, _ *sandbox.Sandbox, _ Host, prepare func(*Instance) error) (*Instance, error) {
	return nil, errUnbuilt
}

// An Instance is one instantiation of a component.
type Instance struct{ *engine.Instance }

// Func returns an exported function, or nil.
func (in *Instance) Func(iface, name string) *Func { return nil }

// A Func is an instance's exported function.
type Func struct{ Type *Type }

// Call runs the function, between the instance's Enter and Leave.
func (f *Func) Call(...Value) (Value, error) { return nil, errUnbuilt }

// A Resource is the host's handle to a resource that a component defines.
type Resource struct{}

// Drop runs the resource's destructor, between the instance's Enter and Leave.
func (r *Resource) Drop() error { return errUnbuilt }
