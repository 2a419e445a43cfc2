package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func FuzzTypedText(f *testing.F) {
	f.Add("[a.b] c = \"d\\n\" ; e\n[f \"g]\"]\nh")
	f.Add("1 year, 2 months ago")
	f.Add("2024-01-15T14:30:25+05:30")
	file := filepath.Join(f.TempDir(), "config")
	f.Fuzz(func(t *testing.T, text string) {
		if first, last, err := parsePeriod(text, time.Unix(1e9, 0).UTC()); err == nil && first > last {
			t.Errorf("the period ends before it starts")
		}
		if validRef(text) && !filepath.IsLocal(text) {
			t.Errorf("the name of a ref leads out of its folder")
		}
		_ = os.WriteFile(file, []byte(text), 0o666)
		_, _ = parseConfig(file)
	})
}
