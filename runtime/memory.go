package runtime

import (
	"time"

	"github.com/tetratelabs/wazero/experimental"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// addressSpace is all that a 32-bit module can reach.
	addressSpace = 4 << 30
	// maxLinearMemory is a page less, since wazero keeps the length in 32 bits.
	maxLinearMemory = addressSpace - 64<<10
	// kernelMemory is what Extism's kernel starts with.
	kernelMemory = 1 << 20
)

// memories allocates one instance's linear memories, the Extism kernel's
// included, from one allowance. It is also how host functions reach the
// guest's memory, which Extism keeps from them.
type memories struct {
	plugin *Plugin
	// kernel is set if the first memory is the Extism kernel's.
	kernel bool
	// image is what the guest's memory starts with.
	image admit.Image
	all   []*linearMemory
	// held is what counts against the limits: memories and tables.
	held uint64
	// refused says why a request was refused during this call, if one was.
	refused *LimitError
}

// reserve counts what an instance starts with, before it is made: wazero
// cannot take a refusal of that.
func (m *memories) reserve(module *admit.Interface) error {
	size := module.MemoryBytes + module.TableBytes
	if m.kernel {
		size += kernelMemory
	}
	if m.take(size) {
		return nil
	}
	if m.refused.Flag != nil && size > 2*uint64(m.plugin.spec.Limits.Memory) {
		const step = 64 << 20 // doubling would not do
		m.refused.Flag[1] = min(manifest.Size(size/step+2)*step, addressSpace).String()
	}
	return m.refused
}

// take counts more bytes against the instance's limit and the shared one.
func (m *memories) take(more uint64) bool {
	p := m.plugin
	if m.held+more > min(uint64(p.spec.Limits.Memory), maxLinearMemory) {
		m.refused = memoryLimit(p.spec.Limits.Memory)
		return false
	}
	if !p.runtime.takeMemory(p, more) {
		m.refused = &LimitError{Limit: limitShared, Value: manifest.Size(p.runtime.shares.memoryLimit).String()}
		return false
	}
	m.held += more
	return true
}

// takeMemory takes from what all plugins share, dropping idle instances if
// that is what it takes.
func (r *Runtime) takeMemory(p *Plugin, more uint64) bool {
	if r.shares.takeMemory(&p.share, more) {
		return true
	}
	for _, other := range r.openPlugins() {
		if other.pool.forgetful() {
			other.pool.dropIdleSince(time.Now())
			if r.shares.takeMemory(&p.share, more) {
				return true
			}
		}
	}
	return false
}

// release returns all of the instance's memory to the system.
func (m *memories) release() {
	for _, l := range m.all {
		if l.mapping != nil {
			unmap(l.mapping)
		}
		l.mapping, l.bytes = nil, nil
	}
	m.plugin.runtime.shares.returnMemory(&m.plugin.share, m.held)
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
	l := &linearMemory{owner: m, mapping: reserveAddresses(min(most, uint64(m.plugin.spec.Limits.Memory)))}
	m.all = append(m.all, l)
	return l
}

func (l *linearMemory) Reallocate(size uint64) []byte {
	m, more := l.owner, size-uint64(len(l.bytes))
	first, isKernel := l.bytes == nil, m.kernel && l == m.all[0]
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
