package convert

import (
	"strconv"
	"strings"
)

// listLevels is as deep as lists go in Word and LibreOffice.
const listLevels = 10

// A counter numbers the items of a list. Each level holds how many it has had.
type counter [listLevels]int

func (c *counter) next(level int) {
	c[level]++
	clear(c[level+1:])
}

// numeral writes n in a style that Word or OpenDocument names.
func numeral(n int, style string) string {
	if n < 1 || n > 3999 {
		return strconv.Itoa(n)
	}
	switch {
	case style == "none", style == "":
		return ""
	case style == "lowerLetter", style == "a":
		return strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case style == "upperLetter", style == "A":
		return strings.ToUpper(numeral(n, "a"))
	case style == "lowerRoman", style == "i":
		return strings.ToLower(numeral(n, "I"))
	case style == "upperRoman", style == "I":
		digit := func(d int, one, five, ten string) string {
			return strings.NewReplacer("i", one, "v", five, "x", ten).Replace(strings.Split(",i,ii,iii,iv,v,vi,vii,viii,ix", ",")[d%10])
		}
		return strings.Repeat("M", n/1000) + digit(n/100, "C", "D", "M") + digit(n/10, "X", "L", "C") + digit(n, "I", "V", "X")
	case style == "decimalZero" && n < 10:
		return "0" + strconv.Itoa(n)
	case n < 100 && (strings.Contains(style, "Counting") || strings.HasPrefix(style, "一")):
		digits := strings.Split(",一,二,三,四,五,六,七,八,九", ",")
		if n < 10 {
			return digits[n]
		}
		return strings.TrimPrefix(digits[n/10], "一") + "十" + digits[n%10]
	}
	return strconv.Itoa(n)
}
