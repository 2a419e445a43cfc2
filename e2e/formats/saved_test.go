package formats

import (
	"encoding/binary"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mcprun/mcprun/internal/testkit"
)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// savings are the ways in which editors and shells save the same text.
var savings = map[string]func(string) string{
	"CRLF":                crlf,
	"a byte order mark":   func(text string) string { return "\ufeff" + text },
	"no final line break": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"blanks around lines": func(text string) string { return "\n" + strings.ReplaceAll(text, "\n", " \t\n\n") },
	"UTF-16, as PowerShell redirects": func(text string) string {
		data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+crlf(text))))
		return string(data)
	},
}

func TestFileGivesTheSameResultHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	for pattern, c := range map[string]struct{ command, says string }{
		"home/config.toml":                {"call notes_show path=/shelf/todo.txt", "Write to b*"},
		"home/data/memory.*/memory.jsonl": {"call memory_read_graph", "Drinks tea"},
		"user/.cursor/mcp.json":           {"connect cursor", "already"},
		"work/ana.pub":                    {"verify notes-2.0.0.mcprun --key ana.pub", "intact"},
		"work/draft/plugin.toml":          {"inspect ./draft", "Shows notes."},
		"work/draft/plugin.test.toml":     {"test draft", "1 passed"},
		"work/shop/.mcprun.toml":          {"call mcprun_status --project shop", "fs"},
	} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			h := thaw(t, first)
			// A package's digest is of its bytes, and so may differ.
			run := func() string { return digests.ReplaceAllString(h.Run(strings.Fields(c.command)...).Output(), "") }
			path := find(t, h, pattern)
			text, want := testkit.ReadFile(t, path), run()
			testkit.Contains(t, want, c.says)
			for name, save := range savings {
				testkit.WriteFile(t, path, save(text))
				if got := run(); got != want {
					t.Errorf("with %s:\n%s\nwant\n%s", name, got, want)
				}
			}
		})
	}
}

var digests = regexp.MustCompile(`sha256:\w+`)

func TestKeyThatWasCopiedFromAPageIsRead(t *testing.T) {
	t.Parallel()
	h := thaw(t, first)
	key := testkit.ReadFile(t, find(t, h, "work/ana.pub"))
	for _, copied := range []string{strings.ReplaceAll(key, " ", "\u00a0"), strings.ReplaceAll(key, "\n", "\r")} {
		h.MustRun("verify", "notes-2.0.0.mcprun", "--key", testkit.WriteFile(t, filepath.Join(h.Work, "copied.pub"), copied))
	}
}

func TestGuardThatWouldGuardNothingIsRefused(t *testing.T) {
	t.Parallel()
	h := thaw(t, first)
	for _, glob := range []string{`'keys\*.pem'`, `"keys\new"`} {
		testkit.WriteFile(t, find(t, h, "work/shop/.mcprun.toml"), "[plugins.fs]\nread = ['docs']\ndeny = ["+glob+"]\n")
		h.MustFail([]string{"sync", "--project", "shop", "--yes", "--accept-changes"}, "line 3", "write / between folders")
	}
	h.Configure("plugins.my_notes.mask = ['email']\n")
	h.MustFail([]string{"serve"}, "config.toml", "plugins.my_notes can guard no plugin")
}
