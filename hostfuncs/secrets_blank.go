package hostfuncs

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// blanked stands where a secret was. It needs no escaping in JSON, HTML, a
	// URL or a header.
	blanked = "***"
	// MinSecretLength is the shortest value that is blanked. Blanking a shorter
	// one would wreck ordinary text, and reveal the value by where it struck.
	MinSecretLength = 4
	// minEncodedLength keeps encoded forms from matching other data by chance.
	minEncodedLength = 8
	// maxOverlap bounds the work spent on a value such as "aaaa…", whose start
	// recurs within it: that much of its start is blanked whatever follows.
	maxOverlap = 256
)

// spellings lists the forms in which a server is likely to echo a value, apart
// from escapes of single characters, which escapedText reads.
func spellings(value string) []string {
	if len(value) < MinSecretLength {
		return nil
	}
	inGo := strconv.Quote(value)
	forms := []string{value, inGo[1 : len(inGo)-1]}
	if len(value) < minEncodedLength {
		return forms
	}
	// A server may pack the whole URL that it was sent into a redirect's state.
	for _, sent := range []string{value, url.QueryEscape(value)} {
		inHex := hex.EncodeToString([]byte(sent))
		forms = append(forms, inHex, strings.ToUpper(inHex))
		// Inside longer base64 text the value starts at one of three offsets.
		// Only the digits that depend on the value alone are predictable.
		for offset := range 3 {
			data := append(make([]byte, offset), sent...)
			from, to := (offset*8+5)/6, len(data)*8/6
			forms = append(forms, base64.StdEncoding.EncodeToString(data)[from:to], base64.URLEncoding.EncodeToString(data)[from:to])
		}
	}
	return forms
}

// A blanker replaces secrets in text. It is immutable, and nil blanks nothing.
type blanker struct {
	// forms lists, for each byte, the forms that can start with it unescaped.
	forms [256][]form
	// lower has the same forms in lower case.
	lower *blanker
}

// A form is a spelling, and how many of its bytes make a match.
type form struct {
	text   string
	enough int
}

func newBlanker(values []string) *blanker {
	var forms []string
	for _, value := range values {
		forms = append(forms, spellings(value)...)
	}
	if len(forms) == 0 {
		return nil
	}
	b := &blanker{lower: new(blanker)}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		b.add(form)
		b.lower.add(strings.ToLower(form))
	}
	return b
}

func (b *blanker) add(text string) {
	f := form{text, len(text)}
	if len(text) > maxOverlap && strings.Contains(text[1:], text[:maxOverlap]) {
		f.enough = maxOverlap
	}
	for first := range b.forms {
		if sameChar(rune(first), rune(text[0])) {
			b.forms[first] = append(b.forms[first], f)
		}
	}
}

func (b *blanker) blank(text string) string {
	if b == nil {
		return text
	}
	out, _ := b.blankPart(text, true)
	return out
}

// holds reports whether text has a form in any letter case, which a header's
// name does not keep.
func (b *blanker) holds(text string) bool {
	text = strings.ToLower(text)
	return b != nil && b.lower.blank(text) != text
}

// blankError keeps err as it is unless it quotes a secret, as a complaint
// about a malformed response can.
func (b *blanker) blankError(err error) error {
	if err == nil {
		return nil
	}
	if text := b.blank(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// blankPart blanks text. Unless it is the last part, rest is the tail that more
// text could turn into a secret.
func (b *blanker) blankPart(text string, last bool) (out, rest string) {
	var built strings.Builder
	t, done, at := &escapedText{text: text}, 0, 0
	for at < len(text) {
		if len(b.forms[text[at]]) == 0 && !startsEscape(rune(text[at])) {
			at++
			continue
		}
		end := b.secretEnd(t, at)
		if t.starved && !last {
			break
		}
		if end > at {
			built.WriteString(text[done:at])
			built.WriteString(blanked)
			done = end
		}
		at = max(end, at+1)
	}
	if done == 0 {
		return text[:at], text[at:]
	}
	built.WriteString(text[done:at])
	return built.String(), text[at:]
}

// secretEnd returns where the longest secret that starts at an offset ends, or
// that offset if none does.
func (b *blanker) secretEnd(t *escapedText, at int) int {
	longest := at
	c, next := t.char(at, 0)
	for depth, tried := 0, -1; ; depth++ {
		if first := firstByte(c); int(first) != tried {
			tried = int(first)
			for _, form := range b.forms[first] {
				// Most candidates fail at their second byte.
				if depth == 0 && next < len(t.text) && !startsEscape(c) && !startsEscape(rune(t.text[next])) && !sameChar(rune(t.text[next]), rune(form.text[1])) {
					continue
				}
				if matched, end := t.match(at, form.text); matched >= form.enough {
					longest = max(longest, end)
				}
			}
		}
		if depth == maxEscapeDepth || !startsEscape(c) {
			return longest
		}
		c, next = t.unescape(c, next, depth)
	}
}

// firstByte returns the first byte of a character that an escapedText read.
func firstByte(c rune) byte {
	if c < 0 {
		return byte(-c)
	}
	var encoded [utf8.UTFMax]byte
	utf8.EncodeRune(encoded[:], c)
	return encoded[0]
}

// reader blanks a stream, however its reads cut it. It passes on whole lines,
// which keeps event streams flowing. If it held back only what could start a
// secret, a guest with a server of its own could guess one a byte at a time.
func (b *blanker) reader(source io.Reader) io.Reader {
	if b == nil {
		return source
	}
	return &blankingReader{blanker: b, source: source}
}

type blankingReader struct {
	blanker *blanker
	source  io.Reader
	held    []byte // read, and not yet blanked
	ready   string // blanked and not yet delivered
	err     error
}

func (r *blankingReader) Read(p []byte) (int, error) {
	for r.ready == "" && r.err == nil && len(p) > 0 {
		var n int
		n, r.err = r.source.Read(p)
		r.held = append(r.held, p[:n]...)
		// A broken stream keeps its unfinished line.
		end, last := len(r.held), errors.Is(r.err, io.EOF)
		lineEnd := bytes.LastIndexAny(p[:n], "\r\n")
		if !last {
			end += lineEnd + 1 - n
		}
		if last || lineEnd >= 0 {
			var rest string
			r.ready, rest = r.blanker.blankPart(string(r.held[:end]), last)
			r.held = r.held[end-len(rest):]
		}
		clear(p[:n])
	}
	n := copy(p, r.ready)
	if r.ready = r.ready[n:]; r.ready != "" {
		return n, nil
	}
	return n, r.err
}
