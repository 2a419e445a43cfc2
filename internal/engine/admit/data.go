package admit

import (
	"cmp"
	"slices"
)

const (
	pageSize = 64 << 10
	maxPages = 1 << 16

	// maxDataGap is the longest run of zeros that is cheaper to copy than to
	// start a new segment after.
	maxDataGap = 256
)

func (m *module) readMemories(r *reader) {
	for range r.count("memories", maxTables) {
		m.readMemory(r)
	}
}

func (m *module) readMemory(r *reader) {
	pages, most := r.limits()
	m.shapes[Memory] = append(m.shapes[Memory], Shape{Min: pages, Max: most})
	if pages > maxPages {
		r.malformed("its memory starts at %d pages, above 4 GiB", pages)
	}
	if m.memories++; m.memories > 1 {
		r.unsupported(featureMultiMemory, "a second memory")
	}
	m.memoryBytes = uint64(pages) * pageSize
}

// A dataSegment holds bytes for the memory.
type dataSegment struct {
	offset  []byte // a constant expression, or nil in a passive segment
	content []byte
}

// address returns where the segment goes, if that is a plain number.
func (s dataSegment) address() (uint64, bool) {
	if len(s.offset) == 0 || s.offset[0] != opI32Const {
		return 0, false
	}
	r := reader{data: s.offset, pos: 1}
	address := uint32(r.signed(32))
	return uint64(address), r.left() == 1
}

// rewriteData returns the data section and its number of segments.
func (m *module) rewriteData() ([]byte, uint32, error) {
	segments, err := m.readData()
	if err != nil {
		return nil, 0, within(sectionName(sectionData), err)
	}
	if declared := m.sections[sectionDataCount]; declared != nil || m.namesData {
		r := &reader{data: declared}
		if n := r.u32(); int(n) != len(segments) {
			r.malformed("it declares %d segments and has %d", n, len(segments))
		}
		if err := r.finish(); err != nil {
			return nil, 0, within(sectionName(sectionDataCount), err)
		}
	}
	if !m.namesData && !m.importedMemory {
		if joined, ok := m.joinData(segments); ok {
			segments, m.plainData = joined, true
		}
	}
	out := appendLen(make([]byte, 0, len(m.sections[sectionData])), len(segments))
	for _, s := range segments {
		if s.offset == nil {
			out = append(out, 1)
		} else {
			out = append(append(out, 0), s.offset...)
		}
		out = appendSized(out, s.content)
	}
	return out, uint32(len(segments)), nil
}

func (m *module) readData() ([]dataSegment, error) {
	if m.sections[sectionData] == nil {
		return nil, nil
	}
	r := &reader{data: m.sections[sectionData]}
	segments := make([]dataSegment, r.count("data segments", maxSegments))
	for i := range segments {
		switch kind := r.u32(); kind {
		case 0:
			segments[i].offset = m.appendConstant(nil, r)
		case 1:
		case 2:
			r.index("memory", m.memories)
			segments[i].offset = m.appendConstant(nil, r)
		default:
			r.malformed("it has the unknown kind of segment %d", kind)
		}
		segments[i].content = r.bytes(r.u32())
	}
	return segments, r.finish()
}

// joinData joins segments that lie close together in a memory that starts as
// zeros. Go's linker writes tens of thousands, and each one costs time whenever
// the module is loaded or instantiated. It fails if any segments overlap, or
// could lie outside the memory.
func (m *module) joinData(segments []dataSegment) ([]dataSegment, bool) {
	type placed struct {
		dataSegment
		start uint64
	}
	sorted := make([]placed, len(segments))
	for i, s := range segments {
		start, ok := s.address()
		if !ok || start+uint64(len(s.content)) > m.memoryBytes {
			return nil, false
		}
		sorted[i] = placed{s, start}
	}
	slices.SortStableFunc(sorted, func(a, b placed) int { return cmp.Compare(a.start, b.start) })
	var joined []dataSegment
	var end uint64
	for _, s := range sorted {
		switch gap := s.start - end; {
		case s.start < end:
			return nil, false
		case len(joined) > 0 && gap <= maxDataGap:
			last := &joined[len(joined)-1]
			last.content = append(append(last.content, make([]byte, gap)...), s.content...)
		default:
			joined = append(joined, s.dataSegment) // its content has no spare capacity, so appending copies it
		}
		end = s.start + uint64(len(s.content))
	}
	return joined, true
}
