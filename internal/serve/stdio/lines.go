package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// MaxLine bounds one message from the client. It leaves room for writing a
// file of several megabytes in one call.
const MaxLine = 16 << 20

// readBuffer matches a Linux pipe, so that one read can empty it.
const readBuffer = 64 << 10

// keptOfLongLine is enough of a refused line to find the id at either end.
const keptOfLongLine = 256

// A longLineError reports a line that was skipped for its length.
type longLineError struct{ head, tail []byte }

func (*longLineError) Error() string {
	return "the message is larger than 16 MiB; send less in one request"
}

// A lineReader splits its input into lines of at most limit bytes.
type lineReader struct {
	in    *bufio.Reader
	limit int
}

func newLineReader(in io.Reader, limit int) *lineReader {
	return &lineReader{bufio.NewReaderSize(in, readBuffer), limit}
}

// next returns the next line that is not blank, without a byte order mark or
// surrounding space. The caller owns it. After a *longLineError the reader is
// at the start of the following line.
func (r *lineReader) next() ([]byte, error) {
	for {
		line, err := r.raw()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\xef\xbb\xbf")))
		if len(line) > 0 {
			return line, nil // An error will come again, after this last line.
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *lineReader) raw() ([]byte, error) {
	var line []byte
	for {
		part, err := r.in.ReadSlice('\n')
		line = append(line, bytes.TrimSuffix(part, []byte("\n"))...)
		more := errors.Is(err, bufio.ErrBufferFull)
		if len(line) > r.limit {
			return nil, r.skip(line, more)
		}
		if !more {
			return line, err
		}
	}
}

// skip discards the rest of a line that began with start.
func (r *lineReader) skip(start []byte, more bool) error {
	long := &longLineError{head: bytes.Clone(start[:min(len(start), keptOfLongLine)])}
	keep := func(part []byte) {
		tail := append(long.tail, part[max(0, len(part)-keptOfLongLine):]...)
		long.tail = tail[max(0, len(tail)-keptOfLongLine):]
	}
	keep(start)
	for more {
		part, err := r.in.ReadSlice('\n')
		keep(part)
		more = errors.Is(err, bufio.ErrBufferFull)
	}
	return long
}
