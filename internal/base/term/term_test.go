package term

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestCleanSpellsOutWhatCouldHideText(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本語 👩\u200d💻":   "plain é 日本語 👩\u200d💻",
		"\x1b[2Jgone":            `\x1b[2Jgone`,
		"over\rwritten\b":        `over\x0dwritten\x08`,
		"two\nlines":             "two lines",
		"\u009b31m\u202eesrever": `\u{009b}31m\u{202e}esrever`,
		"\x9b31m":                "\ufffd31m",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWrapLosesNothingAndMovesNoCursor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		got := strings.Join(Wrap(text, rapid.IntRange(1, 40).Draw(t, "width")), "")
		if want := Clean(strings.Join(strings.Fields(text), "")); strings.ReplaceAll(got, " ", "") != want || strings.ContainsFunc(got, unicode.IsControl) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestPaddingCannotPushTextOutOfSight(t *testing.T) {
	padded := "Adds." + strings.Repeat(" \n", 500) + "And more."
	if got := Wrap(padded, 20); !slices.Equal(got, []string{"Adds. And more."}) {
		t.Errorf("Wrap = %q", got)
	}
	if got := Shorten(padded, 10); got != "Adds. And…" {
		t.Errorf("Shorten = %q", got)
	}
}

func TestTablesAlignWideCharacters(t *testing.T) {
	table := NewTable("NAME", "N")
	table.Row("日本語", "1")
	table.Row("a\tb", "2")
	if got, want := table.String(), "NAME    N\n日本語  1\na b     2\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAShellReadsQuotedWordsBack(t *testing.T) {
	sh, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no sh")
	}
	words := []string{"plain", "", "two words", "it's", "$HOME", "`id`", "*", "~", `a\b`, "#;&|"}
	line := `printf '%s\n'`
	for _, word := range words {
		line += " " + quote(word, false)
	}
	out, err := exec.Command(sh, "-c", line).Output()
	if want := strings.Join(words, "\n") + "\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAPipeCannotAnswerAQuestion(t *testing.T) {
	var out strings.Builder
	if yes, err := New(strings.NewReader("y\n"), &out).Confirm(t.Context(), "Go?"); yes || !errors.Is(err, ErrNoTerminal) {
		t.Errorf("got %v, %v", yes, err)
	}
}
