package term

import "testing"

func TestAQuotedWordIsTextToEveryShellOfItsSystem(t *testing.T) {
	for _, c := range []struct {
		word    string
		windows bool
		want    string
	}{
		{`\';word;'`, false, `''\\''\'';word;'\'''`}, // fish would read \' inside quotes as a quote
		{"=ls", false, "'=ls'"},
		{`C:\Users\ana`, true, `C:\Users\ana`},
		{`C:\R&D notes\`, true, `"C:\R&D notes\\"`},
		{`C:\$x`, true, `'C:\$x'`},
		{"$x&word", true, "'$x\ufffdword'"},
		{"a”;word;“", true, "'a”;word;“'"},
		{"$’;word", true, "'$’’;word'"},
	} {
		if got := quote(c.word, c.windows); got != c.want {
			t.Errorf("%s became %s, want %s", c.word, got, c.want)
		}
	}
}
