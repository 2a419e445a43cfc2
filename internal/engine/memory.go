package engine

import (
	"github.com/tetratelabs/wazero/experimental"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// addressSpace is all that a 32-bit module can reach.
	addressSpace = 4 << 30
	// maxLinearMemory is a page less, since wazero keeps the length in 32 bits.
	maxLinearMemory = addressSpace - 64<<10
)

// memories allocates one instance's linear memories, the Extism kernel's
// included, from one allowance. It is also how host functions reach the
// guest's memory, which Extism keeps from them.
type memories struct {
	box *sandbox.Sandbox
	// kernel is Linked's KernelMemory.
	kernel uint64
	// image is what the guest's memory starts with.
	image admit.Image
	all   []*linearMemory
	// held is what counts against the limits: memories and tables.
	held uint64
	// refused says why a request was refused during this call, if one was.
	refused *sandbox.LimitError
}

// reserve counts what an instance starts with, before it is made: wazero
// cannot take a refusal of that.
func (m *memories) reserve(module *admit.Interface) error {
	size := module.MemoryBytes + module.TableBytes + m.kernel
	if m.take(size) {
		return nil
	}
	if m.refused.Flag != nil && size > 2*uint64(m.box.Limits.Memory) {
		const step = 64 << 20 // doubling would not do
		m.refused.Flag[1] = min(manifest.Size(size/step+2)*step, addressSpace).String()
	}
	return m.refused
}

// take counts more bytes against the instance's limit and the shared one.
func (m *memories) take(more uint64) bool {
	if limit := m.box.Limits.Memory; m.held+more > min(uint64(limit), maxLinearMemory) {
		m.refused = sandbox.MemoryLimit(limit)
		return false
	}
	if refused := m.box.Memory.Take(more); refused != nil {
		m.refused = refused
		return false
	}
	m.held += more
	return true
}

// Reserve counts what an instance of several modules starts with, before any is made.
func (in *Instance) Reserve(total *admit.Interface) error { return in.memories.reserve(total) }

// SetImage says what the next memory that is made starts with.
func (in *Instance) SetImage(image admit.Image) { in.memories.image = image }

// MemoryRefused returns the limit that refused the guest memory in this call, or nil.
func (in *Instance) MemoryRefused() *sandbox.LimitError { return in.memories.refused }

// Memory returns the guest's linear memory, until the guest next runs.
func (in *Instance) Memory() []byte {
	all := in.memories.all
	if in.memories.kernel > 0 {
		all = all[1:]
	}
	if len(all) == 0 {
		return nil
	}
	return all[0].bytes
}

// KernelMemory returns the memory that was made before the guest's.
func (in *Instance) KernelMemory() []byte { return in.memories.all[0].bytes }

// release returns all of the instance's memory to the system.
func (m *memories) release() {
	for _, l := range m.all {
		if l.mapping != nil {
			unmap(l.mapping)
		}
		l.mapping, l.bytes = nil, nil
	}
	m.box.Memory.Return(m.held)
	m.held = 0
}

// A linearMemory grows in place inside a mapping of its largest size, of which
// only the pages in use are resident. Where there is no mapping it is a slice
// of the Go heap, which growing copies.
type linearMemory struct {
	owner   *memories
	mapping []byte
	bytes   []byte
}

func (m *memories) Allocate(_, most uint64) experimental.LinearMemory {
	l := &linearMemory{owner: m, mapping: reserveAddresses(min(most, uint64(m.box.Limits.Memory)))}
	m.all = append(m.all, l)
	return l
}

func (l *linearMemory) Reallocate(size uint64) []byte {
	m, more := l.owner, size-uint64(len(l.bytes))
	first, isKernel := l.bytes == nil, m.kernel > 0 && l == m.all[0]
	if !first && !m.take(more) {
		// Extism does not notice when the kernel has no room for an input, and
		// writes it over the kernel's own data.
		if isKernel {
			panic(m.refused)
		}
		return nil
	}
	switch {
	case l.mapping != nil && commit(l.mapping[len(l.bytes):size]):
		l.bytes = l.mapping[:size:size]
	case first:
		if l.mapping != nil {
			unmap(l.mapping)
		}
		l.mapping, l.bytes = nil, make([]byte, size)
	case l.mapping == nil:
		l.bytes = append(l.bytes, make([]byte, more)...)
	default:
		return nil // the system has no more
	}
	if first && !isKernel {
		m.image.CopyTo(l.bytes)
	}
	return l.bytes
}

// Free does nothing: wazero calls it as a guest exits, while the host may still
// be reading. The instance releases its memory when it is closed.
func (l *linearMemory) Free() {}
