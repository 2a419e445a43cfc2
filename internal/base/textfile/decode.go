package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text without its byte order mark. It reads UTF-8,
// and UTF-16 that has a mark; anything else is an error. Line ends are kept.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fmt.Errorf("the file is not text (%w): save it as UTF-8", err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file has NUL bytes, so it is binary or UTF-16 without a byte order mark: save it as UTF-8")
	}
	line := 0
	for content := range bytes.Lines(text) {
		if line++; !utf8.Valid(content) {
			return "", fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", line)
		}
	}
	return string(text), nil
}
