package workbook

import (
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	// lastDay is the serial number of the day after 31 December 9999.
	lastDay = 2958466
)

// moment turns a count of days into a time, to the nearest unit.
func (f *format) moment(serial float64, unit time.Duration) time.Time {
	const daysTo1970, daysFrom1900To1904 = 25569, 1462
	switch {
	case f.from1904:
		serial += daysFrom1900To1904
	case serial >= 1 && serial < 60: // Excel counts a 29 February 1900
		serial++
	}
	return time.UnixMilli(int64(math.Round((serial - daysTo1970) * secondsPerDay * 1000))).UTC().Round(unit)
}

// iso returns a value in ISO 8601 if the format makes it a date or time, or else "".
func (f *format) iso(serial float64) string {
	if len(f.sections) == 0 {
		return ""
	}
	switch s, _ := f.pick(serial); {
	case !s.hasDate && !s.hasTime, serial >= lastDay, serial < -lastDay/5:
		return ""
	case s.elapsed, !s.hasDate && serial < 1:
		return clock(int64(math.Round(serial * secondsPerDay)))
	case !s.hasTime && serial == math.Trunc(serial):
		return f.moment(serial, time.Second).Format(time.DateOnly)
	}
	return f.moment(serial, time.Second).Format(time.DateTime)
}

func clock(seconds int64) string {
	if seconds < 0 {
		return "-" + clock(-seconds)
	}
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// plainDate puts a space for the T of a date with a time.
func plainDate(iso string) string {
	return strings.TrimSpace(strings.Replace(strings.TrimSuffix(iso, "Z"), "T", " ", 1))
}

func (f *format) date(serial float64, iso string) string {
	s, _ := f.pick(serial)
	if s.elapsed && serial < 0 {
		return iso
	}
	unit := time.Second
	if s.has('0') {
		unit = time.Millisecond
	}
	t, seconds := f.moment(serial, unit), int(serial*secondsPerDay+unit.Seconds()/2)
	milliseconds := fmt.Sprintf("%03d", t.Nanosecond()/1e6)
	var text strings.Builder
	for _, it := range s.items {
		width := len(it.text)
		number := func(n int) { fmt.Fprintf(&text, "%0*d", min(width, 2), n) }
		layout := func(byWidth ...string) { text.WriteString(t.Format(byWidth[min(width, len(byWidth))-1])) }
		switch it.code {
		case 'y':
			layout("06", "06", "2006")
		case 'm':
			layout("1", "01", "Jan", "January")
		case 'd':
			layout("2", "02", "Mon", "Monday")
		case 'h':
			if s.has('A') {
				layout("3", "03")
			} else {
				number(t.Hour())
			}
		case 'n':
			number(t.Minute())
		case 's':
			number(t.Second())
		case 'H':
			number(seconds / 3600)
		case 'N':
			number(seconds / 60)
		case 'S':
			number(seconds)
		case 'A':
			layout("PM")
		case '0':
			text.WriteByte(milliseconds[0])
			milliseconds = milliseconds[1:] + "0"
		default:
			text.WriteString(it.text)
		}
	}
	return strings.TrimSpace(text.String())
}
