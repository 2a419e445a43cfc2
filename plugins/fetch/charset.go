package main

import (
	"bytes"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// maxPrescan is how far a declaration is looked for. The standard says 1 KiB,
// but browsers honour a later one, and so pages have them.
const maxPrescan = 64 << 10

// decode returns a body as UTF-8. Its charset is given by its byte order mark,
// else the Content-Type header, else its own markup, else a guess.
func decode(body []byte, contentType string, markup bool) string {
	enc, _, certain := charset.DetermineEncoding(body, contentType)
	if !certain {
		enc = nil
		if markup {
			enc = declaredEncoding(body[:min(len(body), maxPrescan)])
		}
	}
	if enc == nil && !utf8.Valid(body) && !mostlyUTF8(body) {
		enc = charmap.Windows1252
	}
	if enc != nil {
		if decoded, err := enc.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	return strings.ToValidUTF8(strings.TrimPrefix(string(body), "\ufeff"), "\ufffd")
}

// mostlyUTF8 tells UTF-8 with a stray byte from text in a legacy encoding.
func mostlyUTF8(body []byte) bool {
	balance := 0
	for _, r := range string(body) {
		if r == utf8.RuneError {
			balance--
		} else if r >= utf8.RuneSelf {
			balance++
		}
	}
	return balance > 0
}

// declaredEncoding finds a meta tag's or an XML declaration's charset.
func declaredEncoding(head []byte) encoding.Encoding {
	tokens := html.NewTokenizer(bytes.NewReader(head))
	for tokens.Next() != html.ErrorToken {
		enc, name := charset.Lookup(declaredIn(tokens.Token()))
		if strings.HasPrefix(name, "utf-16") {
			return encoding.Nop // it was just read as ASCII, so it is not UTF-16
		}
		if enc != nil {
			return enc
		}
	}
	return nil
}

func declaredIn(token html.Token) string {
	if token.Type == html.CommentToken && strings.HasPrefix(token.Data, "?xml") {
		_, rest, _ := strings.Cut(strings.ReplaceAll(token.Data, "'", `"`), `encoding="`)
		name, _, _ := strings.Cut(rest, `"`)
		return name
	}
	if token.Data != "meta" {
		return ""
	}
	if strings.EqualFold(attribute(token.Attr, "http-equiv"), "content-type") {
		if _, params, _ := mime.ParseMediaType(attribute(token.Attr, "content")); params["charset"] != "" {
			return params["charset"]
		}
	}
	return attribute(token.Attr, "charset")
}
