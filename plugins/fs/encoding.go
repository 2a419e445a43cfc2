package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"
	"unsafe"

	textencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// sniffLength is how far into a file git, too, looks for a zero byte.
const sniffLength = 8000

var errBinary = errors.New("it is a binary file, not text; read_media_file returns it as it is")

func looksBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), sniffLength)], 0) >= 0
}

// An encoding is how a file's bytes stand for text. The zero value is plain UTF-8.
type encoding struct {
	mark  string                // the byte order mark that the file starts with
	codec textencoding.Encoding // nil for UTF-8
	utf16 bool
}

// codecs are the values of read_text_file's encoding. Package htmlindex would
// add a megabyte of tables to the module.
var codecs = map[string]textencoding.Encoding{
	"utf-16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf-16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"windows-1250": charmap.Windows1250, "windows-1251": charmap.Windows1251, "windows-1252": charmap.Windows1252,
	"iso-8859-1": charmap.ISO8859_1, "iso-8859-2": charmap.ISO8859_2, "iso-8859-15": charmap.ISO8859_15,
	"koi8-r": charmap.KOI8R, "macintosh": charmap.Macintosh,
}

// detectEncoding judges a file by its first bytes. named is the caller's
// choice for a file that does not say, or "".
func detectEncoding(head []byte, named string) (encoding, error) {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return encoding{}, errors.New("it is in UTF-32, which is not supported; save it as UTF-8")
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return encoding{mark: "\xef\xbb\xbf"}, nil
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return encoding{"\xff\xfe", codecs["utf-16le"], true}, nil
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return encoding{"\xfe\xff", codecs["utf-16be"], true}, nil
	case named == "utf-16le" || named == "" && startsInUTF16(head, binary.LittleEndian):
		return encoding{"", codecs["utf-16le"], true}, nil
	case named == "utf-16be" || named == "" && startsInUTF16(head, binary.BigEndian):
		return encoding{"", codecs["utf-16be"], true}, nil
	}
	return encoding{codec: codecs[named]}, nil
}

// startsInUTF16 recognises UTF-16 without a mark when its first characters are
// all printable Latin ones, which no other text and hardly any binary file resembles.
func startsInUTF16(head []byte, order binary.ByteOrder) bool {
	const units = 32
	for i := 0; i+1 < min(len(head), 2*units); i += 2 {
		if c := order.Uint16(head[i:]); c > 0xff || c < ' ' && c != '\n' && c != '\r' && c != '\t' {
			return false
		}
	}
	return len(head) >= 4
}

// decodeFile returns the text of a whole file, which may share data's memory.
func decodeFile(data []byte, named string) (string, encoding, error) {
	e, err := detectEncoding(data, named)
	if err != nil {
		return "", e, err
	}
	text, err := e.decode(data[len(e.mark):])
	return text, e, err
}

// decode returns the text of whole lines that follow the mark, or says why they
// are not text. It never substitutes a character.
func (e encoding) decode(data []byte) (string, error) {
	switch {
	case !e.utf16 && looksBinary(data):
		return "", errBinary
	case e.codec == nil && !utf8.Valid(data):
		return "", notUTF8(data)
	case e.codec == nil:
		return asString(data), nil
	}
	text, err := e.codec.NewDecoder().Bytes(data)
	if err != nil || bytes.Contains(text, []byte("\ufffd")) && !bytes.Equal(encoding{codec: e.codec}.encode(asString(text)), data) {
		if e.utf16 {
			return "", errors.New("it starts as UTF-16 but is not valid UTF-16; read_media_file returns it as it is")
		}
		return "", fmt.Errorf("it is not in %s, which lacks one of its bytes; try another encoding", e.codec)
	}
	if e.utf16 && bytes.IndexByte(text, 0) >= 0 {
		return "", errBinary
	}
	return asString(text), nil
}

func notUTF8(data []byte) error {
	for {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size <= 1 {
			return fmt.Errorf("it is not UTF-8 (byte 0x%02X is invalid there); save it as UTF-8, or give read_text_file its encoding, such as windows-1252", data[0])
		}
		data = data[size:]
	}
}

// encode is the inverse of decodeFile.
func (e encoding) encode(text string) []byte {
	if e.codec != nil {
		text, _ = e.codec.NewEncoder().String(text) // only UTF-16 is written back, and it has every character
	}
	return asBytes(e.mark + text)
}

// asString and asBytes share memory, since a copy of a large file costs as much
// as reading it. The bytes must not change while the string is in use.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func asBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
