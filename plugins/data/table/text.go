package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readSize keeps the calls to the host few.
const readSize = 256 << 10

// A notUTF8 is the error of a line that is in another encoding.
type notUTF8 struct{ line int }

func (e *notUTF8) Error() string { return fmt.Sprintf("line %d is not UTF-8", e.line) }

// A textFile is decoded by its byte order mark, else by its encoding.
type textFile struct {
	path     string
	encoding encoding.Encoding
	progress func(bytes int) error
	size     int64
	// early says that the latest reading has more than a buffer to go.
	early bool
}

// split gives consume the unread text until that is used up. Consume returns
// how much it used, which leaves out a record that is not yet whole.
func (f *textFile) split(consume func(data []byte, atEOF bool) (int, error)) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	text := transform.NewReader(bufio.NewReaderSize(file, readSize), unicode.BOMOverride(f.encoding.NewDecoder()))
	for buf, held := make([]byte, readSize), 0; ; {
		n, err := io.ReadFull(text, buf[held:])
		atEOF := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !atEOF {
			return err
		}
		if err := f.progress(n); err != nil {
			return err
		}
		offset, err := file.Seek(0, io.SeekCurrent)
		f.early = err == nil && offset < f.size-readSize
		used, err := consume(buf[:held+n], atEOF)
		if err != nil || atEOF {
			return err
		}
		if held = copy(buf, buf[used:]); held > len(buf)/2 {
			buf = append(buf, make([]byte, len(buf))...)
		}
	}
}
