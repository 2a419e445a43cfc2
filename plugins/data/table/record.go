package table

import (
	"bytes"
	"errors"
)

// errEnough ends a reading early.
var errEnough = errors.New("enough has been read")

// A source is a file or a sheet.
type source interface {
	// read calls each with every record that is not blank. The record is reused.
	read(each func(*record) error) error
}

// An origin is what the file itself says of a cell's type.
type origin uint8

const (
	absent  origin = iota
	written        // as a person writes: it may be a number or a date
	literal        // text for certain
	exact          // a number as a program writes it
)

type cell struct {
	start, end int32
	origin     origin
}

// A record is a row as the file has it.
type record struct {
	line  int
	buf   []byte
	cells []cell
	// afterGap says that a blank line is above it.
	afterGap bool
	// badQuote says that a field starts with a quote and does not end with it.
	badQuote bool
}

func (r *record) text(i int) []byte {
	if i >= len(r.cells) {
		return nil
	}
	return r.buf[r.cells[i].start:r.cells[i].end]
}

func (r *record) origin(i int) origin {
	if i >= len(r.cells) {
		return absent
	}
	return r.cells[i].origin
}

// set gives a cell its text, which it copies into buf.
func (r *record) set(i int, o origin, text string) {
	for len(r.cells) <= i {
		r.cells = append(r.cells, cell{})
	}
	r.cells[i] = cell{int32(len(r.buf)), int32(len(r.buf) + len(text)), o}
	r.buf = append(r.buf, text...)
}

func (r *record) clone() *record {
	c := *r
	c.buf, c.cells = bytes.Clone(r.buf), append([]cell(nil), r.cells...)
	return &c
}

// filled counts the cells that have a value, and finds the first and the last.
func (r *record) filled() (count, first, last int) {
	for i := range r.cells {
		if r.cells[i].origin != absent {
			if count++; count == 1 {
				first = i
			}
			last = i
		}
	}
	return count, first, last
}

func (r *record) count() int {
	count, _, _ := r.filled()
	return count
}

// excerpt returns the start of the record, for a note.
func (r *record) excerpt() string {
	var texts [][]byte
	for i := range min(len(r.cells), 20) {
		if r.origin(i) != absent {
			texts = append(texts, r.text(i))
		}
	}
	return excerpt(bytes.Join(texts, []byte(", ")))
}

func excerpt(text []byte) string {
	const most = 50
	if len(text) > most {
		return string(bytes.ToValidUTF8(text[:most], nil)) + "…"
	}
	return string(text)
}

// head returns the first records of a source.
func head(s source) (records []*record, err error) {
	const mostRecords, mostBytes = 100, 1 << 20
	size := 0
	err = s.read(func(r *record) error {
		records = append(records, r.clone())
		if size += len(r.buf); len(records) == mostRecords || size > mostBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return records, err
}
