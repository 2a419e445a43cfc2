package font

import (
	"cmp"
	"slices"
	"sort"
	"unicode/utf16"

	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// maxSpans is several times what the largest font needs.
const maxSpans = 1 << 18

// A cmap maps a font's codes to CIDs, or to text.
type cmap struct {
	spaces   []codeSpace
	spans    []span // sorted by low
	uses     string // the predefined CMap that it builds on
	vertical bool
}

// A codeSpace admits the codes whose every byte lies between its bounds.
type codeSpace struct{ low, high string }

type span struct {
	low, high uint32
	reach     uint32 // the highest code of this span and those before
	cid       int
	utf16     string // low's text
}

func parseCMap(data []byte) *cmap {
	m, l := &cmap{}, &object.Lexer{Data: data}
	name := ""
	for token := l.Next(); token != object.EOF; token = l.Next() {
		switch {
		case token == object.Name:
			name = string(l.Text)
		case token == object.Number && name == "WMode":
			m.vertical, name = l.Number == 1, ""
		case token != object.Keyword:
		case l.Is("usecmap"):
			m.uses = name
		case l.Is("begincodespacerange"):
			m.readSpaces(l)
		case l.Is("beginbfchar"), l.Is("begincidchar"):
			m.readSpans(l, false)
		case l.Is("beginbfrange"), l.Is("begincidrange"):
			m.readSpans(l, true)
		}
	}
	slices.SortStableFunc(m.spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	var reach uint32
	for i := range m.spans {
		reach = max(reach, m.spans[i].high)
		m.spans[i].reach = reach
	}
	return m
}

func (m *cmap) readSpaces(l *object.Lexer) {
	for l.Next() == object.String {
		low := string(l.Text)
		if l.Next() == object.String && len(l.Text) == len(low) && low != "" && len(low) <= 4 && len(m.spaces) < 100 {
			m.spaces = append(m.spaces, codeSpace{low, string(l.Text)})
		}
	}
}

func (m *cmap) readSpans(l *object.Lexer, ranged bool) {
	for len(m.spans) < maxSpans && l.Next() == object.String {
		s := span{low: bigEndian(l.Text)}
		if s.high = s.low; ranged && l.Next() == object.String {
			s.high = bigEndian(l.Text)
		}
		switch l.Next() {
		case object.Number:
			s.cid = int(min(max(l.Number, 0), 1<<16))
		case object.String:
			s.utf16 = string(l.Text)
		case object.ArrayStart:
			for code := s.low; len(m.spans) < maxSpans && l.Next() == object.String; code++ {
				m.spans = append(m.spans, span{low: code, high: code, utf16: string(l.Text)})
			}
			continue
		default:
			continue
		}
		m.spans = append(m.spans, s)
	}
}

func bigEndian(b []byte) (n uint32) {
	for _, c := range b {
		n = n<<8 | uint32(c)
	}
	return n
}

func (m *cmap) find(code uint32) *span {
	if m == nil {
		return nil
	}
	const maxOverlap = 1000
	after := sort.Search(len(m.spans), func(i int) bool { return m.spans[i].low > code })
	for i := after - 1; i >= max(after-maxOverlap, 0) && m.spans[i].reach >= code; i-- {
		if m.spans[i].high >= code {
			return &m.spans[i]
		}
	}
	return nil
}

// text returns a code's text, or "".
func (m *cmap) text(code uint32) string {
	s := m.find(code)
	if s == nil || s.utf16 == "" {
		return ""
	}
	return fromUTF16(s.utf16, code-s.low)
}

// fromUTF16 decodes big-endian text, after adding step to its last unit.
func fromUTF16(raw string, step uint32) string {
	const maxLength = 128 // one glyph's text, which a page may repeat without end
	if len(raw)%2 == 1 {
		raw = "\x00" + raw
	}
	units := make([]uint16, min(len(raw), maxLength)/2)
	for i := range units {
		units[i] = uint16(raw[2*i])<<8 | uint16(raw[2*i+1])
	}
	units[len(units)-1] += uint16(step)
	return string(utf16.Decode(units))
}

// codeLength returns how many bytes the first code of s has, or 0 if it is in no code space.
func (m *cmap) codeLength(s []byte) int {
next:
	for _, space := range m.spaces {
		for i := range len(space.low) {
			if i == len(s) || s[i] < space.low[i] || s[i] > space.high[i] {
				continue next
			}
		}
		return len(space.low)
	}
	return 0
}
