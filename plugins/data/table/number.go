package table

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// A number is what a cell spells, if it is one.
type number struct {
	class class
	// whole is the value if it has no fraction, and real if it has. The classes
	// pointOrThousands and commaOrThousands have both readings.
	whole    int64
	real     float64
	fraction bool
	// unit is a currency or "%".
	unit string
	tail tail
}

// A tail is what follows a number's point. Amounts are seldom written both as 1.9 and as 1.10, and versions are.
type tail uint8

const (
	shortTail  tail = 1 << iota // 1.9
	paddedTail                  // 1.10
	bothTails  = shortTail | paddedTail
)

// exactDigits is how many digits a float64 holds exactly.
const exactDigits = 15

// parse reports whether text is a number.
func (n *number) parse(text []byte) bool {
	return n.parsePlain(text) || n.parseDecorated(text)
}

// parsePlain is the quick way for -12, 12.5, 12,5 and 1.234,5.
func (n *number) parsePlain(text []byte) bool {
	start := 0
	if len(text) > 0 && text[0] == '-' {
		start = 1
	}
	if len(text) == start || len(text) > exactDigits || text[start]-'0' > 9 {
		return false
	}
	var digits int64
	first, last := len(text), len(text) // of the marks
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c != '.' && c != ',' || i+1 == len(text):
			return false
		case first == len(text):
			first, last = i, i
		case i-last == 4 && text[last] == text[first]:
			last = i
		default:
			return false
		}
	}
	grouped := first-start <= 3 && text[start] != '0'
	if text[start] == '0' && first > start+1 || last > first && (!grouped || text[last] == text[first]) {
		return false
	}
	if start == 1 {
		digits = -digits
	}
	n.class, n.whole, n.fraction, n.unit, n.tail = integer, digits, last < len(text), "", 0
	if decimals := len(text) - last - 1; n.fraction {
		n.class, n.real = styleOf(text[last]), float64(digits)/math.Pow10(decimals)
		switch {
		case decimals == 3 && grouped && first == last:
			n.class += pointOrThousands - withPoint
		case n.class != withPoint || first != last || start == 1:
		case decimals == 1:
			n.tail = shortTail
		case decimals == 2 && text[last+2] == '0' && text[last+1] != '0':
			n.tail = paddedTail
		}
	}
	return true
}

// parseExact reads a number from JSON or a spreadsheet.
func (n *number) parseExact(text []byte) (ok bool) {
	var err error
	switch n.unit = ""; {
	case n.parsePlain(text):
	case bytes.ContainsAny(text, ".eE"):
		n.real, err = strconv.ParseFloat(string(text), 64)
		n.fraction = true
	default:
		n.whole, err = strconv.ParseInt(string(text), 10, 64)
		n.fraction = false
	}
	n.class, n.tail = certain, 0
	return err == nil
}

// parseDecorated reads a number with signs, a currency or separators.
func (n *number) parseDecorated(text []byte) bool {
	const longest = 64
	if len(text) > longest || !mayBeNumber(text) {
		return false
	}
	// Most numbers with a currency are plain apart from it.
	for _, unit := range [...]string{"$", "€", "£"} {
		if size := len(unit); len(text) > size+1 && (string(text[:size]) == unit && n.parsePlain(text[size:]) ||
			string(text[len(text)-size:]) == unit && text[len(text)-size-1] == ' ' && n.parsePlain(text[:len(text)-size-1])) {
			n.unit, n.tail = unit, 0
			return true
		}
	}
	s := string(text)
	if strings.Contains(s, "\xef") {
		s = width.Narrow.String(s)
	}
	first, last := strings.IndexAny(s, "0123456789"), strings.LastIndexAny(s, "0123456789")
	if first < 0 {
		return false
	}
	if first > 0 && (s[first-1] == '.' || s[first-1] == ',') && !endsInLetter(s[:first-1]) {
		first--
	}
	negative, ok := n.parseAffixes(s[:first], s[last+1:])
	if !ok || !n.parseDigits(s[first:last+1]) {
		return false
	}
	if s[0] == '+' && !n.fraction && n.whole >= 1e7 && !strings.ContainsAny(s, ".,") {
		return false // a telephone number
	}
	if negative {
		n.whole, n.real = -n.whole, -n.real
	}
	if n.unit == "%" {
		n.toHundredths()
	}
	return true
}

func endsInLetter(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return unicode.IsLetter(r)
}

// mayBeNumber turns most text away quickly.
func mayBeNumber(text []byte) (digit bool) {
	letters := 0
	for _, c := range text {
		if c-'0' <= 9 || c == 0xef {
			digit = true
		} else if c|0x20-'a' < 26 {
			if letters++; letters > 3 {
				return false
			}
		}
	}
	return digit
}

// toHundredths reads 12.5% as 0.125, the value that a spreadsheet holds.
func (n *number) toHundredths() {
	switch n.class {
	case pointOrThousands:
		n.class = withPoint
	case commaOrThousands:
		n.class = withComma
	}
	if !n.fraction {
		n.real, n.fraction = float64(n.whole), true
	}
	n.real, _ = strconv.ParseFloat(strconv.FormatFloat(n.real, 'f', -1, 64)+"e-2", 64) // dividing would round twice
}

// currencies are the ones that are written in letters.
const currencies = " USD EUR GBP CHF JPY CNY CAD AUD NZD SEK NOK DKK PLN CZK HUF INR BRL MXN ZAR R$ US$ CA$ C$ A$ AU$ NZ$ HK$ kr kr. Kč zł Ft Fr. Rs Rs. руб руб. 元 円 "

// parseAffixes reads what stands before and after the digits.
func (n *number) parseAffixes(before, after string) (negative, ok bool) {
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "-", 1), strings.Replace(after, ")", "", 1)
	}
	if strings.Contains(after, "+") || after != "" && strings.ContainsAny(before, "-−–") && unicode.IsUpper(rune(before[0])) {
		return false, false
	}
	signs := 0
	unit := strings.Map(func(r rune) rune {
		switch {
		case r == '-' || r == '−' || r == '–':
			negative = true
			signs++
		case r == '+':
			signs++
		case !unicode.IsSpace(r):
			return r
		}
		return -1
	}, before+after)
	symbol, size := utf8.DecodeRuneInString(unit)
	n.unit = unit
	switch {
	case signs > 1:
		return false, false
	case unit == "" || unit == "%" || size == len(unit) && unicode.Is(unicode.Sc, symbol):
		return negative, true
	}
	// EUR-12 is more likely the name of something.
	return negative, strings.Contains(currencies, " "+unit+" ") && !strings.HasPrefix(before, unit+"-")
}

// parseDigits reads digits with their separators, and an exponent.
func (n *number) parseDigits(s string) bool {
	mantissa, exponent := s, ""
	if i := strings.IndexAny(s, "eE"); i > 0 {
		// 12E3 and 4e10 are more likely codes: programs write 1.2e4 or 4e+10.
		if mantissa, exponent = s[:i], s[i:]; !strings.ContainsAny(s, ".,+-") {
			return false
		}
	}
	groups, marks := splitGroups(mantissa)
	if groups == nil || len(groups[0]) > 1 && groups[0][0] == '0' {
		return false
	}
	var decimals string
	n.class, n.fraction, n.tail = integer, exponent != "", 0
	if last := len(marks) - 1; last >= 0 && (marks[last] == '.' || marks[last] == ',') && (last == 0 || marks[last] != marks[0]) {
		n.class, n.fraction, decimals = styleOf(marks[last]), true, groups[last+1]
		if last == 0 && exponent == "" && isGrouped(groups, marks) {
			n.class += pointOrThousands - withPoint
		}
		groups, marks = groups[:last+1], marks[:last]
	} else if last >= 0 && marks[0] != ' ' {
		n.class = withPoint + withComma - styleOf(marks[0])
	}
	if len(marks) > 0 && !isGrouped(groups, marks) {
		return false
	}
	digits := strings.Join(groups, "")
	whole, err := strconv.ParseInt(digits+decimals, 10, 64)
	if n.whole = whole; n.fraction {
		n.real, err = strconv.ParseFloat(digits+"."+decimals+exponent, 64)
	}
	return err == nil
}

func styleOf(decimalMark byte) class {
	if decimalMark == ',' {
		return withComma
	}
	return withPoint
}

// splitGroups returns the runs of digits, and the marks between them: '.', ',',
// or ' ' for any space or apostrophe.
func splitGroups(s string) (groups []string, marks []byte) {
	start := 0
	for i, r := range s {
		switch {
		case '0' <= r && r <= '9':
			continue
		case i == start && i > 0:
			return nil, nil
		case r == '.' || r == ',':
			marks = append(marks, byte(r))
		case r == '\'' || r == '’' || unicode.Is(unicode.Zs, r):
			marks = append(marks, ' ')
		default:
			return nil, nil
		}
		groups, start = append(groups, s[start:i]), i+utf8.RuneLen(r)
	}
	return append(groups, s[start:]), marks
}

// isGrouped reports whether the marks stand between thousands, or as in India's 12,34,567.
func isGrouped(groups []string, marks []byte) bool {
	last := len(groups) - 1
	if first := groups[0]; first == "" || len(first) > 3 || first[0] == '0' || len(groups[last]) != 3 {
		return false
	}
	address := last == 3 && marks[0] == '.'
	for i, group := range groups[1:] {
		indian := marks[0] == ',' && len(group) == 2 && len(groups[1]) == 2 && len(groups[0]) <= 2
		if marks[i] != marks[0] || len(group) != 3 && !indian {
			return false
		}
		address = address && group <= "255"
	}
	return !address
}
