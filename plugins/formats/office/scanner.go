package office

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
)

const (
	// maxToken is the longest tag or run of text. It admits a picture in base64.
	maxToken = 16 << 20
	// maxDepth keeps the readers, which recurse, within the stack.
	maxDepth = 500
)

// A Token is what a Scanner is at.
type Token int

// The tokens. An empty element is a Start and an End.
const (
	Done Token = iota
	Start
	End
	Chars
)

// A Scanner reads XML without allocating, where encoding/xml takes several times
// as long over a large sheet. It goes by local names, which the transitional and
// strict forms of Office files share, and expands no entity that a file defines.
//
// What its methods return is valid until it moves on.
type Scanner struct {
	r     io.Reader
	part  string
	buf   []byte
	at    int
	err   error
	depth int

	name, attrs, chars []byte
	empty, literal     bool
	names              map[string]string
}

// NewScanner reads the XML of a part, whose name is for errors.
func NewScanner(r io.Reader, part string) *Scanner {
	return &Scanner{r: r, part: part, buf: make([]byte, 0, 32<<10)}
}

// Err returns why the scanner stopped early, if it did.
func (s *Scanner) Err() error {
	if s.err == nil || errors.Is(s.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("it is damaged: its part %.80q: %w", s.part, s.err)
}

// Depth is how many elements are open, the current one included.
func (s *Scanner) Depth() int { return s.depth }

// Name is the current element's, without its prefix.
func (s *Scanner) Name() []byte { return s.name }

// Is reports whether the current element has that name.
func (s *Scanner) Is(name string) bool { return string(s.name) == name }

// Chars is the current text.
func (s *Scanner) Chars() []byte {
	if s.literal {
		return s.chars
	}
	return unescape(s.chars)
}

func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}

// Attr returns an attribute of the current element by its local name, or nil.
func (s *Scanner) Attr(name string) []byte {
	for rest := s.attrs; len(rest) > 0; {
		var key, value []byte
		if key, value, rest = cutAttr(rest); string(localName(key)) == name {
			return unescape(value)
		}
	}
	return nil
}

func cutAttr(b []byte) (key, value, rest []byte) {
	start := 0
	for start < len(b) && b[start] <= ' ' {
		start++
	}
	end := start
	for end < len(b) && b[end] != '=' && b[end] > ' ' {
		end++
	}
	open := end
	for open < len(b) && b[open] != '"' && b[open] != '\'' {
		open++
	}
	for i := open + 1; i < len(b); i++ {
		if b[i] == b[open] {
			return b[start:end], b[open+1 : i], b[i+1:]
		}
	}
	return nil, nil, nil
}

func localName(name []byte) []byte {
	for i, c := range name {
		if c == ':' {
			return name[i+1:]
		}
	}
	return name
}

// Child moves to the next child of the element that is open at depth, and
// returns false at that element's end.
func (s *Scanner) Child(depth int) bool {
	for {
		switch token := s.Next(); {
		case token == Done, s.depth < depth:
			return false
		case token == Start && s.depth == depth+1:
			return true
		}
	}
}

// Seek moves to the next element of that name, at any depth.
func (s *Scanner) Seek(name string) bool {
	for token := s.Next(); token != Done; token = s.Next() {
		if token == Start && s.Is(name) {
			return true
		}
	}
	return false
}

// AppendText appends all the text in the current element, and moves to its end.
func (s *Scanner) AppendText(to []byte) []byte {
	for depth := s.depth; ; {
		switch token := s.Next(); {
		case token == Done, s.depth < depth:
			return to
		case token == Chars:
			if to = append(to, s.Chars()...); len(to) > maxToken {
				s.fail(errTooLong)
			}
		}
	}
}

var errTooLong = fmt.Errorf("one tag or text is over %d MiB", maxToken>>20)

func (s *Scanner) fail(err error) Token {
	s.err, s.at, s.empty = err, len(s.buf), false
	return Done
}

// Next moves to the next token.
func (s *Scanner) Next() Token {
	if s.empty {
		s.empty = false
		s.depth--
		return End
	}
	for {
		token, length := s.token(s.buf[s.at:])
		s.at += length
		switch {
		case s.depth > maxDepth:
			return s.fail(fmt.Errorf("elements are nested over %d deep", maxDepth))
		case token != Done:
			return token
		case length == 0 && !s.fill():
			return Done
		}
	}
}

// token reads the start of b. A length of 0 means that b does not hold all of it.
func (s *Scanner) token(b []byte) (_ Token, length int) {
	if len(b) < 3 {
		return Done, 0
	}
	if b[0] != '<' {
		length = max(bytes.IndexByte(b, '<'), 0)
		if s.chars, s.literal = b[:length], false; length == 0 {
			return Done, 0
		}
		return Chars, length
	}
	if b[1] == '!' || b[1] == '?' {
		return s.special(b)
	}
	nameStart, i := 1, 2
	for ; i < len(b) && b[i] > ' ' && b[i] != '>' && b[i] != '/'; i++ {
		if b[i] == ':' {
			nameStart = i + 1
		}
	}
	nameEnd := i
	for ; i < len(b) && b[i] != '>'; i++ {
		if quote := b[i]; quote == '"' || quote == '\'' {
			for i++; i < len(b) && b[i] != quote; i++ {
			}
		}
	}
	switch {
	case i >= len(b):
		return Done, 0
	case b[1] == '/':
		s.depth--
		return End, i + 1
	}
	s.name, s.attrs, s.empty = b[nameStart:nameEnd], b[nameEnd:i], b[i-1] == '/'
	s.depth++
	return Start, i + 1
}

// special reads a CDATA section, or passes over a comment or declaration.
func (s *Scanner) special(b []byte) (_ Token, length int) {
	const cdata = "<![CDATA["
	closer := ">"
	switch {
	case b[1] == '?':
		closer = "?>"
	case bytes.HasPrefix(b, []byte("<!--")):
		closer = "-->"
		if len(b) > 4 {
			length = 4
		}
	case bytes.HasPrefix(b, []byte(cdata)):
		closer = "]]>"
	}
	end := bytes.Index(b[length:], []byte(closer))
	if end < 0 {
		return Done, 0
	}
	if closer == "]]>" {
		s.chars, s.literal = b[len(cdata):end], true
		return Chars, end + len(closer)
	}
	return Done, length + end + len(closer)
}

// fill reads more, and reports whether there was any.
func (s *Scanner) fill() bool {
	if s.err != nil {
		if errors.Is(s.err, io.EOF) && s.depth != 0 {
			s.err = errors.New("the XML ends too soon")
		}
		return false
	}
	rest, buf := s.buf[s.at:], s.buf[:cap(s.buf)]
	if len(rest) >= maxToken {
		s.fail(errTooLong)
		return false
	}
	if len(rest) > len(buf)/2 {
		buf = make([]byte, 2*len(buf))
	}
	n := copy(buf, rest)
	for n < len(buf) && s.err == nil {
		var more int
		more, s.err = s.r.Read(buf[n:])
		n += more
	}
	s.buf, s.at = buf[:n], 0
	return true
}
