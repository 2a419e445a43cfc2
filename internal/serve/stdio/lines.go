package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

// readBuffer matches a Linux pipe, so that one read can empty it.
const readBuffer = 64 << 10

// A longLineError reports a line that was skipped for its length.
type longLineError struct{ intake.Survey }

func (*longLineError) Error() string { return "the line is too long" }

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
		if len(line)+len(part) > cap(line) {
			line = slices.Grow(line, len(line)) // append would copy a long line twenty times.
		}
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
	long := new(longLineError)
	_, _ = long.Write(start) // It cannot fail.
	for more {
		part, err := r.in.ReadSlice('\n')
		_, _ = long.Write(part)
		more = errors.Is(err, bufio.ErrBufferFull)
	}
	long.End()
	return long
}
