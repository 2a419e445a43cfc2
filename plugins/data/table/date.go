package table

import (
	"bytes"
	"strconv"
	"strings"
	"time"
)

// A date is what a cell spells, if it is one.
type date struct {
	class class
	// In the class dayOrMonthFirst, these are the reading with the day first.
	year, month, day int
	// clock is the time of day in ISO 8601, with a space before it, or empty.
	clock string
}

// isISO is the quick way for a date that needs no change.
func isISO(text []byte) bool {
	return len(text) >= 10 && text[4] == '-' && text[7] == '-' && text[0]-'0' <= 9 && text[3]-'0' <= 9 &&
		text[5]-'0' <= 1 && text[6]-'0' <= 9 && text[8]-'0' <= 3 && text[9]-'0' <= 9 &&
		(len(text) == 10 || len(text) >= 16 && text[13] == ':' && text[len(text)-1]|0x20 != 'm')
}

// parsePlain is the quick way for 25.03.2024 and 3/25/2024.
func (d *date) parsePlain(text []byte) bool {
	if len(text) < len("1/2/2024") || len(text) > len("01/02/2024") {
		return false
	}
	var parts [3]int
	mark, part := text[len(text)-5], 0
	for _, c := range text {
		if c-'0' <= 9 {
			parts[part] = parts[part]*10 + int(c-'0')
		} else if part++; c != mark || part > 2 {
			return false
		}
	}
	d.class, d.year, d.clock = otherDate, parts[2], ""
	d.orderDayAndMonth(parts[0], parts[1], rune(mark))
	return (mark == '/' || mark == '.' || mark == '-') && d.exists()
}

func (d *date) exists() bool {
	return d.year >= 1000 && d.year < 3000 && d.month >= 1 && d.month <= 12 && d.day >= 1 &&
		(d.day <= 28 || time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC).Day() == d.day)
}

// parse reports whether text is a date.
func (d *date) parse(text []byte) bool {
	if d.class = isoDate; isISO(text) {
		return true
	}
	if len(text) < len("1/2/24") || len(text) > 48 || !mayBeDate(text) {
		return false
	}
	parts, mark, rest := splitDate(string(text))
	var ok bool
	if d.clock, ok = parseClock(rest); !ok || len(parts) != 3 {
		return false
	}
	a, b, c := parts[0], parts[1], parts[2]
	var year string
	switch d.class = otherDate; {
	case len(a) == 4 && whole(a) > 0:
		year, d.month, d.day = a, max(whole(b), monthNamed(b)), whole(c)
	case monthNamed(a) > 0:
		year, d.month, d.day = c, monthNamed(a), whole(b)
	case monthNamed(b) > 0:
		year, d.month, d.day = c, monthNamed(b), whole(a)
	case mark == ' ' || mark != '/' && len(c) == 2 && len(a)+len(b) < 4: // 1.2.24 is more likely a version
		return false
	default:
		year = c
		d.orderDayAndMonth(whole(a), whole(b), mark)
	}
	return d.setYear(year) && d.exists()
}

func mayBeDate(text []byte) bool {
	digits := 0
	for _, c := range text {
		if c-'0' <= 9 {
			digits++
		}
	}
	return digits >= 3 && (text[0]-'0' <= 9 || bytes.IndexByte([]byte("jfmasond"), text[0]|0x20) >= 0)
}

func (d *date) orderDayAndMonth(a, b int, mark rune) {
	switch d.day, d.month = a, b; {
	case b > 12:
		d.class, d.day, d.month = monthFirst, b, a
	case a > 12:
		d.class = dayFirst
	case a != b && mark != '.': // nobody puts the month first among dots
		d.class = dayOrMonthFirst
	}
}

func (d *date) setYear(year string) bool {
	if d.year = whole(year); len(year) == 2 && d.year >= 0 {
		if d.year += 1900; d.year < 1969 { // as in POSIX
			d.year += 100
		}
		return true
	}
	return len(year) == 4
}

// splitDate returns the first three numbers or words, the mark after the first, and the rest.
func splitDate(s string) (parts []string, mark rune, rest string) {
	const marks = " ,./-年月日"
	for len(parts) < 3 && s != "" {
		end := strings.IndexAny(s, marks)
		if end < 0 {
			end = len(s)
		}
		if i := strings.IndexByte(s[:end], 'T'); i > 0 && len(parts) == 2 {
			end = i
		}
		if parts, s = append(parts, s[:end]), s[end:]; len(parts) == 1 && s != "" {
			mark = rune(s[0])
		}
		if len(parts) < 3 {
			s = strings.TrimLeft(s, marks)
		}
	}
	return parts, mark, strings.TrimLeft(s, " ,T日")
}

// whole reads 5 or 5th, and returns -1 for anything else.
func whole(s string) (n int) {
	if end := len(s) - 2; end > 0 && end <= 2 && strings.Contains("st nd rd th", s[end:]) {
		s = s[:end]
	}
	if s == "" || len(s) > 4 {
		return -1
	}
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return -1
		}
		n = n*10 + int(s[i]-'0')
	}
	return n
}

// monthNamed reads an English name or its start, and returns 0 for anything else.
func monthNamed(s string) int {
	for m := time.January; len(s) >= 3 && s[0] > '9' && m <= time.December; m++ {
		if name := m.String(); len(s) <= len(name) && strings.EqualFold(s, name[:len(s)]) {
			return int(m)
		}
	}
	return 0
}

func parseClock(s string) (clock string, ok bool) {
	if s == "" {
		return "", true
	}
	if !strings.Contains(s, ":") {
		return "", false
	}
	s = strings.ToUpper(strings.Join(strings.Fields(s), ""))
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "15:04:05Z07:00", "15:04:05Z0700"} {
		t, err := time.Parse(layout, s)
		switch {
		case err != nil:
		case strings.Contains(layout, "Z"):
			return t.Format(" 15:04:05.999999999Z07:00"), true
		case strings.Contains(layout, "05"):
			return t.Format(" 15:04:05.999999999"), true
		default:
			return t.Format(" 15:04"), true
		}
	}
	return "", false
}

// appendISO spells the date as SQLite's functions need it.
func (d *date) appendISO(out []byte, order class) []byte {
	month, day := d.month, d.day
	if d.class == dayOrMonthFirst && order == monthFirst {
		month, day = day, month
	}
	out = strconv.AppendInt(out, int64(d.year), 10)
	return append(append(out, '-', byte('0'+month/10), byte('0'+month%10), '-', byte('0'+day/10), byte('0'+day%10)), d.clock...)
}
