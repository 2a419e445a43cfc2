package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/segmentio/encoding/json"
)

const (
	idLength = 12
	// listedFiles is how many of an entry's files its line in the index has.
	listedFiles = 8
)

// A row is a line of a segment's index: "ID TIME START END KIND JSON". All but
// the JSON can be read without decoding it, which most rows never need. The
// index is not flushed, since the log has all that is in it.
type row struct {
	id         string
	time       int64
	start, end int64 // in the log
	undo       bool
	text       []byte // nil for a call that changed nothing in the end
	base       string
}

func parseRow(line []byte) (r row, ok bool) {
	var fields [5][]byte
	for i := range fields {
		if fields[i], line, ok = bytes.Cut(line, []byte(" ")); !ok {
			return r, false
		}
	}
	for i, number := range []*int64{&r.time, &r.start, &r.end} {
		var err error
		if *number, err = strconv.ParseInt(string(fields[i+1]), 10, 64); err != nil || *number < 0 {
			return r, false
		}
	}
	if r.id, r.undo = string(fields[0]), string(fields[4]) == "undo"; len(line) > len("{}\n") {
		r.text = line
	}
	return r, len(r.id) == idLength && bytes.HasSuffix(line, []byte("}\n"))
}

// readIndex appends a segment's rows, and returns how much of the log they cover.
func readIndex(rows []row, base string) (_ []row, end int64) {
	data, _ := os.ReadFile(base + indexEnding) // with none, the log is read instead
	end = firstFrame
	for line := range bytes.Lines(data) {
		if r, ok := parseRow(line); ok && r.start >= end {
			if r.base, end = base, r.end; r.text != nil {
				rows = append(rows, r)
			}
		}
	}
	return rows, end
}

// indexedEnd is the end that readIndex returns, from the last line alone if it can.
func indexedEnd(base string) int64 {
	const tailSize = 16 << 10
	if file, err := os.Open(base + indexEnding); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Size() > tailSize {
			tail := make([]byte, tailSize)
			_, _ = file.ReadAt(tail, info.Size()-tailSize) // zeros are no row
			if at := bytes.LastIndexByte(tail[:tailSize-1], '\n'); at >= 0 {
				if r, ok := parseRow(tail[at+1:]); ok {
					return r.end
				}
			}
		}
	}
	_, end := readIndex(nil, base)
	return end
}

func (e *Entry) listed() bool { return len(e.Files) > 0 || len(e.Undoes) > 0 }

// complete fills in what an ending says of e.
func (e *Entry) complete(end *ending, most int) {
	e.Interrupted, e.Partial, e.Files = end.Interrupted, end.Partial, []File{}
	for _, out := range end.Outcomes[:min(most, len(end.Outcomes))] {
		e.Files = append(e.Files, out.File)
	}
	e.Omitted = len(end.Outcomes) - len(e.Files)
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Time = e.Time.UTC()
}

// finish ends the entry that began at start.
func (s *segment) finish(e *Entry, start int64, end *ending) error {
	err := s.addJSON(classEnd, frameEnd, end)
	if err == nil {
		err = s.write(nil)
	}
	if e.complete(end, listedFiles); err == nil {
		err = s.index(e, start, s.end, "")
	}
	s.broken = err
	return err
}

// index adds a row, after lead.
func (s *segment) index(e *Entry, start, end int64, lead string) (err error) {
	kind, text := "call", []byte("{}")
	if len(e.Undoes) > 0 {
		kind = "undo"
	}
	if e.listed() {
		if text, err = json.Marshal(e); err != nil {
			return err
		}
	}
	if s.rows == nil {
		if s.rows, err = os.OpenFile(s.base+indexEnding, os.O_WRONLY|os.O_APPEND|os.O_CREATE, fileMode); err != nil {
			return err
		}
	}
	n, err := fmt.Fprintf(s.rows, "%s%s %d %d %d %s %s\n", lead, e.ID, e.Time.UnixNano(), start, end, kind, text)
	s.uncounted += int64(n)
	return err
}

// A record is an entry as the log has it.
type record struct {
	Entry
	base     string
	steps    []*step
	mark     mark
	ending   *ending
	snapshot *extent
	// ahead is what was kept ahead, and has no step yet.
	ahead snapshot
	// next is where its frames end.
	next int64
}

// readRecord reads the entry that begins at start.
func readRecord(log *os.File, base string, start int64) (*record, error) {
	info, err := log.Stat()
	if err != nil {
		return nil, err
	}
	rec := &record{base: base, next: start}
	readFrames(log, filepath.Base(base), start, info.Size(), func(kind byte, at int64, payload []byte) bool {
		switch kind {
		case frameBegin:
			if at != start {
				return false
			}
			err = json.Unmarshal(payload, &rec.Entry)
		case frameStep:
			s := new(step)
			if err = json.Unmarshal(payload, s); err == nil && !s.valid() {
				err = errors.New("a step is malformed")
			}
			if delete(rec.ahead.Names, s.Path); s.Verb != verbRemove {
				rec.ahead.Names = nil
			}
			rec.steps = append(rec.steps, s)
		case frameAhead:
			err = json.Unmarshal(payload, &rec.ahead)
		case frameSnapshot:
			err = json.Unmarshal(payload, &rec.snapshot)
		case frameVoid:
			rec.steps = rec.steps[:max(len(rec.steps)-1, 0)]
		case frameMark:
			err = json.Unmarshal(payload, &rec.mark)
			return false
		case frameEnd:
			err = json.Unmarshal(payload, &rec.ending)
		}
		rec.next = at + frameHeader + int64(len(payload))
		return err == nil && kind != frameEnd
	})
	if err == nil && len(rec.ID) != idLength {
		err = errors.New("it is missing")
	}
	if err != nil {
		return nil, fmt.Errorf("the entry in %s is damaged: %w", log.Name(), err)
	}
	return rec, nil
}

func (s *step) valid() bool {
	return filepath.IsAbs(string(s.Path)) && (s.Verb != verbMove || filepath.IsAbs(string(s.From))) &&
		(s.Before != nil || s.Verb == verbMake || s.Verb == verbReplace || s.Verb == verbMove)
}

// finishFrom indexes the entries from an offset on, and ends the last if its
// process was killed.
func (s *segment) finishFrom(at int64) error {
	for at < s.end {
		rec, err := readRecord(s.file, s.base, at)
		if err != nil {
			return err
		}
		if rec.ending == nil {
			if err := s.endKilled(rec); err != nil {
				return err
			}
			rec.next = s.end
		}
		if len(rec.steps) > 0 && rec.steps[0].Time > 0 {
			rec.Time = time.Unix(0, rec.steps[0].Time)
		}
		rec.complete(rec.ending, listedFiles)
		if err := s.index(&rec.Entry, at, rec.next, "\n"); err != nil { // the line before may be torn
			return err
		}
		at = rec.next
	}
	return nil
}

// repair finishes what lies past the indexed part of a segment, unless a call is
// still at work there. It reports whether the index may have grown.
func (j *Journal) repair(base string, indexed int64) bool {
	s, err := j.openSegment(base, 0)
	if err != nil {
		return false
	}
	defer s.close()
	if !hasFrame(s.file, indexed) {
		return false
	}
	if held, _ := s.lock.TryLock(); held {
		_ = s.catchUp() // what cannot be repaired is left out
	}
	return true
}
