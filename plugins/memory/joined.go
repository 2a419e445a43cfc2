package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// A file is meant to have one record on each line. Joining two files can put two
// on one, and a formatter or a saved read_graph spreads one over many.

// recordStart opens a record as every writer of this format spells it.
const recordStart = `{"type":`

// maxTorn bounds the unreadable pieces of one line, since each may be read to the line's end.
const maxTorn = 16

// A rescuer reads the records in lines that are not one record each.
type rescuer struct {
	lines []string
	// hopeless is the line at which a value that spanned lines broke off. Not
	// trying again before it keeps the work in step with the file's size.
	hopeless int
}

// rescue splits line i, with as many following lines as its last value needs,
// into records and unreadable pieces. It returns the last line that it used.
func (r *rescuer) rescue(i int) (pieces []string, last int) {
	for rest, torn := r.lines[i], 0; ; {
		if rest = strings.TrimLeft(rest, " \t\r,\ufeff"); rest == "" {
			return pieces, i
		}
		source := &lineReader{rest: rest}
		if i >= r.hopeless {
			source.more = r.lines[i+1:]
		}
		var value json.RawMessage
		decoder := json.NewDecoder(source)
		err := decoder.Decode(&value)
		if err == nil && (value[0] == '{' || value[0] == '[') {
			pieces = append(pieces, recordsIn(value)...)
			if i += source.taken; source.taken > 0 {
				rest = r.lines[i][len(value)-bytes.LastIndexByte(value, '\n')-1:]
			} else {
				rest = rest[len(value):]
			}
			continue
		}
		r.hopeless = max(r.hopeless, i+source.taken)
		// A write that was cut short may have a whole record after it.
		next := 1 + strings.Index(rest[1:], recordStart)
		if torn++; next == 0 || torn > maxTorn {
			return append(pieces, rest), i
		}
		pieces, rest = append(pieces, rest[:next]), rest[next:]
	}
}

// A lineReader reads rest, then more lines, never two in one read.
type lineReader struct {
	rest  string
	more  []string
	taken int
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.rest == "" {
		if r.taken == len(r.more) {
			return 0, errors.New("the value does not end")
		}
		r.rest = "\n" + r.more[r.taken]
		r.taken++
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// recordsIn returns, each on one line, the records of a value: itself, the
// items of a list, or those of a whole graph as read_graph gives it.
func recordsIn(value json.RawMessage) (records []string) {
	add := func(kind string, items ...json.RawMessage) {
		for _, item := range items {
			var compact bytes.Buffer
			_ = json.Compact(&compact, item) // it has been decoded once
			var typed struct{ Type *string }
			record := compact.String()
			if kind != "" && json.Unmarshal(item, &typed) == nil && typed.Type == nil && strings.HasPrefix(record, `{"`) {
				record = recordStart + `"` + kind + `",` + record[1:]
			}
			records = append(records, record)
		}
	}
	var list []json.RawMessage
	var whole struct{ Entities, Relations []json.RawMessage }
	strict := json.NewDecoder(bytes.NewReader(value))
	strict.DisallowUnknownFields()
	switch {
	case json.Unmarshal(value, &list) == nil:
		add("", list...)
	case strict.Decode(&whole) == nil && (whole.Entities != nil || whole.Relations != nil):
		add("entity", whole.Entities...)
		add("relation", whole.Relations...)
	default:
		add("", value)
	}
	return records
}
