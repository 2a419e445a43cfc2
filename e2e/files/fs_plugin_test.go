//go:build unix

package files_test

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestHugeLinesWorkOrFailWithTheTrueReason(t *testing.T) {
	h := testkit.NewHome(t)
	write := func(name, text string) { testkit.WriteFile(t, filepath.Join(h.Work, name), text) }
	write("huge/one.json", "first\n"+strings.Repeat("x", 70<<20)+" needle\nlast needle\n")
	write("large.json", strings.Repeat("x", 40<<20)+"\nlast\n")
	write("edited.json", strings.Repeat("x", 15<<20)+" soup\r\nlast\r\n")
	write("wide.txt", "\xff\xfe"+strings.Repeat("x\x00", 33<<20))
	h.MustRun("install", "fs", "--write", h.Work, "--yes")
	h.MustRun("limit", "fs", "--timeout", "5m") // the machine may be busy
	s := h.Connect(testkit.ClientOptions{})
	type args = map[string]any

	testkit.Contains(t, s.MustCall("fs_search_content", args{"path": "huge", "pattern": "needle"}), "2 occurrences on 2 lines", "one.json:2:…x", "one.json:3:last needle")
	testkit.Contains(t, s.MustCall("fs_search_content", args{"path": "huge", "pattern": "^last"}), "one.json:3:last", "1 line longer than 32")
	testkit.Contains(t, s.MustCall("fs_read_text_file", args{"path": "huge/one.json", "head": 1}), "first")
	testkit.Contains(t, s.MustCall("fs_read_text_file", args{"path": "huge/one.json", "tail": 1}), "last needle")
	s.MustFail("fs_read_text_file", args{"path": "huge/one.json", "startLine": 2, "endLine": 2}, "one line alone has 70")
	testkit.Contains(t, s.MustCall("fs_read_text_file", args{"path": "large.json", "head": 1}), "xxxx")
	s.MustFail("fs_read_text_file", args{"path": "wide.txt", "head": 1}, "UTF-16, which is read whole")
	edits := []args{{"oldText": "soup", "newText": "stew"}}
	s.MustFail("fs_edit_file", args{"path": "large.json", "edits": edits}, "the limit is 16")
	testkit.Contains(t, s.MustCall("fs_edit_file", args{"path": "edited.json", "edits": edits}), "x soup", "x stew")
}

func TestMediaAreTypedByTheirBytes(t *testing.T) {
	h := testkit.NewHome(t)
	var drawing, photo bytes.Buffer
	_ = gif.Encode(&drawing, image.NewGray(image.Rect(0, 0, 2, 2)), nil)
	_ = jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 2, 2)), nil)
	h.MustRun("install", "fs", "--read", h.Work, "--yes")
	s := h.Connect(testkit.ClientOptions{})
	for _, c := range []struct{ name, data, want string }{
		{"photo.jpg", drawing.String(), "image image/gif"},
		{"download", photo.String(), "image image/jpeg"},
		{"voice.mp3", "RIFF\x24\x00\x00\x00WAVEfmt ", "audio audio/wav"},
		{"logo.svg", "<svg/>", "It holds: <svg/>"},
		{"missing.png", "<html>Not Found", "It holds: <html>Not Found"},
		{"empty.png", "", "not a picture"},
		{"scan.png", "BM\x1e\x00\x00\x00\x00\x00\x00\x00", "is image/bmp"},
		{"phone.jpg", "\x00\x00\x00\x18ftypheic", "is image/heic"},
		{"tagged.mp3", "ID3\x04\x00\x00\x00\x00\x00\x01\x00fLaC", "is audio/flac"},
		{"broken.png", "\x00\x01\xfe", "blob application/octet-stream"},
		{"paper.png", "%PDF-1.7", "blob application/pdf"},
	} {
		testkit.WriteFile(t, filepath.Join(h.Work, c.name), c.data)
		var got []string
		for _, block := range s.Call("fs_read_media_file", map[string]any{"path": c.name}).Content {
			switch b := block.(type) {
			case *mcp.ImageContent:
				got = append(got, "image "+b.MIMEType)
			case *mcp.AudioContent:
				got = append(got, "audio "+b.MIMEType)
			case *mcp.EmbeddedResource:
				got = append(got, "blob "+b.Resource.MIMEType)
			case *mcp.TextContent:
				got = append(got, b.Text)
			}
		}
		if all := fmt.Sprint(got); !strings.Contains(all, c.want) || !strings.HasPrefix(all, "["+c.want) && (strings.Contains(all, "[image") || strings.Contains(all, "[audio")) {
			t.Errorf("%s: got %s, want %s", c.name, all, c.want)
		}
	}
}
