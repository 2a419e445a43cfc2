package pdf

import (
	"bytes"

	"github.com/mcprun/mcprun/plugins/formats/pdf/font"
	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// maxOperands is more than the longest line of text has letters.
const maxOperands = 1 << 16

// An interpreter runs one content stream.
type interpreter struct {
	*canvas
	lexer     object.Lexer
	resources object.Value
	fonts     map[string]*font.Font

	// The operands. Each string is in strings, and comes after some of the numbers.
	numbers    []float64
	pieces     []piece
	strings    []byte
	name       []byte
	properties object.Value
	picture    int // where an inline picture's description starts
}

type piece struct{ numbers, end int }

func (c *canvas) run(content []byte, resources object.Value) {
	in := interpreter{canvas: c, lexer: object.Lexer{Data: content}, resources: resources, fonts: map[string]*font.Font{}}
	if !c.file.Spend(1 << 10) { // its bytes were counted as they were read
		return
	}
	for l := &in.lexer; ; {
		switch token := l.Next(); token {
		case object.EOF:
			return
		case object.Number:
			if len(in.numbers) < maxOperands {
				in.numbers = append(in.numbers, l.Number)
			}
		case object.String:
			if len(in.pieces) < maxOperands {
				in.strings = append(in.strings, l.Text...)
				in.pieces = append(in.pieces, piece{len(in.numbers), len(in.strings)})
			}
		case object.Name:
			in.name = append(in.name[:0], l.Text...)
		case object.DictStart:
			in.properties = l.Value(token)
		case object.Keyword:
			if in.operate(l.Text); c.crowded || c.file.Err() != nil {
				return
			}
			in.numbers, in.pieces, in.strings = in.numbers[:0], in.pieces[:0], in.strings[:0]
		}
	}
}

// number returns an operand, counted back from the last, which is 1.
func (in *interpreter) number(back int) float64 {
	if back > len(in.numbers) {
		return 0
	}
	return in.numbers[len(in.numbers)-back]
}

func (in *interpreter) matrix() matrix {
	if len(in.numbers) < 6 {
		return identity
	}
	n := in.numbers[len(in.numbers)-6:]
	return matrix{n[0], n[1], n[2], n[3], n[4], n[5]}
}

func (in *interpreter) resource(kind string) object.Value {
	return in.resources.Key(kind).Key(string(in.name))
}

func (in *interpreter) operate(operator []byte) {
	if operator[0] == 'T' && len(operator) == 2 {
		in.operateOnText(operator[1])
		return
	}
	switch string(operator) {
	case "q":
		if len(in.saved) < maxSaved {
			in.saved = append(in.saved, in.state)
		}
	case "Q":
		if last := len(in.saved) - 1; last >= 0 {
			in.state, in.saved = in.saved[last], in.saved[:last]
		}
	case "cm":
		in.transform = in.matrix().then(in.transform)
	case "BT":
		in.text, in.line = identity, identity
	case `"`:
		in.wordSpacing, in.letterSpacing = in.number(2), in.number(1)
		fallthrough
	case "'":
		in.moveText(0, -in.leading)
		in.show(in.strings)
	case "gs":
		if pair := in.resource("ExtGState").Key("Font"); pair.Exists() {
			in.font, in.size = in.loadFont(pair.Index(0)), pair.Index(1).Float()
		}
	case "Do":
		in.drawObject(in.resource("XObject"), in.resources)
	case "BI":
		in.picture = in.lexer.At
	case "ID":
		in.drawPicture()
		skipPicture(&in.lexer, in.picture)
	case "BMC":
		in.beginMark(object.Value{})
	case "BDC":
		if !in.properties.Exists() {
			in.properties = in.resource("Properties")
		}
		in.beginMark(in.properties)
		in.properties = object.Value{}
	case "EMC":
		in.endMark()
	default:
		in.operateOnPath(operator)
	}
}

func (in *interpreter) operateOnText(operator byte) {
	switch operator {
	case 'j':
		in.show(in.strings)
	case 'J':
		start, used := 0, 0
		for _, p := range append(in.pieces, piece{len(in.numbers), len(in.strings)}) {
			for ; used < p.numbers; used++ {
				in.advance(-in.numbers[used] / 1000 * in.size)
			}
			if p.end > start {
				in.show(in.strings[start:p.end])
			}
			start = p.end
		}
	case 'f':
		f := in.fonts[string(in.name)]
		if f == nil {
			f = in.loadFont(in.resource("Font"))
			in.fonts[string(in.name)] = f
		}
		in.font, in.size = f, in.number(1)
	case 'D':
		in.leading = -in.number(1)
		fallthrough
	case 'd':
		in.moveText(in.number(2), in.number(1))
	case '*':
		in.moveText(0, -in.leading)
	case 'm':
		in.line = in.matrix()
		in.text = in.line
	case 'c':
		in.letterSpacing = in.number(1)
	case 'w':
		in.wordSpacing = in.number(1)
	case 'z':
		in.stretch = in.number(1) / 100
	case 'L':
		in.leading = in.number(1)
	case 's':
		in.rise = in.number(1)
	case 'r':
		in.invisible = in.invisible || in.number(1) == 3 // what OCR leaves over a scan
	}
}

// skipPicture passes over the data of an inline picture, whose length is not
// stated. It ends at an "EI" that is followed by text.
func skipPicture(l *object.Lexer, start int) {
	if description := l.Data[max(start, l.At-500):l.At]; bytes.Contains(description, []byte("/A85")) || bytes.Contains(description, []byte("/ASCII85")) {
		l.At += max(bytes.Index(l.Data[l.At:], []byte("~")), 0)
	}
	for {
		i := bytes.Index(l.Data[l.At:], []byte("EI"))
		if i < 0 {
			l.At = len(l.Data)
			return
		}
		l.At += i + len("EI")
		after := l.Data[l.At:min(l.At+10, len(l.Data))]
		binary := bytes.ContainsFunc(after, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\r' && r != '\t' })
		if len(after) == 0 || object.IsSpace(after[0]) && !binary {
			return
		}
	}
}
