package component

import "github.com/mcprun/mcprun/internal/engine/sandbox"

// The bounds on a component's shape. Real toolchains stay far below them.
const (
	// maxSteps bounds the time and memory that decoding, checking and linking take
	// together, however types or instances multiply. A step keeps about 64 bytes.
	maxSteps = 2_000_000
	// bigStep is charged for a definition, a type or a core import or export.
	bigStep = 4

	maxNesting   = 100       // of components, instances and types, which we recurse over
	maxTypeParts = 1_000_000 // in one type written out as a tree, as a schema is
	maxName      = 4 << 10
	maxModules   = 500    // each is compiled by a process of its own
	maxInstances = 1_000  // of components, and again of core modules
	maxMemories  = 64     // each reserves addresses for all that it may grow to
	maxBuiltins  = 20_000 // each gets a native entry point whenever the component is loaded
)

// The bounds on a running instance.
const (
	// maxHandles is for all of its tables together, and takes 5 MB.
	maxHandles = 100_000
	// maxCallDepth bounds calls that pass through the host, from one component to
	// another or to a destructor: each has a native stack of its own.
	maxCallDepth = 200
	// maxLifted bounds what the calls in progress have copied out of guests.
	// Strings and lists may overlap, so the size of memory is no bound.
	maxLifted = sandbox.MaxOutput
	// valueBytes is charged for each value, besides a string's or list<u8>'s bytes.
	valueBytes = 32
)

// The limits of the canonical ABI itself.
const (
	maxFlatParams = 16
	maxValueBytes = 1<<28 - 1
	maxFlags      = 32
)
