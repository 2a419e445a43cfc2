package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Type is how a column's cells are read.
type Type uint8

// A Date is text in ISO 8601.
const (
	Text Type = iota
	Integer
	Real
	Date
)

func (t Type) String() string { return [...]string{"TEXT", "INTEGER", "REAL", "DATE"}[t] }

// A Column is one of a Table's.
type Column struct {
	Name string
	Type Type
	// Doubts belong in every result that uses the column. Facts explain it.
	Doubts, Facts []string
	// Refusal says why its numbers cannot be read without an option.
	Refusal error
	// Accented is the first value that was seen to have a Latin letter with an accent.
	Accented string

	field    int
	seen     [classes]sighting
	fraction bool
	wordy    bool
	units    []string
	// total and subtotal are sums, with a decimal point and with a decimal comma.
	total, subtotal [2]float64
	// last is the latest number, and lastLine its line.
	last     [2]float64
	lastLine int
	largest  float64
	// tails has those of all its numbers, and padded is the first with a zero that a version would need.
	tails  tail
	padded sighting
	// style is withPoint or withComma, and order is dayFirst or monthFirst.
	style, order class
}

// AllNumbers reports whether every value is a number or NULL.
func (c *Column) AllNumbers() bool {
	return (c.Type == Integer || c.Type == Real) && c.numbers() == c.values()
}

// Example returns the column's first value as the file has it.
func (c *Column) Example() string { return c.seen[words].plus(c.among(code, classes-1)).text }

func (c *Column) count(g *reading, r *record, i int) {
	const mostUnits, enough = 4, 10_000
	// So many words, and little else, make it text whatever follows.
	if n := c.seen[words].count; n >= enough && c.wordy {
		c.seen[words].count++
		return
	} else if n == enough-1 {
		c.wordy = c.values() < enough+enough/10
	}
	class := g.classify(r.text(i), r.origin(i))
	seen := &c.seen[class]
	if seen.count++; seen.count == 1 {
		seen.line, seen.text = r.line, excerpt(r.text(i))
	}
	if class == words && c.Accented == "" && slices.ContainsFunc(r.text(i), startsAccent) {
		c.Accented = excerpt(r.text(i))
	}
	if n := &g.number; class.isNumber() {
		c.fraction = c.fraction || n.fraction && class < pointOrThousands
		if n.unit != "" && len(c.units) < mostUnits && !slices.Contains(c.units, n.unit) {
			c.units = append(c.units, n.unit)
		}
		values := n.readings()
		c.last, c.lastLine = values, r.line
		c.largest = max(c.largest, min(math.Abs(values[0]), math.Abs(values[1])))
		if n.tail&^c.tails == paddedTail {
			c.padded = sighting{1, r.line, excerpt(r.text(i))}
		}
		c.tails |= n.tail
		c.total[0], c.total[1] = c.total[0]+values[0], c.total[1]+values[1]
		c.subtotal[0], c.subtotal[1] = c.subtotal[0]+values[0], c.subtotal[1]+values[1]
	}
}

// startsAccent reports whether b is the first byte, in UTF-8, of a letter from À to ſ.
func startsAccent(b byte) bool { return b >= 0xc3 && b <= 0xc5 }

// among sums the sightings of a range of classes.
func (c *Column) among(from, to class) (sum sighting) {
	for _, seen := range c.seen[from : to+1] {
		sum = sum.plus(seen)
	}
	return sum
}

func (s sighting) plus(other sighting) sighting {
	if s.count == 0 || other.count > 0 && other.line < s.line {
		s, other = other, s
	}
	s.count += other.count
	return s
}

func (c *Column) has(class class) bool { return c.seen[class].count > 0 }
func (c *Column) numbers() int         { return c.among(integer, commaOrThousands).count }
func (c *Column) values() int          { return c.among(words, classes-1).count - c.seen[missing].count }

func (c *Column) doubt(format string, args ...any) {
	c.Doubts = append(c.Doubts, fmt.Sprintf(format, args...))
}

// chooseType goes by the most values. Typed says that the file has types of its own, as JSON does.
func (c *Column) chooseType(typed bool) {
	numbers, dates, all := c.among(integer, commaOrThousands), c.among(isoDate, dayOrMonthFirst), c.values()
	switch {
	case all == 0:
	case c.has(code) && !c.fraction:
		c.Facts = append(c.Facts, fmt.Sprintf("is text, to keep the digits of %v", c.seen[code]))
	case (c.has(withPoint) || c.has(pointOrThousands)) && c.units == nil && !c.has(certain) && namesVersions(c.Name):
		c.doubt("is text, since its name says that it holds versions, so 1.10 is not 1.1 and sorts before 1.9")
	case 2*numbers.count >= all && typed && !c.has(certain):
		c.doubt("holds numbers as strings, which sort and compare as text unless you CAST them: %v", numbers)
	case 2*numbers.count >= all:
		if c.Type = Integer; c.tails == bothTails {
			c.doubt("is read as numbers, which drops the last zero of %v; if they are versions or codes, pass raw=true", c.padded)
		}
		if strays := c.seen[words].plus(c.among(code, measure)).plus(dates); strays.count > 0 {
			c.doubt("has text among its numbers: %v; text adds up as its leading digits or 0 and sorts last, unless you leave it out with typeof()", strays)
		}
	case 2*dates.count >= all:
		c.Type = Date
		if strays := c.seen[words].plus(c.among(code, commaOrThousands)); strays.count > 0 {
			c.doubt("has values that are not dates, and are left as written: %v", strays)
		}
	case 2*(numbers.count+c.seen[measure].count) > all:
		c.doubt("is text, which adds up as its leading digits, and sorts and compares as text, because of %v", c.seen[measure].plus(c.seen[words]))
	case strings.HasPrefix(c.seen[words].text, "=") && !typed:
		c.doubt("may hold formulas that were saved without their results: %v", c.seen[words])
	case mayBeForeignDate(c.seen[words].text):
		c.doubt("is text, which does not sort or compare as dates, since only English months are known: %v", c.seen[words])
	}
	if c.Type != Text && c.has(missing) {
		c.doubt("is read as NULL on %v", c.seen[missing])
	}
}

// evidence returns the one of two classes that the columns have, or words if they have both or neither.
func evidence(a, b class, columns ...*Column) class {
	has := func(class class) bool {
		return slices.ContainsFunc(columns, func(c *Column) bool { return c.Type != Text && c.has(class) })
	}
	switch {
	case has(a) == has(b):
		return words
	case has(a):
		return a
	}
	return b
}

// chooseStyle decides what 1.234 and 1,234 mean: by the option, the column, the
// file's other columns and the delimiter, in that order.
func (t *Table) chooseStyle(c *Column, ofFile class) {
	unclear, mixed := c.among(pointOrThousands, commaOrThousands), c.has(withPoint) && c.has(withComma)
	if mixed {
		c.doubt("mixes decimal points, as on %v, with decimal commas, as on %v", c.seen[withPoint], c.seen[withComma])
	}
	switch c.style = evidence(withPoint, withComma, c); {
	case t.options.Decimal != "":
		c.style = styleOf(t.options.Decimal[0])
	case c.style != words || unclear.count == 0:
	case !mixed && ofFile != words && (t.delimiter == ';' || ofFile == withPoint || !c.has(pointOrThousands)):
		c.style = ofFile
		c.doubtStyle(t.delimiter != ';' && ofFile == withComma)
	case !mixed && ofFile == words && (t.delimiter == ',' || t.delimiter != ';' && !c.has(commaOrThousands)):
		c.style = withPoint
		c.doubtStyle(c.has(commaOrThousands) || c.has(integer))
	default:
		c.Refusal = fmt.Errorf(`in column %s, %v could have decimals or thousands: pass decimal="." or decimal=","`, c.Name, unclear)
	}
	if c.fraction || c.style == withPoint && c.has(pointOrThousands) || c.style == withComma && c.has(commaOrThousands) {
		c.Type = Real
	}
	if c.style == withComma {
		c.Facts = append(c.Facts, "is read with decimal commas")
	}
	c.noteUnits()
	c.noteCountedDates()
}

func (c *Column) doubtStyle(doubtful bool) {
	if doubtful {
		mark, other := ".", ","
		if c.style == withComma {
			mark, other = other, mark
		}
		c.doubt("%q is taken for the decimal mark and %q for thousands on %v; if that is wrong, pass decimal=%[2]q", mark, other, c.among(pointOrThousands, commaOrThousands))
	}
}

func (c *Column) noteUnits() {
	switch {
	case len(c.units) > 1:
		c.doubt("mixes %s, and its numbers are not converted", strings.Join(c.units, " and "))
	case slices.Contains(c.units, "%"):
		c.doubt("has percentages, which are read as fractions: 5%% is 0.05")
	case len(c.units) == 1:
		c.Facts = append(c.Facts, "is in "+c.units[0])
	}
}

// noteCountedDates warns of dates that date() would take for Julian days.
func (c *Column) noteCountedDates() {
	if !strings.Contains(strings.ToLower(c.Name), "date") {
		return
	}
	switch mean := c.total[0] / float64(c.numbers()); {
	case mean > 25_000 && mean < 60_000:
		c.doubt("may count days as spreadsheets do; date(x + 2415018.5) reads those")
	case mean > 1e8 && mean < 4e9:
		c.doubt("may count seconds since 1970; date(x, 'unixepoch') reads those")
	case mean > 1e11 && mean < 4e12:
		c.doubt("may count milliseconds since 1970; date(x / 1000, 'unixepoch') reads those")
	}
}

// chooseOrder decides what 01/02/2024 means, or leaves the column as text.
func (t *Table) chooseOrder(c *Column, ofFile class) {
	mixed := c.has(dayFirst) && c.has(monthFirst)
	if mixed {
		c.doubt("mixes dates with the day first, as on %v, and with the month first, as on %v", c.seen[dayFirst], c.seen[monthFirst])
	}
	switch c.order = evidence(dayFirst, monthFirst, c); {
	case t.options.DateOrder == "dmy":
		c.order = dayFirst
	case t.options.DateOrder == "mdy":
		c.order = monthFirst
	case c.order != words || !c.has(dayOrMonthFirst):
	case !mixed && ofFile != words:
		c.order = ofFile
	default:
		c.Type = Text
		c.doubt(`is left as text, which does not sort or compare as dates, since %v could have the day or the month first: pass date_order="dmy" or "mdy"`, c.seen[dayOrMonthFirst])
		return
	}
	if respelled := c.among(otherDate, dayOrMonthFirst); respelled.count > 0 {
		c.Facts = append(c.Facts, fmt.Sprintf("is given as YYYY-MM-DD, where the file has %q", respelled.text))
	}
}
