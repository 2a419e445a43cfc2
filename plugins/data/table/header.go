package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A layout is what the first records of a file show of its table.
type layout struct {
	records []*record
	// width is how many cells a row usually fills.
	width int
	// typed lists the fields that hold numbers or dates.
	typed []int
}

func newLayout(records []*record) *layout {
	l := &layout{records: records}
	// The title and the header are in the first half, if anywhere.
	body := records[len(records)/2:]
	values, typed := map[int]int{}, map[int]int{}
	fields := 0
	for _, r := range body {
		for i := range min(len(r.cells), maxColumns) {
			if c := classOf(r, i); c != missing {
				values[i]++
				if c.isNumber() || c.isDate() || c == code {
					typed[i]++
				}
			}
		}
		fields = max(fields, len(r.cells))
	}
	for i := range min(fields, maxColumns) {
		if 2*typed[i] > values[i] {
			l.typed = append(l.typed, i)
		}
	}
	counts := map[int]int{}
	for _, r := range records {
		if n := r.count(); n > 1 {
			counts[n]++
		}
	}
	if l.width = commonest(counts); 4*counts[l.width] < len(records) && len(records[0].cells) == 1 && 4*len(counts) < len(records) {
		l.width = 1
	}
	return l
}

// labels reports whether r has words above most columns of numbers and dates.
func (l *layout) labels(r *record) bool {
	over, values := 0, 0
	for _, i := range l.typed {
		switch c := classOf(r, i); {
		case c == words || c == measure:
			over++
		case c != missing:
			values++
		}
	}
	return over > values && !isRule(r) && (r.count() > 1 || l.width <= 1 || len(l.typed) == 1 && r.origin(0) == absent)
}

// find returns the index of the header, or of the first row and false if there is no header.
func (l *layout) find() (index int, found bool) {
	first := 0
	for first < len(l.records)-1 && l.isTitle(l.records[first]) {
		first++
	}
	best, rows := -1, 0
	for i, r := range l.records {
		switch {
		case l.labels(r):
			if l.betterHeader(r, best, rows) {
				best, rows = i, 0
			}
		case r.count() >= max(l.width, 1) && i >= first:
			rows++
		}
		if rows > 0 && best >= 0 && l.records[best].count() >= l.width {
			break
		}
	}
	if best >= 0 {
		return best, true
	}
	return first, len(l.typed) == 0 || len(l.records) == first+1 || l.namesPeriods(first)
}

// betterHeader weighs a row of labels against the best so far, after which came some full rows of values.
func (l *layout) betterHeader(r *record, best, rows int) bool {
	const mostFacts = 10 // "Account,1234" and the like, above a table that is as narrow
	if rows > 0 && (!r.afterGap || rows > mostFacts) {
		return false
	}
	if best < 0 {
		return true
	}
	b := l.records[best]
	return r.count() > b.count() || r.count() == b.count() && (r.afterGap || isComment(b) || l.width <= 1)
}

func (l *layout) isTitle(r *record) bool {
	n := r.count()
	switch {
	case isRule(r) || isSepLine(r.text(0)) || isComment(r) && n != l.width:
		return true
	case n >= l.width:
		return false
	}
	return n == 1 || 2*n <= l.width || len(r.cells) < l.width && l.gapBelow(r)
}

// gapBelow reports whether a blank line parts r from the first full row.
func (l *layout) gapBelow(r *record) bool {
	for _, next := range l.records {
		if next.line > r.line && (next.afterGap || next.count() >= l.width) {
			return next.afterGap
		}
	}
	return false
}

// namesPeriods reports whether the numbers and dates of a row are names, as in "country,2023,2024".
func (l *layout) namesPeriods(index int) bool {
	r, below := l.records[index], l.records[index+1:]
	for _, i := range l.typed {
		c := classOf(r, i)
		if c == missing {
			continue
		}
		if c == words || c.isDate() != classOf(below[0], i).isDate() && classOf(below[0], i) != missing {
			return true
		}
		if isYear(r.text(i)) && !isYear(below[0].text(i)) && !isYear(below[len(below)-1].text(i)) {
			return true
		}
	}
	return false
}

func isYear(text []byte) bool {
	return len(text) == 4 && whole(string(text)) >= 1900 && whole(string(text)) <= 2100
}

// placeHeader sets the table's names, and the line after which its rows start.
func (t *Table) placeHeader(records []*record) error {
	if len(records) == 0 {
		return ErrEmpty
	}
	if given := t.options.HeaderRow; given != nil {
		return t.useHeaderRow(*given, records[0])
	}
	l := newLayout(records)
	index, found := l.find()
	t.typed = len(l.typed) > 0
	r := records[index]
	if t.start = r.line; found {
		t.header = r
		t.judgeSecondRow(l, records[index+1:])
	} else {
		t.start--
		t.doubt("line %d (%q) looks like values, so the columns are numbered; if it is the header, pass header_row=%[1]d", r.line, r.excerpt())
	}
	for i := index - 1; i >= 0; i-- {
		above := records[i]
		if isSepLine(above.text(0)) || isRule(above) {
			continue
		}
		note := fmt.Sprintf("line %d (%q) and any above it are left out as a title; header_row chooses another header", above.line, above.excerpt())
		// Among words alone, a title right above the header could be the header of one column.
		if (above.count() > 1 || len(l.typed) == 0 && !r.afterGap && len(above.cells) == 1) && !isComment(above) {
			t.doubts = append(t.doubts, note)
			return nil
		} else if i == index-1 {
			t.facts = append(t.facts, note)
		}
	}
	return nil
}

const maybeHeader = "line %d (%q) is kept as a row; if it has the columns' names, pass header_row=%[1]d"

const maybeValues = "line %d (%q) is taken for the columns' names, and is not a row; if it has values, pass header_row=0"

// judgeAmongWords doubts a header that no numbers or dates below it confirm, unless its own words do.
func (t *Table) judgeAmongWords(l *layout, below []*record) {
	h, next := t.header, below[0]
	_, first, _ := h.filled()
	switch {
	case len(below) > 1 && next.afterGap && !below[1].afterGap:
		t.doubt(maybeHeader, next.line, next.excerpt())
	case l.width <= 1 && (!isUsualName(h.text(first)) || isUsualName(next.text(first))):
		t.doubt("line %d (%q) is taken for the column's name; if it is a title, pass header_row=%d, and if it is a value, header_row=0", h.line, h.excerpt(), next.line)
	case isLikeValues(h, below) || !hasUsualNames(h):
		t.doubt(maybeValues, h.line, h.excerpt())
	}
}

// isLikeValues reports whether r holds an address, or something that comes again in its column.
func isLikeValues(r *record, below []*record) bool {
	for i := range r.cells {
		text := r.text(i)
		again := func(other *record) bool { return bytes.Equal(other.text(i), text) && other.excerpt() != r.excerpt() }
		if len(text) > 0 && (bytes.IndexByte(text, '@') > 0 || bytes.Contains(text, []byte("://")) || slices.ContainsFunc(below, again)) {
			return true
		}
	}
	return false
}

// hasUsualNames reports whether at least half of the cells of r are like the names of columns.
func hasUsualNames(r *record) bool {
	usual := 0
	for i := range r.cells {
		if endsLikeName(r.text(i)) {
			usual++
		}
	}
	return 2*usual >= r.count()
}

// mayBeRow reports whether a header above numbers or dates could be a row like
// the others: "Rent,2000" has no run of years, and "pen,TBD" has a value that comes again.
func (l *layout) mayBeRow(h *record, below []*record) bool {
	years := 0
	for _, i := range l.typed {
		if isYear(h.text(i)) {
			years++
		}
	}
	return !hasUsualNames(h) && isLikeValues(h, below) || !l.labels(h) && (years == 1 || len(below) == 0)
}

// judgeSecondRow looks for units, or more names, right below the header.
func (t *Table) judgeSecondRow(l *layout, below []*record) {
	if len(below) > 0 && len(l.typed) == 0 {
		t.judgeAmongWords(l, below)
		return
	}
	if len(l.typed) > 0 && l.mayBeRow(t.header, below) {
		t.doubt(maybeValues, t.header.line, t.header.excerpt())
	}
	if len(below) < 2 || t.options.Raw {
		return
	}
	const longestUnit = 4
	r, units := below[0], true
	for i := range r.cells {
		c, text := classOf(r, i), r.text(i)
		if c != missing && c != words {
			return
		}
		// A row such as "pen, TBD" has a value among the words too.
		units = units && (c == missing || bytes.ContainsAny(text[:1], "([") || slices.Contains(l.typed, i) && utf8.RuneCount(text) <= longestUnit)
	}
	switch {
	case isRule(r) || !slices.ContainsFunc(l.typed, func(i int) bool { return classOf(r, i) == words }):
	case units:
		t.start = r.line
		t.doubt("left out as units: line %d (%q); raw=true keeps every row", r.line, r.excerpt())
	default:
		t.doubt(maybeHeader, r.line, r.excerpt())
	}
}

func (t *Table) useHeaderRow(line int, first *record) error {
	if t.start = line; line == 0 {
		if isSepLine(first.text(0)) {
			t.start = first.line
		}
		return nil
	}
	err := t.source.read(func(r *record) error {
		if r.line < line {
			return nil
		}
		if r.line == line {
			t.header = r.clone()
		}
		return errEnough
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if t.header == nil {
		return fmt.Errorf("header_row is %d, and no row starts at that line", line)
	}
	return nil
}

// nameColumns gives each column a name that no other has, in any letter case.
func nameColumns(columns []*Column) {
	taken := map[string]int{}
	for _, c := range columns {
		c.Name = strings.Join(strings.FieldsFunc(c.Name, func(r rune) bool { return r < ' ' || isBlank(r) }), " ")
		taken[strings.ToLower(c.Name)] = 0
	}
	for _, c := range columns {
		name := c.Name
		if name == "" {
			name = fmt.Sprint("column", c.field+1)
		}
		key := strings.ToLower(name)
		if _, other := taken[key]; taken[key] == 0 && (c.Name != "" || !other) {
			c.Name, taken[key] = name, 1
			continue
		}
		for exists := true; exists; _, exists = taken[strings.ToLower(c.Name)] {
			taken[key] = max(taken[key], 1) + 1
			c.Name = fmt.Sprint(name, "_", taken[key])
		}
		taken[strings.ToLower(c.Name)] = 1
		for _, twin := range columns {
			if strings.EqualFold(twin.Name, name) {
				twin.doubt("shares its name with another column, which is called %s", c.Name)
				break
			}
		}
	}
}
