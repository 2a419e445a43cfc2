package table

import "bytes"

// A class is what a cell's text looks like.
type class uint8

const (
	words   class = iota
	missing       // N/A and the like
	code          // digits that a number would change: 007, or too many
	measure       // 12 kg

	integer          // spelled alike everywhere
	certain          // the file says that it is a number
	withPoint        // 1.5 or 1,234,567
	withComma        // 1,5 or 1.234.567
	pointOrThousands // 1.234
	commaOrThousands // 1,234

	isoDate
	otherDate // in which day and month cannot be confused
	dayFirst
	monthFirst
	dayOrMonthFirst

	classes
)

func (c class) isNumber() bool { return c >= integer && c <= commaOrThousands }
func (c class) isDate() bool   { return c >= isoDate }

// A reading is a cell's class, and its value if it is a number or a date.
type reading struct {
	number number
	date   date
}

func (g *reading) classify(text []byte, o origin) class {
	switch {
	case o == literal:
		return words
	case o == exact && g.number.parseExact(text):
		return certain
	case o == exact:
		return code
	case g.number.parsePlain(text):
		return g.number.class
	case isISO(text):
		return isoDate
	case g.date.parsePlain(text):
		return g.date.class
	case g.number.parse(text):
		return g.number.class
	case g.date.parse(text):
		return g.date.class
	}
	return classifyText(bytes.TrimSpace(text))
}

func classifyText(text []byte) class {
	switch string(text) {
	case "", "NA", "N/A", "n/a", "N/a", "na", "n.a.", "#N/A", "NULL", "null", "Null", "None", "none", "nil", "NaN", "nan", "NaT", `\N`, "-", "--", "–", "—", ".":
		return missing
	}
	if text[0]-'0' > 9 && text[0] != '+' && text[0] != '-' {
		return words
	}
	const longestUnit = 6
	switch unit := bytes.TrimLeft(text[1:], "0123456789"); {
	case len(unit) == 0:
		return code
	case len(bytes.TrimLeft(unit, "0123456789., ")) <= longestUnit && !bytes.ContainsAny(unit, ":-") && bytes.Count(unit, []byte(".")) < 2:
		return measure
	}
	return words
}

// classOf classifies one cell of a record.
func classOf(r *record, i int) class {
	if r.origin(i) == absent {
		return missing
	}
	return new(reading).classify(r.text(i), r.origin(i))
}
