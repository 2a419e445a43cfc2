package credential

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// Named guesses from a variable's or an option's name that its value is a
// credential.
func Named(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	if len(words) == 0 || slices.Contains([]string{"url", "file", "path", "host", "mode", "type"}, words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		ends := func(suffix string) bool { return strings.HasSuffix(word, suffix) }
		return slices.Contains([]string{"pat", "pass", "auth", "authorization", "headers", "cookie"}, word) ||
			slices.ContainsFunc([]string{"token", "secret", "key", "password", "credential", "credentials"}, ends)
	})
}

// InURL reports whether value is an address with a credential in it.
func InURL(value string) bool {
	u, err := url.Parse(value)
	if err != nil || u.Host == "" {
		return false
	}
	for name := range u.Query() {
		if Named(name) {
			return true
		}
	}
	_, has := u.User.Password()
	return has
}

// InText reports whether text gives a value to something named like a
// credential, as KEY=VALUE, a header line or a member of a JSON object does.
func InText(text string) bool {
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for {
		at := strings.IndexAny(text, "=:")
		if at < 0 {
			return false
		}
		before := strings.TrimRight(text[:at], `\"' `)
		rest := strings.TrimRightFunc(before, inName)
		// The last part of a path or of a host's name is not being given a value.
		if text = text[at+1:]; text != "" && !strings.HasSuffix(rest, "/") && Named(before[len(rest):]) {
			return true
		}
	}
}

// Redact returns a source without a password that its URL may hold.
func Redact(source string) string {
	if u, err := url.Parse(source); err == nil && u.User != nil {
		return u.Redacted()
	}
	return source
}
