package workbook

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

func (it item) isPlace() bool { return it.code == '0' || it.code == '#' || it.code == '?' }

func places(items []item) (n int) {
	for _, it := range items {
		if it.isPlace() {
			n++
		}
	}
	return n
}

func (f *format) number(value float64) string {
	if f == nil || len(f.sections) == 0 {
		return general(value)
	}
	s, signed := f.pick(value)
	if s.hasDate || s.hasTime {
		return general(value) // out of a date's range
	}
	text := strings.TrimSpace(s.number(math.Abs(value)))
	if value < 0 && !signed && strings.ContainsAny(text, "123456789") {
		return "-" + text
	}
	return text
}

func (s *section) number(value float64) string {
	items := s.items
	if places(items) == 0 {
		var text strings.Builder
		for _, it := range items {
			if it.code == 'G' || it.code == '@' {
				it.text = general(value)
			}
			text.WriteString(it.text)
		}
		return text.String()
	}
	if slash := indexOf(items, '/'); slash > 0 && slash < len(items)-1 && items[slash-1].isPlace() {
		return fraction(value, items[:slash], items[slash+1:])
	}
	e := indexOf(items, 'E')
	if e == len(items) {
		return decimal(value, items)
	}
	exponent, point := 0, indexOf(items[:e], '.')
	if value != 0 {
		// Rounding may carry into the next power of ten.
		_, power, _ := strings.Cut(strconv.FormatFloat(value, 'e', places(items[point:e]), 64), "e")
		exponent, _ = strconv.Atoi(power)
		step := max(places(items[:point]), 1)
		exponent -= (exponent%step + step) % step
	}
	sign := strings.TrimSuffix(items[e].text[1:], "-")
	if exponent < 0 {
		sign = "-"
	}
	return decimal(value/math.Pow10(exponent), items[:e]) + "E" + sign + decimal(math.Abs(float64(exponent)), items[e+1:])
}

// decimal fills the places of a format that has no exponent or fraction.
func decimal(value float64, items []item) string {
	point, grouped := indexOf(items, '.'), false
	for i, it := range items {
		switch {
		case it.code == '%':
			value *= 100
		case it.code != ',' || places(items[:i]) == 0:
		case i < point && places(items[i:point]) > 0:
			grouped = true
		default:
			value /= 1000
		}
	}
	// The nudge rounds 2.675 up, as its decimal form would be.
	digits, decimals, _ := strings.Cut(strconv.FormatFloat(value*(1+4e-16), 'f', places(items[point:]), 64), ".")
	if value >= 1e14 && value == math.Trunc(value) {
		digits, decimals = strconv.FormatFloat(value, 'f', -1, 64), strings.Repeat("0", len(decimals))
	}
	text := integer(strings.TrimPrefix(digits, "0"), items[:point], grouped)
	if point == len(items) {
		return text
	}
	needed, after := len(strings.TrimRight(decimals, "0")), ""
	place := 0
	for _, it := range items[point+1:] {
		switch {
		case it.isPlace():
			if place < needed || it.code == '0' {
				after += decimals[place : place+1]
			}
			place++
		case it.code != ',':
			after += it.text
		}
	}
	if after != "" && after[0] >= '0' && after[0] <= '9' {
		text += "."
	}
	return text + after
}

// integer fills places from the right. The first takes all the digits that are left.
func integer(digits string, items []item, grouped bool) string {
	var pieces []string
	written, first := 0, slices.IndexFunc(items, item.isPlace)
	write := func(digit string) {
		if grouped && written > 0 && written%3 == 0 {
			pieces = append(pieces, ",")
		}
		pieces, written = append(pieces, digit), written+1
	}
	if first < 0 {
		pieces = append(pieces, digits)
	}
	for i, it := range slices.Backward(items) {
		switch {
		case it.code == ',':
		case !it.isPlace():
			pieces = append(pieces, it.text)
		case digits == "" && it.code == '0':
			write("0")
		default:
			for once := true; digits != "" && (once || i == first); once = false {
				write(digits[len(digits)-1:])
				digits = digits[:len(digits)-1]
			}
		}
	}
	slices.Reverse(pieces)
	return strings.Join(pieces, "")
}

// fraction shows the nearest one that fits the places below the line, or has the denominator there.
func fraction(value float64, above, below []item) string {
	numerator := len(above)
	for numerator > 0 && above[numerator-1].isPlace() {
		numerator--
	}
	var stated strings.Builder
	for _, it := range below {
		stated.WriteString(it.text)
	}
	units, rest := 0.0, value
	if places(above[:numerator]) > 0 {
		units, rest = math.Modf(value)
	}
	best := float64(whole([]byte(stated.String())))
	if best == 0 {
		best = 1
		miss := func(d float64) float64 { return math.Abs(math.Round(rest*d)/d - rest) }
		for d := 2.0; d < math.Pow10(min(places(below), 3)); d++ {
			if miss(d) < miss(best)-1e-12 {
				best = d
			}
		}
	}
	parts := math.Round(rest * best)
	if parts == 0 || parts == best {
		return general(units + parts/best)
	}
	before := strings.TrimPrefix(general(units), "0")
	return cmp.Or(integer(before, above[:numerator], false), before) + general(parts) + "/" + general(best)
}
