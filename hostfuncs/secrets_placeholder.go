package hostfuncs

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A guest finds a placeholder in a secret's variable. Servers check a key's form
// before they send it, so the placeholder of a token has the token's form: its
// issuer's prefix, its length, its parts and their alphabets. Every other
// character comes from the secret's name alone. A value that looks like a
// password gives nothing away, not even its length.

const (
	// minTokenLength tells a token from a password, and keeps a placeholder from
	// turning up by chance.
	minTokenLength = 16
	// maxPlaceholders bounds the past forms of a rotating secret that are still swapped.
	maxPlaceholders = 8

	digits, lowers, uppers = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// qualifiers are the words that follow a prefix, as in sk_live_.
	qualifiers = `(?:(?:live|test|prod|dev|sandbox|api\d{0,2}|pat|key|proj|ant|or|oauth|admin|v\d)[_-])*`
)

var tokenPatterns = sync.OnceValue(func() (p struct{ known, prefix, token, random, uuid, part *regexp.Regexp }) {
	p.known = regexp.MustCompile(`^(?:(?:[spr]k|gh[pousr]|github|glpat|xox[a-z]|xapp|secret|ntn|sntry[su]|whsec|hf|tvly|pplx)[_-]` + qualifiers +
		`|(?:[spt]k|SG|ya29)\.|A[KS]IA|AIza|ATATT|PMAK-|NRAK-)`)
	p.prefix = regexp.MustCompile(`^(?:[a-z]{2,8}[_-]` + qualifiers + `|pat|dapi|0x)`)
	p.token = regexp.MustCompile(`^[\w.:+/=~-]*\d[\w.:+/=~-]*$`)
	p.random = regexp.MustCompile(`[A-Za-z0-9]{12}`)
	p.uuid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	p.part = regexp.MustCompile(`\d{6,}-|[^.:]+`) // Slack's tokens start with numbers
	return p
})

// placeholder is that of a secret with no form to keep. No URL or JSON encoder
// changes it, and none is part of another.
func placeholder(key string) string { return "mcprun-secret-" + key + ".placeholder" }

// placeholderFor returns the placeholder of a secret that has a value.
func placeholderFor(key, value string) string {
	is, fill := tokenPatterns(), filler{rand.New(rand.NewChaCha8(sha256.Sum256([]byte(key))))}
	if is.uuid.MatchString(value) {
		return fill.uuid()
	}
	prefix := is.known.FindString(value)
	if guess := is.prefix.FindString(value); prefix == "" && len(value)-len(guess) >= minTokenLength {
		prefix = guess
	}
	switch rest := value[len(prefix):]; {
	case is.uuid.MatchString(rest):
		return prefix + fill.uuid()
	case is.known.MatchString(value) && len(rest) < minTokenLength:
		return prefix + fill.from(digits+lowers+uppers, minTokenLength)
	case is.known.MatchString(value), len(rest) >= minTokenLength && is.token.MatchString(rest) && is.random.MatchString(rest):
		if made := is.part.ReplaceAllStringFunc(rest, fill.like); made != rest {
			return prefix + made
		}
	}
	return placeholder(key)
}

// A filler makes up text.
type filler struct{ *rand.Rand }

func (f filler) from(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[f.IntN(len(alphabet))]
	}
	return string(text)
}

func (f filler) uuid() string {
	hex := func(length int) string { return f.from(digits+"abcdef", length) }
	return hex(8) + "-" + hex(4) + "-4" + hex(3) + "-a" + hex(3) + "-" + hex(12)
}

// like returns text of the same kind as one part of a token.
func (f filler) like(part string) string {
	if claims := f.claims(part); claims != "" {
		return claims
	}
	body := strings.TrimRight(part, "=")
	if number, ok := strings.CutSuffix(part, "-"); ok && strings.Trim(number, digits) == "" {
		body = number
	}
	alphabet := digits + lowers + uppers
	for _, narrower := range []string{digits + lowers, digits + uppers, digits + "ABCDEF", digits + "abcdef", digits} {
		if strings.Trim(body, narrower) == "" {
			alphabet = narrower
		}
	}
	return f.from(alphabet, len(body)) + part[len(body):]
}

// claims returns, for a JWT's header or payload, one with the same names and
// made-up values, which never expires. For any other part it returns "".
func (f filler) claims(part string) string {
	const year2100 = 4102444800
	var claims map[string]any
	if text, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(part, "=")); err != nil || json.Unmarshal(text, &claims) != nil || claims == nil {
		return ""
	}
	made := f.from(lowers, minTokenLength)
	for name, value := range claims {
		switch value := value.(type) {
		case string:
			if !slices.Contains([]string{"alg", "typ"}, name) {
				claims[name] = made
			}
		case float64:
			if claims[name] = 1; name == "exp" {
				claims[name] = year2100
			}
		case []any:
			claims[name] = value[:0]
		case bool:
			claims[name] = false
		default:
			claims[name] = struct{}{}
		}
	}
	text, _ := json.Marshal(claims) // it came from JSON
	return base64.RawURLEncoding.EncodeToString(text)
}

// issued holds the placeholders that guests were given, by secret.
type issued struct {
	mu    sync.Mutex
	byKey map[string][]string
}

func (i *issued) add(key, mark string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if marks := i.byKey[key]; mark != placeholder(key) && !slices.Contains(marks, mark) {
		i.byKey[key] = append([]string{mark}, marks[:min(len(marks), maxPlaceholders-1)]...)
	}
}

// of returns all that may stand for a secret, the newest first.
func (i *issued) of(key string) []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return append(slices.Clone(i.byKey[key]), placeholder(key))
}

// standIn returns a secret's placeholder, and remembers it for the gate.
func (s *Secrets) standIn(key string, secret Secret) string {
	mark := placeholderFor(key, secret.Value)
	s.issued.add(key, mark)
	return mark
}
