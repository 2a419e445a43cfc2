package component

import (
	"strconv"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// A plan is a component with its nesting worked out: the core instances to make,
// in order, and the functions between them. All of its instances share it.
type plan struct {
	cores []*coreInstance
	// builtins are the host's core functions that those import.
	builtins []*builtin
	// homes counts the component instances, and hostFuncs the imported functions.
	homes, hostFuncs int
	exports          map[string]any
}

// A coreInstance is one instantiation of a core module.
type coreInstance struct {
	index   int
	module  *coreModule
	imports []*coreRef
	// exports has those that are in use.
	exports map[string]*coreRef
}

// A coreRef is a core instance's export, or a builtin.
type coreRef struct {
	instance *coreInstance
	name     string
	builtin  *builtin
}

// A builtin is a core function that the host implements.
type builtin struct {
	op op
	// A lowered function calls callee, and passes values as its own abi says.
	callee *function
	abi
	resource *resourceType
	// signature and index are set once a core instance imports it.
	signature *admit.Signature
	index     int
}

// A home is one instance of a component: the root, or one nested in it.
type home struct {
	index  int
	parent *home
	depth  int
	// resources says what the resources in its types stand for.
	resources map[*resource]*resourceType
}

// A resourceType is the host's if it has no home.
type resourceType struct {
	home       *home
	destructor *coreRef
}

// An abi is one side of a function: its type and its options, in a component instance.
type abi struct {
	home                        *home
	typ                         *Type
	encoding                    encoding
	memory, realloc, postReturn *coreRef
}

// A function is a lifted core function, or else one of the host's.
type function struct {
	abi
	core *coreRef

	iface, name string
	hostIndex   int
}

// builtinModule is the import module of a plan's builtins, each named by its index.
const builtinModule = "mcprun:component"

// glue returns the module that gathers the instance's imports, or nil. It names
// other core instances by their index.
func (c *coreInstance) glue() []byte {
	if len(c.imports) == 0 {
		return nil
	}
	from := make([]admit.Extern, len(c.imports))
	for i, r := range c.imports {
		from[i] = *c.module.imports[i]
		if r.builtin != nil {
			from[i].Module, from[i].Name = builtinModule, strconv.Itoa(r.builtin.index)
		} else {
			from[i].Module, from[i].Name = strconv.Itoa(r.instance.index), r.name
		}
	}
	return admit.Glue(from)
}

func (c *coreInstance) export(name string) *coreRef {
	if c.exports[name] == nil {
		c.exports[name] = &coreRef{instance: c, name: name}
	}
	return c.exports[name]
}
