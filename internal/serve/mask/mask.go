package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A kind is one shape to hide. hide may return a match unchanged.
type kind struct {
	name    string
	pattern *regexp.Regexp
	hide    func(match string) string
	// alone is set if the match must not be part of a longer word or number.
	alone bool
}

// kinds is in the order of masking: a token or an address may hold digits, and
// a card's number a phone's.
var kinds = sync.OnceValue(func() []kind {
	tokens := []string{
		`-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=:,\\-]*`,
		`(?:gh[pousr]|github_pat|npm|hf|ntn|lin_api|[sr]k_(?:live|test))_\w{16,}`,
		`(?:glpat|sk|xox[a-z]|xapp|pypi)-[\w-]{16,}`,
		`(?:AKIA|ASIA)[A-Z0-9]{16}`,
		`AIza[\w-]{30,}`,
		`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
		`Bearer [\w.~+/-]{16,}=*`,
	}
	phones := []string{
		`\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){5,11}`,
		`(?:86)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}`,
		`(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}`,
		`0[1-9]\d{0,3}[ -]\d{3,4}[ -]?\d{3,4}`,
	}
	return []kind{
		{"token", regexp.MustCompile(strings.Join(tokens, "|")), hideToken, true},
		{"email", regexp.MustCompile(`[\pL\pN][\pL\pN._%+'-]*@[\pL\pN-]+(?:\.[\pL\pN-]+)*\.\pL{2,}`), hideEmail, false},
		{"card", regexp.MustCompile(`[2-6]\d{12,18}|[2-6]\d{3}[ -](?:\d{4}[ -]\d{4}[ -]\d{4}|\d{6}[ -]\d{4,5})`), hideCard, true},
		{"phone", regexp.MustCompile(strings.Join(phones, "|")), hidePhone, true},
	}
})

// Text returns text with the named kinds hidden: "phone", "email", "card", "token".
func Text(text string, names []string) string {
	for _, k := range kinds() {
		if slices.Contains(names, k.name) {
			text = k.apply(text)
		}
	}
	return text
}

func (k kind) apply(text string) string {
	var b strings.Builder
	done := 0
	for _, match := range k.pattern.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		if k.alone && (continuesLeft(text[:start]) || continuesRight(text[end:])) {
			continue
		}
		b.WriteString(text[done:start])
		b.WriteString(k.hide(text[start:end]))
		done = end
	}
	if done == 0 {
		return text
	}
	return b.String() + text[done:]
}

// continuesLeft reports whether a match after before is the end of a longer word
// or of a decimal fraction. An escape such as \n in JSON text is no word.
func continuesLeft(before string) bool {
	n := len(before)
	switch {
	case n == 0:
		return false
	case n > 1 && before[n-2] == '\\':
		return isDigit(before[n-1])
	case n > 1 && before[n-1] == '.':
		return isDigit(before[n-2])
	}
	return isWord(before[n-1])
}

func continuesRight(after string) bool { return after != "" && isWord(after[0]) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' }

// hideToken keeps just enough to tell what kind of token it was.
func hideToken(token string) string {
	for _, prefix := range []string{"Bearer ", "-----BEGIN "} {
		if strings.HasPrefix(token, prefix) {
			return prefix + "****"
		}
	}
	return token[:4] + "****"
}

func hideEmail(address string) string {
	local, domain, _ := strings.Cut(address, "@")
	return string([]rune(local)[:1]) + "***@" + domain
}

func hideCard(number string) string {
	sum, double := 0, false
	for i := len(number) - 1; i >= 0; i-- {
		if isDigit(number[i]) {
			digit := int(number[i] - '0')
			if double {
				digit = digit*2%10 + digit*2/10
			}
			sum, double = sum+digit, !double
		}
	}
	if sum%10 != 0 {
		return number // Luhn's check digit says that it is no card's
	}
	return starDigits(number, len(number))
}

// hidePhone hides the four digits before the last four, as in 152****6666.
func hidePhone(number string) string { return starDigits(number, 4) }

// starDigits replaces up to n digits before the last four.
func starDigits(number string, n int) string {
	const kept = 4
	out, seen := []byte(number), 0
	for i := len(out) - 1; i >= 0; i-- {
		if isDigit(out[i]) {
			if seen++; seen > kept && seen <= kept+n {
				out[i] = '*'
			}
		}
	}
	return string(out)
}
