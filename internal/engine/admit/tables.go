package admit

import "math"

// What wazero allocates, in bytes, for a slot of a table and for each function
// that a segment refers to.
const (
	tableSlotBytes = 8
	referenceBytes = 56
)

type table struct {
	element  byte
	min, max uint32
}

// limits reads the size of a table or a memory.
func (r *reader) limits() (lower, upper uint32) {
	switch flags := r.byte(); {
	case flags == 0:
		return r.u32(), math.MaxUint32
	case flags == 1:
		if lower, upper = r.u32(), r.u32(); lower > upper {
			r.malformed("a size starts at %d, above its maximum of %d", lower, upper)
		}
	case flags > 0x0f:
		r.malformed("it has the unknown kind of limit 0x%02x", flags)
	case flags&2 != 0:
		r.unsupported(featureThreads, "a shared memory")
	case flags&4 != 0:
		r.unsupported(featureMemory64, "64-bit addresses")
	default:
		r.unsupported(featurePageSizes, "a page size")
	}
	return lower, upper
}

func (m *module) readTable(r *reader) table {
	if r.left() > 0 && r.data[r.pos] == typeNone {
		r.unsupported(featureTypedRefs, "a table with an initial value")
	}
	t := table{element: r.referenceType()}
	t.min, t.max = r.limits()
	m.shapes[Table] = append(m.shapes[Table], Shape{Value: t.element, Min: t.min, Max: t.max})
	return t
}

func (m *module) tableCount() int { return m.importedTables + len(m.tables) }

func (m *module) readTables(r *reader) {
	for range r.count("tables", maxTables) {
		m.tables = append(m.tables, m.readTable(r))
	}
	var slots uint64
	for _, t := range m.tables {
		slots += uint64(t.min)
	}
	if slots > maxTableEntries {
		r.fail(errTooMany("table entries", slots, maxTableEntries))
		return
	}
	// The tables share what room is left.
	for i := range m.tables {
		t := &m.tables[i]
		t.max = min(t.max, t.min+uint32(maxTableEntries-slots)/uint32(len(m.tables)))
	}
}

func (m *module) encodeTables() []byte {
	out := appendLen(nil, len(m.tables))
	for _, t := range m.tables {
		out = appendU32(appendU32(append(out, t.element, 1), t.min), t.max)
	}
	return out
}

func (m *module) tableBytes(grown bool) uint64 {
	size := m.tableEntries * referenceBytes
	for _, t := range m.tables {
		if grown {
			size += uint64(t.max) * tableSlotBytes
		} else {
			size += uint64(t.min) * tableSlotBytes
		}
	}
	return size
}

// readElements rewrites the segments that fill tables.
func (m *module) readElements(r *reader) {
	n := r.count("element segments", maxSegments)
	m.elements = appendU32(nil, n)
	for range n {
		m.elements = m.appendElementSegment(m.elements, r)
	}
}

func (m *module) appendElementSegment(out []byte, r *reader) []byte {
	const inactive, explicit, expressions = 1, 2, 4
	flags := r.u32()
	if flags > inactive|explicit|expressions {
		r.malformed("it has the unknown kind of segment %d", flags)
	}
	out = appendU32(out, flags)
	if flags&inactive == 0 {
		if flags&explicit != 0 {
			out = appendU32(out, r.index("table", m.tableCount()))
		}
		out = m.appendConstant(out, r)
	}
	switch {
	case flags&(inactive|explicit) == 0:
	case flags&expressions != 0:
		out = append(out, r.referenceType())
	default:
		out = append(out, r.byte())
	}
	n := r.count("table entries", maxTableEntries)
	if m.tableEntries += uint64(n); m.tableEntries > maxTableEntries {
		r.fail(errTooMany("or more table entries", m.tableEntries, maxTableEntries))
		return out
	}
	out = appendU32(out, n)
	for range n {
		if flags&expressions != 0 {
			out = m.appendConstant(out, r)
		} else {
			out = m.appendReference(out, r)
		}
	}
	return out
}
