package table

import (
	"errors"
	"fmt"
)

// A survey reads rows to learn what the columns hold, and which rows to leave out.
type survey struct {
	*Table
	reading
	fields []*Column
	// held are the odd records since the last ordinary one.
	held []*record
	// sinceTotal counts the rows since the last row of totals.
	sinceTotal int
	// sawOdd says that the table cannot be judged by its start.
	sawOdd bool
	// lastLine is that of the last row, and suspectLast says that it may be totals.
	lastLine    int
	suspectLast bool

	totals, footers, decorations, keptTotals, headers, short, long, badQuotes sighting
}

// A sighting counts something, and keeps the first of it for a note.
type sighting struct {
	count, line int
	text        string
}

func (s *sighting) add(r *record) {
	if s.count++; s.count == 1 {
		s.line, s.text = r.line, r.excerpt()
	}
}

func (s sighting) String() string {
	if s.count > 1 {
		return fmt.Sprintf("line %d (%q) and %d more", s.line, s.text, s.count-1)
	}
	return fmt.Sprintf("line %d (%q)", s.line, s.text)
}

// survey reads about limit bytes of rows, or all if limit is 0.
func (t *Table) survey(limit int) (*survey, error) {
	s := &survey{Table: t}
	t.Rows, t.omitted = 0, nil
	size := 0
	err := t.source.read(func(r *record) error {
		if r.line <= t.start {
			return nil
		}
		if size += len(r.buf); limit > 0 && size > limit {
			return errEnough
		}
		return s.add(r)
	})
	if t.Whole = err == nil && !t.cut; t.Whole {
		s.judgeEnd()
	} else if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	s.release()
	if t.Estimate = t.Rows; !t.Whole {
		t.Estimate = max(t.Rows, int(float64(t.Rows)*float64(t.size)/float64(size+1)))
	}
	return s, nil
}

func (s *survey) add(r *record) error {
	const mostHeld, mostOmitted = 20, 1_000_000
	if len(r.cells) > maxColumns {
		if _, _, last := r.filled(); last >= maxColumns {
			return errWide
		}
	}
	if len(s.omitted) > mostOmitted {
		return errors.New("it has over a million rows of totals, comments and repeated headers: pass raw=true")
	}
	switch odd := s.oddity(r); odd {
	case ordinary:
		s.release()
		s.count(r)
	case decoration:
		s.omit(r, &s.decorations)
	case labelled:
		s.release()
		if s.sawOdd = true; s.addsUp(r, labelOf(r) == "whole") {
			s.omitTotals(r)
			break
		}
		fallthrough
	default:
		if len(s.held) == mostHeld {
			s.release()
		}
		s.held = append(s.held, r.clone())
	}
	return nil
}

func labelOf(r *record) string {
	_, first, _ := r.filled()
	return totalLabel(r.text(first))
}

func (s *survey) release() {
	for _, r := range s.held {
		s.keep(r)
	}
	s.held = s.held[:0]
}

func (s *survey) keep(r *record) {
	if r.count() > 1 && labelOf(r) == "whole" {
		s.keptTotals.add(r)
	}
	s.count(r)
}

func (s *survey) omit(r *record, as *sighting) {
	s.omitted, s.sawOdd = append(s.omitted, r.line), true
	as.add(r)
}

// count takes r as a row.
func (s *survey) count(r *record) {
	if s.Rows > 0 && s.mayBeHeader(r) {
		s.headers.add(r)
		s.sawOdd = true
	}
	s.Rows++
	s.lastLine = r.line
	s.sinceTotal++
	if s.isRagged(r) {
		s.sawOdd = true
		switch {
		case r.badQuote:
			s.badQuotes.add(r)
		case len(r.cells) < s.fieldCount:
			s.short.add(r)
		default:
			s.long.add(r)
		}
	}
	for i, cell := range r.cells {
		if cell.origin == absent {
			continue
		}
		for len(s.fields) <= i {
			s.fields = append(s.fields, &Column{field: len(s.fields)})
		}
		s.fields[i].count(&s.reading, r, i)
	}
}

// isRagged reports whether the values of a line may be under the wrong names.
func (t *Table) isRagged(r *record) bool {
	if t.fieldCount == 0 || len(r.cells) == t.fieldCount && !r.badQuote {
		return false
	}
	_, _, last := r.filled()
	return r.badQuote || len(r.cells) < t.fieldCount || last >= max(t.fieldCount, t.headerFields)
}

// notes returns what a reader should know of the rows.
func (s *survey) notes() (doubts []string) {
	for _, note := range []struct {
		sighting
		format string
	}{
		{s.totals, "left out as totals: %v; raw=true keeps every row"},
		{s.footers, "left out as a footer: %v; raw=true keeps every row"},
		{s.decorations, "left out as a comment, a rule or the header again: %v"},
		{s.keptTotals, "kept as a row, though it may be totals that do not add up: %v"},
		{s.headers, "another table may start at %v, and its rows are counted with this one's; rowid tells them apart, and header_row reads from there"},
		{s.short, "fewer fields than there are columns, so the last are NULL and the others may be misplaced: %v"},
		{s.long, "more fields than the header has, so values may be under the wrong names: %v"},
		{s.badQuotes, "a quote in the wrong place, which is kept as text and may have split a field: %v"},
	} {
		if note.count > 0 {
			doubts = append(doubts, fmt.Sprintf(note.format, note.sighting))
		}
	}
	if s.suspectLast && !s.regular {
		doubts = append(doubts, fmt.Sprintf("kept as a row, though it is the sum of the others and may be totals: line %d, whose rowid is %d", s.lastLine, s.Rows))
	}
	return doubts
}
