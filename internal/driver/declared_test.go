package driver

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/manifest"
)

func TestArgumentStaysOneArgumentAndNoOption(t *testing.T) {
	for _, c := range []struct {
		args  string
		value any
		want  []string // nil: refused
	}{
		{"{v}", "a b; $(c) {v}", []string{"a b; $(c) {v}"}},
		{"{v}", "", []string{""}},
		{"{v}", "-rf", nil},
		{"{v}", []any{"a", "--force"}, nil},
		{"{v}", []any{"a", "b c"}, []string{"a", "b c"}},
		{"{v}", "a\x00b", nil},
		{"{v}.txt", "-o", nil},
		{"--{v}", "force", nil},
		{"--name={v}", "--force", []string{"--name=--force"}},
		{"-- {v}", "--force", []string{"--", "--force"}},
		{"-e {absent} -- {v}", "--force", nil},
		{"-e --x={absent} -- {v}", "--force", []string{"-e", "--", "--force"}},
		{"{mode}", nil, []string{"-l"}},
	} {
		call := &DeclaredCall{
			ToolSpec:  manifest.ToolSpec{Args: strings.Fields(c.args), Params: map[string]manifest.Param{"mode": {Enum: []any{"-w", "-l"}}}},
			arguments: map[string]any{"v": c.value, "mode": "-l"},
		}
		if got, err := call.Argv(); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s with %q: got %q, %v; want %q", c.args, c.value, got, err, c.want)
		}
	}
}

func TestPlainInputTemplateIsNotEscaped(t *testing.T) {
	for template, want := range map[string]string{`{v}`: `a"b`, `"{v}"`: `"a"b"`, `[{v}]`: `[a"b]`, `say "{v}"`: `say "a"b"`} {
		call := &DeclaredCall{ToolSpec: manifest.ToolSpec{Input: &template}, arguments: map[string]any{"v": `a"b`}}
		if got := string(call.Stdin()); got != want {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

func FuzzValueCannotAddToJSONInput(f *testing.F) {
	f.Add(`", "admin": true, "x": "`)
	f.Add("\\\n{v}")
	template := `{"quoted": "\"<{v}>\\", "bare": {v}, "absent": {other}}`
	f.Fuzz(func(t *testing.T, value string) {
		value = string([]rune(value))
		call := &DeclaredCall{ToolSpec: manifest.ToolSpec{Input: &template}, arguments: map[string]any{"v": value}}
		var got map[string]any
		err := json.Unmarshal(call.Stdin(), &got)
		if err != nil || len(got) != 3 || got["quoted"] != `"<`+value+`>\` || got["bare"] != value || got["absent"] != nil {
			t.Errorf("got %s, %v", call.Stdin(), err)
		}
	})
}
