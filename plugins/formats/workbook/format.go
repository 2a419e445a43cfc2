package workbook

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxFormat is the length of the longest format code that Excel takes.
const maxFormat = 255

// A format is one of Excel's number formats, such as #,##0.00;(#,##0.00).
type format struct {
	sections []section
	from1904 bool
}

// A section is the part of a format for positive, negative or zero values, or
// for those that meet its condition.
type section struct {
	items            []item
	comparison       string
	bound            float64
	hasDate, hasTime bool
	elapsed, colored bool
}

// An item is literal text if its code is 0. Otherwise it is a digit's place (0,
// # or ?), one of . , % / E G @, a part of a date (y m d h n s, n being minutes),
// H, N or S for elapsed time, or A for AM/PM.
type item struct {
	code byte
	text string
}

// builtInFormat returns the code of a format that files name by number. The dates
// among them follow the reader's locale, so they get a form that nobody misreads.
func builtInFormat(id int) string {
	switch {
	case id == 14, id >= 27 && id <= 31, id >= 34 && id <= 36, id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	case id >= 5 && id <= 8, id >= 41 && id <= 44:
		id = 37 + 2*((id-1)%4/2)
	}
	codes := [...]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
		15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
		22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)",
		40: "#,##0.00;(#,##0.00)", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
	}
	if id < 0 || id >= len(codes) {
		return ""
	}
	return codes[id]
}

func parseFormat(code string, from1904 bool) *format {
	f := &format{from1904: from1904}
	if code == "" || utf8.RuneCountInString(code) > maxFormat {
		return f
	}
	var s section
	for code != "" {
		if code[0] == ';' {
			f.sections, s, code = append(f.sections, s), section{}, code[1:]
		} else {
			code = s.take(code)
		}
	}
	f.sections = append(f.sections, s)
	for i := range f.sections {
		f.sections[i].findMinutes()
	}
	return f
}

// take reads one item from the start of code, and returns the rest.
func (s *section) take(code string) string {
	add := func(kind byte, length int) string {
		s.items = append(s.items, item{kind, code[:length]})
		return code[length:]
	}
	starts := func(word string) bool { return len(code) >= len(word) && strings.EqualFold(code[:len(word)], word) }
	_, first := utf8.DecodeRuneInString(code)
	_, second := utf8.DecodeRuneInString(code[first:])
	switch c := code[0]; {
	case c == '"':
		text, rest, _ := strings.Cut(code[1:], `"`)
		s.items = append(s.items, item{0, text})
		return rest
	case c == '[':
		inside, rest, _ := strings.Cut(code[1:], "]")
		s.bracket(inside)
		return rest
	case c == '\\':
		code = code[1:]
		return add(0, second)
	case c == '_', c == '*': // padding
		return code[1+second:]
	case starts("General"):
		return add('G', len("General"))
	case starts("AM/PM"):
		return add('A', len("AM/PM"))
	case starts("A/P"):
		return add('A', len("A/P"))
	case starts("E+"), starts("E-"):
		return add('E', 2)
	case strings.IndexByte("0#?.,%/@", c) >= 0:
		return add(c, 1)
	case strings.IndexByte("ymdhsYMDHS", c) >= 0:
		return add(c|0x20, len(code)-len(strings.TrimLeft(code, string([]byte{c | 0x20, c &^ 0x20}))))
	}
	return add(0, first)
}

// bracket reads a currency, a condition, elapsed time or a colour.
func (s *section) bracket(inside string) {
	lower := strings.ToLower(inside)
	switch number := strings.TrimLeft(inside, "<>="); {
	case inside == "":
	case inside[0] == '$':
		symbol, _, _ := strings.Cut(inside[1:], "-")
		s.items = append(s.items, item{0, symbol})
	case number != inside:
		s.comparison = inside[:len(inside)-len(number)]
		s.bound, _ = strconv.ParseFloat(number, 64)
	case strings.Trim(lower, "hms") == "":
		s.items = append(s.items, item{"HNS"[strings.IndexByte("hms", lower[0])], inside})
		s.elapsed = true
	default:
		s.colored = true
	}
}

// findMinutes tells minutes from months: they follow hours or come before seconds.
func (s *section) findMinutes() {
	var parts []*item
	for i := range s.items {
		if strings.IndexByte("ymdhsHNS", s.items[i].code) >= 0 {
			parts = append(parts, &s.items[i])
		}
	}
	for i, p := range parts {
		if p.code == 'm' && len(p.text) <= 2 && (i > 0 && parts[i-1].code|0x20 == 'h' || i+1 < len(parts) && parts[i+1].code|0x20 == 's') {
			p.code = 'n'
		}
		if p.code == 'y' || p.code == 'm' || p.code == 'd' {
			s.hasDate = true
		} else {
			s.hasTime = true
		}
	}
}

func (s *section) admits(value float64) bool {
	return value < s.bound && strings.Contains(s.comparison, "<") ||
		value > s.bound && strings.Contains(s.comparison, ">") ||
		value == s.bound && strings.Contains(s.comparison, "=")
}

// pick returns the section for a value, and whether it shows the sign itself.
func (f *format) pick(value float64) (_ *section, signed bool) {
	all := f.sections
	if all[0].comparison != "" {
		for i := range all {
			if all[i].comparison == "" || all[i].admits(value) {
				return &all[i], all[i].comparison == "<" && all[i].bound == 0
			}
		}
	}
	switch {
	case value < 0 && len(all) > 1 && !all[1].has('@'):
		// Text has no colour to show a sign with.
		return &all[1], !all[1].colored || !slices.Equal(all[0].items, all[1].items)
	case value == 0 && len(all) > 2 && !all[2].has('@'):
		return &all[2], false
	}
	return &all[0], false
}

func (s *section) has(code byte) bool { return indexOf(s.items, code) < len(s.items) }

// indexOf returns where code is first, or len(items).
func indexOf(items []item, code byte) int {
	for i, it := range items {
		if it.code == code {
			return i
		}
	}
	return len(items)
}

// general shows a number with the 15 digits that a spreadsheet keeps.
func general(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatInt(int64(value), 10)
	}
	text := strconv.FormatFloat(value, 'G', 15, 64)
	if size := math.Abs(value); size < 1e-4 && size >= 1e-9 {
		value, _ = strconv.ParseFloat(text, 64)
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return text
}
