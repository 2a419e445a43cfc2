// Package lex splits SQL into tokens, by SQLite's rules.
package lex

import "strings"

// A Kind is a sort of token.
type Kind uint8

// A Word is a keyword or a name, and a Quoted is a name in quotes, backticks or brackets.
const (
	End Kind = iota
	Word
	Quoted
	String
	Number
	Symbol
)

// A Token is a piece of a statement.
type Token struct {
	Kind Kind
	// Text has no quotes.
	Text       string
	Start, End int
}

// IsName reports whether t can name a table or a column.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == Quoted }

// Is reports whether t is one of some keywords or symbols, which are in lower case with a space between them.
func (t Token) Is(words string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && strings.Contains(" "+words+" ", " "+Fold(t.Text)+" ")
}

// Fold returns what two names share if SQLite takes them for the same.
func Fold(name string) string {
	folded := []byte(name)
	for i, c := range folded {
		if c-'A' < 26 {
			folded[i] = c | 0x20
		}
	}
	return string(folded)
}

// Quote makes any text a name, and never more than a name.
func Quote(name string) string {
	return `"` + strings.NewReplacer(`"`, `""`, "\x00", "").Replace(name) + `"`
}

// Tokens are a statement, without its spaces and comments.
type Tokens []Token

// At returns a token, or an End.
func (t Tokens) At(i int) Token {
	if i < 0 || i >= len(t) {
		return Token{}
	}
	return t[i]
}

// Closing returns the index of the parenthesis that closes the one at i.
func (t Tokens) Closing(i int) int {
	for depth := 0; i < len(t); i++ {
		if t[i].Is("(") {
			depth++
		} else if t[i].Is(")") {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return i
}

// Split accepts any text.
func Split(sql string) (tokens Tokens) {
	for i := 0; i < len(sql); {
		t, rest := Token{Start: i}, sql[i:]
		n := 1
		switch c := rest[0]; {
		case c <= ' ':
		case strings.HasPrefix(rest, "--"):
			n = through(rest, 2, "\n")
		case strings.HasPrefix(rest, "/*"):
			n = through(rest, 2, "*/")
		case c == '[':
			n = through(rest, 1, "]")
			t.Kind, t.Text = Quoted, strings.TrimSuffix(rest[1:n], "]")
		case c == '"' || c == '`' || c == '\'':
			t.Kind, t.Text, n = quoted(rest)
		default:
			t.Kind, n = unquoted(rest)
			t.Text = rest[:n]
		}
		if i += n; t.Kind != End {
			t.End = i
			tokens = append(tokens, t)
		}
	}
	return tokens
}

// through returns the length of s up to and with the first end after start, or of all s.
func through(s string, start int, end string) int {
	if i := strings.Index(s[start:], end); i >= 0 {
		return start + i + len(end)
	}
	return len(s)
}

func quoted(s string) (kind Kind, text string, n int) {
	quote := s[:1]
	for n = through(s, 1, quote); strings.HasPrefix(s[n:], quote); {
		n = through(s, n+1, quote)
	}
	if kind = Quoted; quote == "'" {
		kind = String
	}
	return kind, strings.ReplaceAll(strings.TrimSuffix(s[1:n], quote), quote+quote, quote), n
}

func unquoted(s string) (kind Kind, n int) {
	switch {
	case isDigit(s[0]) || s[0] == '.' && len(s) > 1 && isDigit(s[1]):
		for n < len(s) && (inWord(s[n]) || s[n] == '.' || (s[n] == '+' || s[n] == '-') && s[n-1]|0x20 == 'e' && !strings.ContainsAny(s[:n], "xX")) {
			n++
		}
		return Number, n
	case inWord(s[0]):
		for n < len(s) && inWord(s[n]) {
			n++
		}
		return Word, n
	}
	for _, symbol := range []string{"->>", "->", "<=", ">=", "<>", "!=", "==", "<<", ">>", "||"} {
		if strings.HasPrefix(s, symbol) {
			return Symbol, len(symbol)
		}
	}
	return Symbol, 1
}

func isDigit(c byte) bool { return c-'0' <= 9 }
func inWord(c byte) bool  { return isDigit(c) || c|0x20-'a' < 26 || c == '_' || c == '$' || c >= 0x80 }
