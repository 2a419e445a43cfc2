package object

import "strconv"

// maxNesting keeps the parser, which recurses, within the stack.
const maxNesting = 100

// A Token is a kind of lexical unit.
type Token uint8

// The tokens.
const (
	EOF Token = iota
	Number
	Name
	String
	Keyword
	ArrayStart
	ArrayEnd
	DictStart
	DictEnd
)

// A Lexer splits objects, page contents and CMaps into tokens, without allocating.
type Lexer struct {
	Data []byte
	At   int
	// Number is the last Number's value.
	Number float64
	// Text is the last Name, String or Keyword. It is valid until the next token.
	Text []byte

	scratch []byte
	decrypt func([]byte) []byte
	values  int // how many more the object being read may hold
}

const (
	space = 1 + iota
	delimiter
)

var class = [256]uint8{
	0: space, '\t': space, '\n': space, '\f': space, '\r': space, ' ': space,
	'(': delimiter, ')': delimiter, '<': delimiter, '>': delimiter, '[': delimiter,
	']': delimiter, '{': delimiter, '}': delimiter, '/': delimiter, '%': delimiter,
}

// IsSpace reports whether c separates tokens.
func IsSpace(c byte) bool { return class[c] == space }

// Next reads a token.
func (l *Lexer) Next() Token {
	data, i := l.Data, l.At
	for i < len(data) && (class[data[i]] == space || data[i] == '%') {
		if i++; data[i-1] == '%' {
			for i < len(data) && data[i] != '\n' && data[i] != '\r' {
				i++
			}
		}
	}
	if i >= len(data) {
		l.At = len(data)
		return EOF
	}
	c := data[i]
	l.At = i + 1
	switch {
	case c-'0' <= 9, c == '-', c == '.', c == '+':
		return l.number(i)
	case c == '(':
		return l.literal()
	case c == '[':
		return ArrayStart
	case c == ']':
		return ArrayEnd
	case c == '<' || c == '>':
		return l.angle(c)
	case c == '/':
		return l.name()
	case class[c] != delimiter:
		l.word()
	}
	l.Text = data[i:l.At]
	return Keyword
}

func (l *Lexer) word() {
	i := l.At
	for i < len(l.Data) && class[l.Data[i]] == 0 {
		i++
	}
	l.At = i
}

func (l *Lexer) number(i int) Token {
	data, sign, digits, scale := l.Data, 1.0, 0.0, 1.0
	for ; i < len(data) && (data[i] == '-' || data[i] == '+'); i++ {
		if data[i] == '-' {
			sign = -1
		}
	}
	for ; i < len(data) && data[i]-'0' <= 9; i++ {
		if digits < 1e18 {
			digits = digits*10 + float64(data[i]-'0')
		}
	}
	if i < len(data) && data[i] == '.' {
		for i++; i < len(data) && data[i]-'0' <= 9; i++ {
			if scale < 1e12 {
				digits, scale = digits*10+float64(data[i]-'0'), scale*10
			}
		}
	}
	l.At, l.Number = i, sign*digits/scale
	return Number
}

func (l *Lexer) name() Token {
	start := l.At
	l.word()
	raw, text := l.Data[start:l.At], l.scratch[:0]
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		if c == '#' && i+2 < len(raw) {
			if n, err := strconv.ParseUint(string(raw[i+1:i+3]), 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		text = append(text, c)
	}
	l.Text, l.scratch = text, text
	return Name
}

// angle reads a dictionary's bracket or a string in hexadecimal.
func (l *Lexer) angle(c byte) Token {
	double := l.At < len(l.Data) && l.Data[l.At] == c
	if double {
		l.At++
	}
	switch {
	case c == '>':
		return DictEnd
	case double:
		return DictStart
	}
	var length int
	l.scratch, length = appendHex(l.scratch[:0], l.Data[l.At:])
	l.Text, l.At = l.scratch, l.At+length
	return String
}

// appendHex decodes digits up to a ">", and passes over whatever is not one.
func appendHex(to, from []byte) (_ []byte, length int) {
	half := false
	for i, c := range from {
		switch {
		case c-'0' <= 9:
			c -= '0'
		case (c|0x20)-'a' <= 5:
			c = (c | 0x20) - 'a' + 10
		case c == '>':
			return to, i + 1
		default:
			continue
		}
		if half = !half; half {
			to = append(to, c<<4)
		} else {
			to[len(to)-1] |= c
		}
	}
	return to, len(from)
}

func (l *Lexer) literal() Token {
	data, text, depth := l.Data, l.scratch[:0], 1
	for l.At < len(data) {
		c := data[l.At]
		l.At++
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			break
		}
		if c == '\\' && l.At < len(data) {
			text = l.escape(text)
		} else {
			text = append(text, c)
		}
	}
	l.Text, l.scratch = text, text
	return String
}

func (l *Lexer) escape(text []byte) []byte {
	c := l.Data[l.At]
	l.At++
	switch c {
	case 'n':
		c = '\n'
	case 'r':
		c = '\r'
	case 't':
		c = '\t'
	case 'b':
		c = '\b'
	case 'f':
		c = '\f'
	case '\r', '\n':
		if c == '\r' && l.At < len(l.Data) && l.Data[l.At] == '\n' {
			l.At++
		}
		return text
	case '0', '1', '2', '3', '4', '5', '6', '7':
		c -= '0'
		for end := min(l.At+2, len(l.Data)); l.At < end && l.Data[l.At]-'0' <= 7; l.At++ {
			c = c<<3 | (l.Data[l.At] - '0')
		}
	}
	return append(text, c)
}

// Is reports whether the last Name or Keyword was word.
func (l *Lexer) Is(word string) bool { return string(l.Text) == word }

// Value reads the rest of the object that starts with token.
func (l *Lexer) Value(token Token) Value { return Value{v: l.object(token)} }

func (l *Lexer) object(token Token) any {
	const maxValues = 1 << 20 // about 30 MiB of memory
	l.values = maxValues
	return l.nested(token, 0)
}

func (l *Lexer) nested(token Token, depth int) any {
	l.values--
	switch token {
	case Number:
		return l.numberOrReference()
	case Name:
		return name(l.Text)
	case String:
		if l.decrypt != nil {
			return string(l.decrypt(l.Text))
		}
		return string(l.Text)
	case Keyword:
		if l.Is("true") || l.Is("false") {
			return l.Is("true")
		}
	case ArrayStart:
		a := array{}
		for token, ok := l.inner(depth); ok; token, ok = l.inner(depth) {
			a = append(a, l.nested(token, depth+1))
		}
		return a
	case DictStart:
		return l.dictionary(depth)
	}
	return nil
}

func (l *Lexer) dictionary(depth int) dict {
	d := dict{}
	for token, ok := l.inner(depth); ok; token, ok = l.inner(depth) {
		if token != Name {
			continue
		}
		key := string(l.Text)
		if token, ok = l.inner(depth); !ok {
			break
		}
		d[key] = l.nested(token, depth+1)
	}
	return d
}

// inner reads the next token of an array or dictionary, unless that has ended.
func (l *Lexer) inner(depth int) (_ Token, ok bool) {
	if depth >= maxNesting || l.values <= 0 {
		return EOF, false
	}
	at := l.At
	token := l.Next()
	if token == Keyword && (l.Is("endobj") || l.Is("stream")) { // it was never closed
		l.At = at
		return EOF, false
	}
	return token, token != EOF && token != ArrayEnd && token != DictEnd
}

func (l *Lexer) numberOrReference() any {
	number, at := l.Number, l.At
	if number > 0 && l.Next() == Number {
		if generation := l.Number; l.Next() == Keyword && l.Is("R") {
			return ref{int(min(number, maxObjects)), int(min(generation, 1<<16))}
		}
	}
	l.At = at
	return number
}
