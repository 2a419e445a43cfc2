package office

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/plugins/formats/office/officetest"
)

func TestAFileIsNamedForWhatItIs(t *testing.T) {
	whole := officetest.Zip("word/document.xml", "<w:document/>")
	for want, file := range map[string]*bytes.Reader{
		"docx":            whole,
		"xlsx":            officetest.Zip("_rels/.rels", officetest.Links("1 officeDocument /Book/My%20Main.xml"), `book\my main.xml`, "\ufeff<workbook/>"),
		"pptx":            officetest.Zip("ppt/presentation.xml", "\xff\xfe"+strings.Join(strings.Split("<presentation/>", ""), "\x00")+"\x00"),
		"ods":             officetest.Zip("content.xml", "<d><o:body> <o:spreadsheet/></o:body></d>"),
		"needs a passwor": officetest.Zip("content.xml", "\x01\x02", "META-INF/manifest.xml", "<m><f><m:encryption-data/></f></m>"),
		"not a Word":      officetest.Zip("photo.jpg", ""),
		"is empty":        bytes.NewReader(nil),
		"cut short":       bytes.NewReader([]byte("PK\x03\x04 and no more")),
		"old Office file": bytes.NewReader([]byte(compoundMagic + "and no more")),
		".xlsb":           officetest.Zip("_rels/.rels", officetest.Links("1 officeDocument xl/workbook.bin")),
		"zip bomb":        officetest.Zip("word/document.xml", "<document>"+strings.Repeat(" ", 2*freeSize)),
	} {
		p, err := Open(file, file.Size())
		if err == nil && string(p.Kind) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %+v, %v", want, p, err)
		}
	}
}

func TestBadXMLIsAnError(t *testing.T) {
	for want, text := range map[string]string{
		"ends too soon": "<a><b>text",
		"nested over":   strings.Repeat("<a>", 2*maxDepth),
		"is over":       "<a>" + strings.Repeat("x", 2*maxToken),
	} {
		s := NewScanner(strings.NewReader(text), "part.xml")
		s.Child(0)
		if s.Tree(); s.Err() == nil || !strings.Contains(s.Err().Error(), want) {
			t.Errorf("want %q, got %v", want, s.Err())
		}
	}
}

func outline(n *Node) string {
	if n.Name == "" {
		return n.Chars
	}
	text := "<" + n.Name + " " + n.Attr("id") + ">"
	for _, kid := range n.Kids {
		text += outline(kid)
	}
	return text + "</>"
}

// standardOutline fails for what the scanner need not agree on, such as a DTD.
func standardOutline(text string) (outline string, err error) {
	d := xml.NewDecoder(strings.NewReader(text))
	for depth := 0; ; {
		token, err := d.Token()
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			id := ""
			for i := len(token.Attr) - 1; i >= 0; i-- {
				if token.Attr[i].Name.Local == "id" {
					id = token.Attr[i].Value
				}
			}
			if strings.Contains(token.Name.Local, ":") {
				return "", io.EOF
			}
			outline, depth = outline+"<"+token.Name.Local+" "+id+">", depth+1
		case xml.EndElement:
			if outline, depth = outline+"</>", depth-1; depth == 0 {
				return outline, nil
			}
		case xml.CharData:
			if depth > 0 {
				outline += string(token)
			}
		case xml.Directive:
			return "", errors.ErrUnsupported
		}
	}
}

func FuzzScannerAgreesWithEncodingXML(f *testing.F) {
	f.Add(`<?xml version="1.0"?><w:a r:id = 'x>y'><!-- <b> --><b/> a &amp; b &#20013;&#x41;<![CDATA[<&amp;>]]><c id="&quot;"></c ></w:a>`)
	f.Add("<a>" + strings.Repeat(`<row id="1">some text</row>`, 2000) + "</a>") // across refills
	f.Fuzz(func(t *testing.T, text string) {
		s, got := NewScanner(strings.NewReader(text), ""), ""
		if s.Child(0) {
			got = outline(s.Tree())
		}
		want, err := standardOutline(text)
		// Carriage returns are kept, and references to control characters read as in HTML.
		if err == nil && s.Err() == nil && got != want && !strings.ContainsFunc(text+want, func(r rune) bool { return r == '\r' || r >= 0x80 && r < 0xa0 }) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func FuzzOpen(f *testing.F) {
	whole, _ := io.ReadAll(officetest.Zip("word/document.xml", "<document/>"))
	f.Add(whole)
	f.Add([]byte(compoundMagic + strings.Repeat("\x00", 16) + "\x3e\x00\x03\x00\xfe\xff\x09\x00\x06" + strings.Repeat("\x00", 1500)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := Open(bytes.NewReader(data), int64(len(data))); err == nil && p.Kind == "" {
			t.Error("no kind and no error")
		}
	})
}
