package remote

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mcprun/mcprun/internal/driver"
)

func TestPartsAreCountedForEachMessage(t *testing.T) {
	half := strings.Repeat("0,", driver.MaxParts/2+1)
	for name, c := range map[string]struct {
		text            string
		events, refused bool
	}{
		"two events":                  {"data: " + half + "\r\n\r\ndata: " + half + "\n\n", true, false},
		"one event on two lines":      {"data: " + half + "\ndata: " + half + "\n\n", true, true},
		"JSON with an empty line":     {half + "\n\n" + half, false, true},
		"commas in a string":          {`"\"` + half + half + `"`, false, false},
		"after a quote in a comment":  {": \"\ndata: " + half + half, true, true},
		"after an escaped back slash": {`"\\"` + half + half, false, true},
	} {
		_, err := io.Copy(io.Discard, &countedBody{ReadCloser: io.NopCloser(strings.NewReader(c.text)), events: c.events, hear: func([]byte, bool) {}})
		if errors.Is(err, errTooManyParts) != c.refused {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzNoJSONValueEscapesTheCountOfParts(f *testing.F) {
	for _, seed := range []string{`[[],{"a":[1,"\\",2]},"\""]`, "[\n\n1,\r\n2]", `"[,"`} {
		f.Add(seed)
	}
	var values func(v any) int
	values = func(v any) (n int) {
		list, _ := v.([]any)
		members, _ := v.(object)
		for _, member := range members {
			list = append(list, member)
		}
		for _, item := range list {
			n += 1 + values(item)
		}
		return n
	}
	f.Fuzz(func(t *testing.T, text string) {
		body := &countedBody{ReadCloser: io.NopCloser(iotest.OneByteReader(strings.NewReader(text))), hear: func([]byte, bool) {}}
		var v any
		if read, _ := io.ReadAll(body); json.Unmarshal(read, &v) == nil && body.Parts < values(v) {
			t.Errorf("%d parts were counted of %d", body.Parts, values(v))
		}
	})
}
