package table

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

const (
	// maxRecord bounds the memory for one row, and the search for a closing quote.
	maxRecord = 4 << 20
	// maxFields admits the empty fields of the widest sheet.
	maxFields = 1 << 15
)

// delimited reads CSV and its kin. It is not encoding/csv, which allocates for
// each row, takes no CR for a line's end, and hides which fields were quoted.
type delimited struct {
	*textFile
	delimiter byte
	// raw keeps the spaces around a field.
	raw bool
}

func (d *delimited) read(each func(*record) error) error {
	s := newSplitter(d.delimiter, d.raw)
	return d.split(func(data []byte, atEOF bool) (int, error) { return s.records(data, atEOF, each) })
}

type splitter struct {
	record
	delimiter byte
	raw       bool
	// special marks the bytes at which the search for a field's end stops.
	special [256]bool

	nextLine int
	breaks   int   // inside the record's quotes
	escaped  []int // the cells that hold "" or CR
	wide     bool  // whether the record has a byte outside ASCII
}

func newSplitter(delimiter byte, raw bool) *splitter {
	s := &splitter{delimiter: delimiter, raw: raw, nextLine: 1}
	for c := range s.special {
		s.special[c] = c == int(delimiter) || c == '\n' || c == '\r' || c >= utf8.RuneSelf
	}
	return s
}

// records passes on the whole records in data, and returns their length.
func (s *splitter) records(data []byte, atEOF bool, each func(*record) error) (used int, err error) {
	for used < len(data) {
		n := s.next(data[used:], atEOF)
		switch {
		case len(s.cells) > maxFields:
			return 0, errWide
		case n > maxRecord || n == 0 && len(data)-used > maxRecord:
			return 0, fmt.Errorf("the row at line %d is longer than %d MiB, or opens a quote that does not close", s.nextLine, maxRecord>>20)
		case n > 0:
		case atEOF:
			return 0, fmt.Errorf("the row at line %d opens a quote that never closes", s.nextLine)
		default:
			return used, nil
		}
		s.buf, s.line = data[used:used+n], s.nextLine
		used, s.nextLine = used+n, s.nextLine+1+s.breaks
		if s.wide && !utf8.Valid(s.buf) {
			return 0, &notUTF8{s.line}
		}
		for _, i := range s.escaped {
			s.unescape(&s.cells[i])
		}
		if s.cells[0].origin == absent && s.count() == 0 {
			s.afterGap = true
			continue
		}
		if err := each(&s.record); err != nil {
			return 0, err
		}
		s.afterGap = false
	}
	return used, nil
}

// next finds the cells of the first record and returns its length, or 0 if its end is not in data.
func (s *splitter) next(data []byte, atEOF bool) int {
	s.cells, s.escaped, s.breaks, s.wide, s.badQuote = s.cells[:0], s.escaped[:0], 0, false, false
	for i := 0; ; i++ {
		start, ended := s.plainFields(data, i)
		if ended {
			return start
		}
		end := -1
		if start < len(data) && (data[start] == '"' || data[start] == ' ' || data[start] == '=') {
			if end = s.quoted(data, start); end == len(data)+1 {
				return 0
			}
		}
		if i = end; end < 0 {
			i = s.unquoted(data, start)
		}
		switch {
		case i == len(data) && atEOF:
			return i
		case i == len(data):
			return 0
		case len(s.cells) > maxFields:
			return 0
		case data[i] == s.delimiter:
		case data[i] == '\n':
			return i + 1
		case i+1 < len(data) && data[i+1] == '\n':
			return i + 2
		case i+1 < len(data) || atEOF:
			return i + 1
		default:
			return 0
		}
	}
}

// plainFields adds the fields from start that need no second look, without a
// call for each, which is dear in WebAssembly. It returns where the next starts.
func (s *splitter) plainFields(data []byte, start int) (next int, ended bool) {
	cells, n, special, delimiter := s.cells[:cap(s.cells)], len(s.cells), &s.special, s.delimiter
	for !ended && n < len(cells) {
		i := start
		for i < len(data) && !special[data[i]] {
			i++
		}
		if i+1 >= len(data) || data[start] == '"' || data[start] == '=' || i > start && (data[start] <= ' ' || data[i-1] <= ' ') {
			break
		}
		cells[n] = cell{int32(start), int32(i), written}
		if i == start {
			cells[n].origin = absent
		}
		if c := data[i]; c == '\r' && data[i+1] == '\n' {
			i++
		} else if c != delimiter && c != '\n' {
			break
		}
		n, start, ended = n+1, i+1, data[i] == '\n'
	}
	s.cells = s.cells[:n]
	return start, ended
}

// unquoted adds the field at start, and returns where it ends.
func (s *splitter) unquoted(data []byte, start int) int {
	i, special := start, &s.special
	for ; i < len(data); i++ {
		if c := data[i]; special[c] {
			if c < utf8.RuneSelf {
				break
			}
			s.wide = true
		}
	}
	c := cell{int32(start), int32(i), written}
	if i > start && !s.raw && (data[start]-'!' > '~'-'!' || data[i-1]-'!' > '~'-'!') {
		text := bytes.TrimLeftFunc(data[start:i], isBlank)
		c.start = c.end - int32(len(text))
		c.end = c.start + int32(len(bytes.TrimRightFunc(text, isBlank)))
	}
	if c.start == c.end {
		c.origin = absent
	}
	s.cells = append(s.cells, c)
	return i
}

// isBlank includes the marks that are left inside files that were joined, DOS's end of file, and zeros that pad.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == 0x1a || r == 0
}

// quoted adds the field at i and returns where it ends. It returns -1 if the
// field is not in quotes, and len(data)+1 if they do not close.
func (s *splitter) quoted(data []byte, i int) int {
	c := cell{origin: written}
	if i = s.skipSpaces(data, i); i < len(data) && data[i] == '=' {
		c.origin, i = literal, i+1 // ="007" is how exports keep Excel from dropping zeros
	}
	if i == len(data) || data[i] != '"' {
		return -1
	}
	c.start = int32(i + 1)
	breaks, escaped := 0, false
	for i++; ; i++ {
		if i == len(data) {
			return len(data) + 1
		}
		b := data[i]
		if b == '"' && (i+1 == len(data) || data[i+1] != '"') {
			break
		}
		switch {
		case b == '"':
			i, escaped = i+1, true
		case b == '\r':
			escaped = true
		case b == '\n':
			breaks++
		case b >= utf8.RuneSelf:
			s.wide = true
		}
	}
	c.end = int32(i)
	if i = s.skipSpaces(data, i+1); i < len(data) && data[i] != s.delimiter && data[i] != '\n' && data[i] != '\r' {
		s.badQuote = true
		return -1
	}
	if c.start == c.end {
		c.origin = absent
	}
	if escaped {
		s.escaped = append(s.escaped, len(s.cells))
	}
	s.cells, s.breaks = append(s.cells, c), s.breaks+breaks
	return i
}

func (s *splitter) skipSpaces(data []byte, i int) int {
	for i < len(data) && data[i] == ' ' && s.delimiter != ' ' {
		i++
	}
	return i
}

// unescape turns "" into ", and CRLF into LF.
func (s *splitter) unescape(c *cell) {
	text, n := s.buf[c.start:c.end], 0
	for i := 0; i < len(text); i++ {
		if text[i] == '"' || text[i] == '\r' && i+1 < len(text) && text[i+1] == '\n' {
			i++
		}
		text[n] = text[i]
		n++
	}
	c.end = c.start + int32(n)
}
