package row

import (
	"slices"

	"github.com/mcprun/mcprun/plugins/data/scratch"
)

// BatchSize is how many bytes of rows are worth one read, write or switch of goroutines.
const BatchSize = 64 << 10

// A Store keeps some columns of a table, so that its file is parsed only once.
type Store struct {
	Columns []int
	Rows    int
	file    *scratch.File
}

// Collect runs a scan into file.
func Collect(file *scratch.File, scan Scan, columns []int) (*Store, error) {
	s := &Store{Columns: columns, file: file}
	var batch []byte
	flush := func() error {
		_, err := file.WriteAt(batch, file.Size())
		batch = batch[:0]
		return err
	}
	err := scan(columns, func(values []Value) error {
		s.Rows++
		if batch = Append(batch, values, columns); len(batch) < BatchSize {
			return nil
		}
		return flush()
	})
	if err != nil {
		return nil, err
	}
	return s, flush()
}

// read fills buf with the whole rows in about size bytes from offset: one at least.
func (s *Store) read(buf []byte, offset int64, size int) ([]byte, error) {
	if size = int(min(int64(size), s.file.Size()-offset)); size == 0 {
		return buf[:0], nil
	}
	buf = slices.Grow(buf[:0], size)[:size]
	if _, err := s.file.ReadAt(buf, offset); err != nil {
		return nil, err
	}
	if firstSize(buf) > size {
		return s.read(buf, offset, firstSize(buf))
	}
	end := 0
	for end+sizeBytes <= size && end+firstSize(buf[end:]) <= size {
		end += firstSize(buf[end:])
	}
	return buf[:end], nil
}

// Batches returns the next encoded rows each time that it is called, in buf if
// they fit, and none at the end.
type Batches func(buf []byte) ([]byte, error)

// All returns every row.
func (s *Store) All() Batches {
	var offset int64
	return func(buf []byte) ([]byte, error) {
		buf, err := s.read(buf, offset, BatchSize)
		offset += int64(len(buf))
		return buf, err
	}
}

// Each decodes every row into values.
func (s *Store) Each(values []Value, each func(offset int64) error) error {
	var offset int64
	var buf []byte
	for next := s.All(); ; {
		var err error
		if buf, err = next(buf); len(buf) == 0 {
			return err
		}
		for rest := buf; len(rest) > 0; {
			size := firstSize(rest)
			rest = Decode(rest, values, s.Columns)
			if err := each(offset); err != nil {
				return err
			}
			offset += int64(size)
		}
	}
}
