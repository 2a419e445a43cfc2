package linediff

import (
	"cmp"
	"slices"
	"strings"
)

// Identical is the similarity of a text with itself.
const Identical = 60000

// IsBinary is git's test of whether a file has no lines to show.
func IsBinary(text string) bool { return strings.IndexByte(text[:min(len(text), 8000)], 0) >= 0 }

// A Sketch says how many bytes of a text lie in which lines, in any order.
type Sketch struct {
	size   int
	pieces []piece // by hash
}

type piece struct{ hash, bytes uint32 }

// NewSketch cuts text at line ends and every 64 bytes, and hashes each piece as git does.
func NewSketch(text string) *Sketch {
	const maxPiece, buckets = 64, 107927
	sizes, binary := map[uint32]uint32{}, IsBinary(text)
	var low, high, n uint32
	for i := range len(text) {
		c := text[i]
		if c == '\r' && !binary && strings.HasPrefix(text[i+1:], "\n") {
			continue
		}
		low, high = (low<<7^high>>25)+uint32(c), high<<7^low>>25
		if n++; n == maxPiece || c == '\n' || i == len(text)-1 {
			sizes[(low+high*0x61)%buckets] += n
			low, high, n = 0, 0, 0
		}
	}
	s := &Sketch{size: len(text), pieces: make([]piece, 0, len(sizes))}
	for hash, size := range sizes {
		s.pieces = append(s.pieces, piece{hash, size})
	}
	slices.SortFunc(s.pieces, func(a, b piece) int { return cmp.Compare(a.hash, b.hash) })
	return s
}

// Similarity returns the share of the larger text that both have, out of Identical.
// It may return 0 for anything under a half.
func (s *Sketch) Similarity(other *Sketch) int {
	larger, shared := max(s.size, other.size), 0
	if larger == 0 || 2*min(s.size, other.size) < larger {
		return 0
	}
	for a, b := s.pieces, other.pieces; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0].hash < b[0].hash:
			a = a[1:]
		case a[0].hash > b[0].hash:
			b = b[1:]
		default:
			shared += int(min(a[0].bytes, b[0].bytes))
			a, b = a[1:], b[1:]
		}
	}
	return shared * Identical / larger
}
