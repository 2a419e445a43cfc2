package textfile

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text without its byte order mark. It reads UTF-8,
// and UTF-16 that has a mark; anything else is an error. Line ends are kept.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return "", fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", 1+bytes.Count(text, []byte("\n")))
	}
	return string(text), nil
}

// DecodeLossy is Decode with U+FFFD in place of each byte that is not text.
func DecodeLossy(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text)
}
