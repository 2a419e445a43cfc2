package row

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// An Index finds the rows of a Store that may equal a key. It errs towards a
// match, under any affinity and built-in collation, and SQLite checks each row.
// It takes up to 20 bytes of memory for a row.
type Index struct {
	store   *Store
	first   []int32 // for each bucket, an index into entries; 0 is none
	entries []entry
}

type entry struct {
	hash, offset uint32
	next         int32
}

// Index indexes some of the store's columns. A row has width columns.
func (s *Store) Index(width int, key []int) (*Index, error) {
	x := &Index{store: s, first: make([]int32, 1<<bits.Len(uint(s.Rows))), entries: make([]entry, 1, s.Rows+2)}
	values := make([]Value, width)
	err := s.Each(values, func(offset int64) error {
		x.entries = append(x.entries, entry{hash: hash(values, key), offset: uint32(offset)})
		return nil
	})
	// Backwards, so that matches come in the order of the file.
	for i := len(x.entries) - 1; i > 0; i-- {
		bucket := x.bucket(x.entries[i].hash)
		x.entries[i].next, *bucket = *bucket, int32(i)
	}
	x.entries = append(x.entries, entry{offset: uint32(s.file.Size())})
	return x, err
}

func (x *Index) bucket(hash uint32) *int32 { return &x.first[int(hash)&(len(x.first)-1)] }

// Find returns the rows that may have those values in the columns of the key.
func (x *Index) Find(values []Value, key []int) Batches {
	want := hash(values, key)
	i := *x.bucket(want)
	return func(buf []byte) ([]byte, error) {
		for i != 0 && x.entries[i].hash != want {
			i = x.entries[i].next
		}
		if i == 0 {
			return buf[:0], nil
		}
		start, end := x.entries[i].offset, x.entries[i+1].offset
		i = x.entries[i].next
		return x.store.read(buf, int64(start), int(end-start))
	}
}

func hash(values []Value, key []int) uint32 {
	var sum uint64
	for _, c := range key {
		sum = (sum ^ hashValue(&values[c])) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	return uint32(sum)
}

func hashValue(v *Value) uint64 {
	switch v.Kind {
	case Null:
		return 1 << 63
	case Int:
		return uint64(v.Int)
	case Real:
		return hashFloat(v.Real)
	}
	if text := bytes.TrimSpace(v.Text); len(text) > 0 && len(bytes.TrimLeft(text, "0123456789+-.eE")) == 0 {
		if i, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return uint64(i)
		}
		// Long ids stay text: as floats, they would share a few buckets.
		if f, err := strconv.ParseFloat(string(text), 64); err == nil && bytes.ContainsAny(text, ".eE") {
			return hashFloat(f)
		}
	}
	sum := uint64(14695981039346656037)
	for _, c := range bytes.TrimRight(v.Text, " ") {
		sum = (sum ^ uint64(c|0x20)) * 1099511628211
	}
	return sum
}

func hashFloat(f float64) uint64 {
	if f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return uint64(int64(f))
	}
	return math.Float64bits(f)
}
