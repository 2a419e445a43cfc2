package jsload

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

const (
	byteOrderMark = "\ufeff"
	// maxLexErrors is where a file is taken not to be JavaScript. Each error costs
	// the lexer a pass over the text before it.
	maxLexErrors = 8
	// maxNesting is deeper than the engine's parser goes.
	maxNesting = 10_000
)

// Source returns a file as the engine takes it: UTF-8, with no mark or "#!" before
// it, and its lines where they were. It may change data.
func Source(data []byte) []byte {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	if bytes.HasPrefix(data, []byte("#!")) {
		copy(data, "//")
	}
	if !utf8.Valid(data) {
		return bytes.ToValidUTF8(data, []byte("\ufffd"))
	}
	return data
}

// A token is a word, literal or sign of the language, and what encloses it.
type token struct {
	kind js.TokenType
	text []byte
	// depth counts the brackets around it. A bracket is outside itself.
	depth int
	place
}

// A place says when the code in it runs.
type place struct {
	// deferred is set in a function that is not called where it is written.
	deferred bool
	// guarded is set in a try block.
	guarded bool
}

func (t token) is(text string) bool { return string(t.text) == text }

func (t token) isName() bool { return js.IsIdentifierName(t.kind) }

// value returns a name, or what a string literal means.
func (t token) value() string {
	if t.isName() || len(t.text) < 2 {
		return string(t.text)
	}
	inner := t.text[1 : len(t.text)-1]
	if t.kind == js.TemplateStartToken {
		inner = bytes.TrimSuffix(inner, []byte("$"))
	}
	if bytes.IndexByte(inner, '\\') >= 0 {
		if text, err := strconv.Unquote(`"` + string(inner) + `"`); err == nil {
			return text
		}
	}
	return string(inner)
}

// A bracket is an open parenthesis, square bracket or brace.
type bracket struct {
	outer place
	// heads is set for the condition of a statement, such as an if.
	heads bool
	// calls is set for the arguments of a call, as opposed to a group.
	calls bool
}

// A reader tells a regular expression from a division, and a function from a
// block, by the tokens before them. That is right for code as it is written, and
// a mistake costs only what a scan would have found.
type reader struct {
	open   []bracket
	closed bracket
	place  place
	last   token
	// immediate is one more than the depth at which the body of a function that is called at once will open.
	immediate int
}

// tokens yields the tokens of source, without space and comments.
func tokens(source []byte) iter.Seq[token] {
	return func(yield func(token) bool) {
		input := parse.NewInputBytes(slices.Clip(source)) // it writes into spare capacity
		lexer, r := js.NewLexer(input), reader{}
		for failures := 0; failures < maxLexErrors && len(r.open) < maxNesting && input.Err() == nil; {
			kind, text := lexer.Next()
			if (kind == js.DivToken || kind == js.DivEqToken) && !r.endsOperand() {
				kind, text = lexer.RegExp()
			}
			switch kind {
			case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			case js.ErrorToken:
				failures++
			default:
				if !yield(r.take(kind, text)) {
					return
				}
			}
		}
	}
}

func (r *reader) endsOperand() bool {
	switch kind := r.last.kind; kind {
	case js.CloseParenToken:
		return !r.closed.heads
	case js.CloseBracketToken, js.StringToken, js.TemplateToken, js.TemplateEndToken, js.RegExpToken, js.PrivateIdentifierToken,
		js.ThisToken, js.SuperToken, js.TrueToken, js.FalseToken, js.NullToken, js.IncrToken, js.DecrToken:
		return true
	default:
		return js.IsIdentifier(kind) || js.IsNumeric(kind)
	}
}

func (r *reader) take(kind js.TokenType, text []byte) token {
	before := r.last.kind
	if js.IsReservedWord(kind) && (before == js.DotToken || before == js.OptChainToken) {
		kind = js.IdentifierToken
	}
	t := token{kind, text, len(r.open), r.place}
	switch kind {
	case js.OpenParenToken, js.OpenBracketToken:
		heads := slices.Contains([]js.TokenType{js.IfToken, js.ForToken, js.WhileToken, js.SwitchToken, js.CatchToken, js.WithToken}, before)
		r.open = append(r.open, bracket{r.place, heads, r.endsOperand()})
	case js.FunctionToken:
		if before == js.NotToken || before == js.OpenParenToken && !r.open[len(r.open)-1].calls {
			r.immediate = len(r.open) + 1
		}
	case js.OpenBraceToken:
		r.open = append(r.open, bracket{outer: r.place})
		r.place.guarded = r.place.guarded || before == js.TryToken
		if r.immediate == len(r.open) {
			r.immediate = 0
		} else if before == js.ArrowToken || before == js.CloseParenToken && !r.closed.heads {
			r.place.deferred = true
		}
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken:
		if last := len(r.open) - 1; last >= 0 {
			r.closed, r.open = r.open[last], r.open[:last]
			r.place = r.closed.outer
			t.depth, t.place = last, r.place
		}
	}
	r.last = t
	return t
}

// Compact returns source without its comments, and with a space only between words.
func Compact(source []byte) []byte {
	var out []byte
	afterWord := false
	for t := range tokens(source) {
		isWord := t.isName() || js.IsNumeric(t.kind)
		if isWord && afterWord {
			out = append(out, ' ')
		}
		out, afterWord = append(out, t.text...), isWord
	}
	return out
}
