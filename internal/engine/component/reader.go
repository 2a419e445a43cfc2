package component

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// A refusal is the panic that ends decoding, validation or linking. [Parse] recovers it.
type refusal struct{ error }

// An invalidity is a refusal that Parse completes with the place.
type invalidity string

func invalid(format string, args ...any) { panic(invalidity(fmt.Sprintf(format, args...))) }

func unsupported(feature, evidence string) {
	panic(refusal{fmt.Errorf("the component uses %s (%s), which mcprun does not run; build it for WASI 0.2, without that feature", feature, evidence)})
}

// The features that a component may be built with, and we lack.
const (
	featureAsync        = "async, as in WASI 0.3"
	featureErrorContext = "error contexts, as in WASI 0.3"
	featureThreads      = "threads"
	featureValues       = "value definitions and start functions"
	featureGC           = "garbage collection"
	featureExceptions   = "exception handling"
	featureMemory64     = "64-bit memory"
)

// bound refuses a component that has over limit of something.
func bound(what string, n, limit int) {
	if n > limit {
		panic(refusal{fmt.Errorf("the component is too large: it passes the limit of %d %s", limit, what)})
	}
}

// A budget counts the steps that one component has taken.
type budget struct{ steps int }

func (b *budget) spend(steps int) {
	b.steps += steps
	bound("steps to check and link its types and instances", b.steps, maxSteps)
}

// A reader decodes data up to end, which is that of the innermost section.
type reader struct {
	data     []byte
	pos, end int
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(r.end-r.pos) {
		invalid("it is cut short")
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos]
}

func (r *reader) byte() byte { return r.bytes(1)[0] }

func (r *reader) peek() byte {
	b := r.byte()
	r.pos--
	return b
}

func (r *reader) u32() uint32 {
	n, size := binary.Uvarint(r.data[r.pos:min(r.end, r.pos+binary.MaxVarintLen32)])
	if size <= 0 || n > math.MaxUint32 {
		invalid("a number is cut short or does not fit in 32 bits")
	}
	r.pos += size
	return uint32(n)
}

// count reads the length of a vector, every entry of which takes a byte at least.
func (r *reader) count() int {
	n := r.u32()
	if uint64(n) > uint64(r.end-r.pos) {
		invalid("it declares %d entries in %d bytes", n, r.end-r.pos)
	}
	return int(n)
}

func (r *reader) name() string {
	name := r.bytes(r.u32())
	if bound("bytes in a name", len(name), maxName); !utf8.Valid(name) {
		invalid("a name is not UTF-8")
	}
	return string(name)
}

// choice reads a byte below n.
func (r *reader) choice(what string, n byte) byte {
	b := r.byte()
	if b >= n {
		unknown(what, b)
	}
	return b
}

// present reads whether an optional part follows.
func (r *reader) present() bool { return r.choice("mark of an optional part", 2) == 1 }

func (r *reader) expect(what string, want byte) {
	if b := r.byte(); b != want {
		unknown(what, b)
	}
}

func unknown(what string, b byte) { invalid("0x%02x is no %s", b, what) }

// an puts the article before a sort or a kind.
func an(noun fmt.Stringer) string {
	if strings.ContainsAny(noun.String()[:1], "eio") {
		return "an " + noun.String()
	}
	return "a " + noun.String()
}

// at returns an entry of an index space.
func at[T any](space []T, s sort, index uint32) T {
	if uint64(index) >= uint64(len(space)) {
		invalid("it names %s %d, and has only %d", s, index, len(space))
	}
	return space[index]
}
