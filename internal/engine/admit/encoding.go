package admit

import (
	"encoding/binary"
	"fmt"
	"unicode/utf8"
)

// A reader decodes the binary format. Its first failure sticks and empties it,
// so that a caller checks once, at the end.
type reader struct {
	data []byte
	pos  int
	err  error
}

func (r *reader) left() int { return len(r.data) - r.pos }

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.pos = len(r.data)
}

func (r *reader) malformed(format string, args ...any) {
	if r.err == nil {
		r.fail(&malformedError{problem: fmt.Sprintf(format, args...)})
	}
}

// finish returns the reader's failure. Unread bytes are one.
func (r *reader) finish() error {
	if r.left() > 0 {
		r.malformed("%d bytes follow its end", r.left())
	}
	return r.err
}

func (r *reader) byte() byte {
	if r.pos >= len(r.data) {
		r.malformed("it ends too early")
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(r.left()) {
		r.malformed("it is cut short: %d bytes are declared and %d follow", n, r.left())
		return nil
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos : r.pos]
}

func (r *reader) u32() uint32 {
	var n uint32
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if shift == 28 && b > 0x0f {
			r.malformed("a number does not fit in 32 bits")
			return 0
		}
		n |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

// signed reads a signed LEB128 number of at most the given width.
func (r *reader) signed(bits int) int64 {
	var n int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.byte()
		n |= int64(b&0x7f) << shift
		if b >= 0x80 {
			continue
		}
		last := int64(int8(b<<1) >> 1)
		if used := bits - shift; used < 7 && last>>(used-1) != 0 && last>>(used-1) != -1 {
			break
		}
		return n | last<<shift
	}
	r.malformed("a number does not fit in %d bits", bits)
	return 0
}

// count reads the length of a vector. Every entry takes a byte at least, which
// is what stops a 15-byte module from asking for gigabytes.
func (r *reader) count(what string, limit uint32) uint32 {
	n := r.u32()
	switch {
	case uint64(n) > uint64(r.left()):
		r.malformed("it declares %d %s in %d bytes", n, what, r.left())
	case n > limit:
		r.fail(errTooMany(what, uint64(n), uint64(limit)))
	default:
		return n
	}
	return 0
}

// index reads an index below n. One at or above n could name what the pass adds.
func (r *reader) index(what string, n int) uint32 {
	i := r.u32()
	if uint64(i) >= uint64(n) {
		r.malformed("it names %s %d, and has only %d", what, i, n)
		return 0
	}
	return i
}

func (r *reader) name() string {
	b := r.bytes(r.count("bytes in a name", maxName))
	if !utf8.Valid(b) {
		r.malformed("a name is not UTF-8")
	}
	return string(b)
}

func appendU32(b []byte, n uint32) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendLen(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendSigned(b []byte, n int64) []byte {
	for n < -64 || n > 63 {
		b = append(b, byte(n)|0x80)
		n >>= 7
	}
	return append(b, byte(n)&0x7f)
}

func appendSized[T string | []byte](b []byte, content T) []byte {
	return append(appendLen(b, len(content)), content...)
}

// appendSection appends a section, unless it has no content.
func appendSection(b []byte, id byte, content []byte) []byte {
	if len(content) == 0 {
		return b
	}
	return appendSized(append(b, id), content)
}
