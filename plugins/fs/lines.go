package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// chunkSize is how much of a file is looked at in one step when finding lines.
const chunkSize = 64 << 10

// A lineRange is lines first to last, counting from 1, or the last tail lines.
// Zero leaves that end open.
type lineRange struct{ first, last, tail int }

// readLines returns some lines of a file of any size, without the last one's line break.
func readLines(name string, lines lineRange, named string) (string, error) {
	source, e, done, err := openText(name, named)
	if err != nil {
		return "", err
	}
	defer done()
	start, end, err := lines.locate(source)
	if err != nil {
		return "", err
	}
	if end-start > maxRead {
		if next, _, err := skipLines(source, start, 1); err == nil && next-start > maxRead {
			return "", fmt.Errorf("one line alone has %s, and the limit is %s; search_content shows the text around a match in it", formatSize(next-start), formatSize(maxRead))
		}
		return "", fmt.Errorf("those lines have %s, and the limit is %s; ask for fewer", formatSize(end-start), formatSize(maxRead))
	}
	data := make([]byte, end-start)
	if n, err := source.ReadAt(data, start); n < len(data) {
		return "", err
	}
	text, err := e.decode(data)
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		text = strings.TrimSuffix(line, "\r")
	}
	return text, err
}

// openText returns a file's contents after any mark, in an encoding whose line
// break is one byte. Only UTF-16 has to be read whole for that.
func openText(name, named string) (source *io.SectionReader, e encoding, done func(), err error) {
	if _, err := load(name, 0); err != nil && !errors.As(err, new(tooLarge)) {
		return nil, e, nil, err // it names the cause better than an errno from os.Open
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, e, nil, err
	}
	done = func() { _ = file.Close() }
	var head [64]byte
	n, _ := file.ReadAt(head[:], 0)
	info, err := file.Stat()
	if err == nil {
		e, err = detectEncoding(head[:n], named)
	}
	if err == nil && !e.utf16 {
		mark := int64(len(e.mark))
		return io.NewSectionReader(file, mark, info.Size()-mark), e, done, nil
	}
	done()
	var text string
	if err == nil && info.Size() > maxRead {
		err = fmt.Errorf("it is in UTF-16, which is read whole, and %w; save it as UTF-8", tooLarge{int(info.Size()), maxRead})
	} else if err == nil {
		text, err = loadText(name, named)
	}
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), encoding{}, func() {}, err
}

func (r lineRange) locate(source *io.SectionReader) (start, end int64, err error) {
	if r.tail > 0 {
		start, err = startOfLast(source, r.tail)
		return start, source.Size(), err
	}
	before := max(r.first-1, 0)
	start, skipped, err := skipLines(source, 0, before)
	switch {
	case err != nil:
		return 0, 0, err
	case before > 0 && start == source.Size():
		return 0, 0, fmt.Errorf("it has only %s, so there is no line %d", plural(skipped, "line"), r.first)
	case r.last == 0:
		return start, source.Size(), nil
	}
	end, _, err = skipLines(source, start, r.last-before)
	return start, end, err
}

// skipLines returns the offset that lies count lines after from, or the end and
// how many lines there were.
func skipLines(source *io.SectionReader, from int64, count int) (offset int64, skipped int, err error) {
	buf := make([]byte, chunkSize)
	offset = from
	for at := from; skipped < count && at < source.Size(); {
		n, err := source.ReadAt(buf, at)
		if n == 0 {
			return 0, 0, err
		}
		for chunk := buf[:n]; skipped < count; skipped++ {
			i := bytes.IndexByte(chunk, '\n')
			if i < 0 {
				break
			}
			chunk = chunk[i+1:]
			offset = at + int64(n-len(chunk))
		}
		at += int64(n)
	}
	if skipped < count && offset < source.Size() {
		return source.Size(), skipped + 1, nil // the last line has no line break
	}
	return offset, skipped, nil
}

// startOfLast returns the offset of the last count lines.
func startOfLast(source *io.SectionReader, count int) (int64, error) {
	buf := make([]byte, chunkSize)
	// The final byte belongs to the last line, even if it is a line break.
	for end := source.Size() - 1; end > 0; {
		start := max(end-chunkSize, 0)
		chunk := buf[:end-start]
		if n, err := source.ReadAt(chunk, start); n < len(chunk) {
			return 0, err
		}
		for i := len(chunk) - 1; i >= 0; i-- {
			if chunk[i] == '\n' {
				if count--; count == 0 {
					return start + int64(i) + 1, nil
				}
			}
		}
		end = start
	}
	return 0, nil
}
