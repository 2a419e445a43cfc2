package sandbox

import (
	"bytes"
	"encoding/json"
)

const (
	// MaxOutput bounds all that a guest returns from one call.
	MaxOutput = 64 << 20
	// outputPiece is the size from which an Output starts another piece.
	outputPiece = 256 << 10
)

// An Output collects what a guest writes. It keeps pieces, since growing one
// buffer would leave several times the output behind as garbage.
type Output struct {
	pieces [][]byte
	size   int
}

// Write panics with a *LimitError past MaxOutput, which stops the guest.
func (o *Output) Write(p []byte) (int, error) {
	if o.size += len(p); o.size > MaxOutput {
		*o = Output{}
		panic(OutputLimit())
	}
	if last := len(o.pieces) - 1; last >= 0 && len(o.pieces[last])+len(p) <= outputPiece {
		o.pieces[last] = append(o.pieces[last], p...)
	} else {
		o.pieces = append(o.pieces, bytes.Clone(p))
	}
	return len(p), nil
}

// Len returns the number of bytes held.
func (o *Output) Len() int { return o.size }

// Take empties o, and returns what it held.
func (o *Output) Take() []byte {
	pieces := o.pieces
	if *o = (Output{}); len(pieces) == 1 {
		return pieces[0]
	}
	return bytes.Join(pieces, nil)
}

// JSON encodes value, leaving <, > and & as they are. It returns nothing for a
// value that is not JSON.
func JSON(value any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
