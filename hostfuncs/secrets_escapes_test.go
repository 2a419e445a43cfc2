package hostfuncs

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// escapesOf returns the ways to write one character.
func escapesOf(c rune) []string {
	var inURL, inJSON string
	for _, b := range []byte(string(c)) {
		inURL += fmt.Sprintf("%%%02x", b)
	}
	for _, unit := range utf16.AppendRune(nil, c) {
		inJSON += fmt.Sprintf(`\u%04X`, unit)
	}
	return []string{
		string(c), inURL, strings.ToUpper(inURL), inJSON, strings.ToLower(inJSON), url.QueryEscape(string(c)), asJSON(string(c)),
		html.EscapeString(string(c)), fmt.Sprintf("&#%d;", c), fmt.Sprintf("&#x%x;", c), fmt.Sprintf("&#X%04X;", c),
	}
}

func asJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

func TestAnyMixOfEscapesIsBlanked(t *testing.T) {
	layers := []func(string) string{url.QueryEscape, url.PathEscape, html.EscapeString, asJSON}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-f0-9un%\\&#;+/=" <\né😀]{4,30}`).Draw(t, "value")
		var spelled string
		for _, c := range value {
			spelled += rapid.SampledFrom(escapesOf(c)).Draw(t, "escape")
		}
		for range rapid.IntRange(0, maxEscapeDepth-1).Draw(t, "layers") {
			spelled = layers[rapid.IntRange(0, len(layers)-1).Draw(t, "layer")](spelled)
		}
		b, text := newBlanker([]string{value}), "X"+spelled+"Y"
		streamed, _ := io.ReadAll(b.reader(iotest.OneByteReader(strings.NewReader(text))))
		if got := b.blank(text); got != "X***Y" || string(streamed) != got {
			t.Fatalf("%q became %q, and as a stream %q", text, got, streamed)
		}
	})
}

func TestTextThatOnlyResemblesASecretIsKept(t *testing.T) {
	b := newBlanker([]string{"abc+def/ghi=="})
	const near = `abc%2Cdef/ghi== abc+def\u002eghi== abc&#44;def/ghi== 100% \ &amp abc+def/ghi=%3`
	if got := b.blank(near + " abc&plus;def\\/ghi&equals;%3d"); got != near+" ***" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkBlanking(b *testing.B) {
	for name, c := range map[string]struct{ value, unit string }{
		"json":        {testToken, `{"title": "Fix the \"dial\" timeout", "url": "https://example.com/a%20b?x=1&y=2"}, `},
		"backslashes": {testToken, `\`},
		"percents":    {testToken, `%25`},
		"entities":    {testToken, `&amp;`},
		"repetitive":  {strings.Repeat("a", 60_000) + "b", "a"},
	} {
		for _, size := range []int{1 << 18, 1 << 21} {
			secrets, text := newBlanker([]string{c.value}), strings.Repeat(c.unit, size/len(c.unit))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					secrets.blank(text)
				}
			})
		}
	}
}

func TestWhatAStreamHoldsBackSaysNothingOfTheSecret(t *testing.T) {
	long := "eyJ" + hex.EncodeToString([]byte(fmt.Sprint(rand.New(rand.NewPCG(1, 2)).Perm(99))))
	b := newBlanker([]string{testToken, long})
	for _, guess := range []string{testToken[:3], "zzz"} {
		broken := io.MultiReader(strings.NewReader("line\n"+guess), iotest.ErrReader(io.ErrUnexpectedEOF))
		if got, _ := io.ReadAll(b.reader(broken)); string(got) != "line\n" {
			t.Errorf("after %q the guest has %q", guess, got)
		}
	}
	if guess := long[:len(long)-1]; b.blank(guess) != guess || b.blank(long) != blanked {
		t.Error("a token's start is blanked, which confirms a guess at its next byte")
	}
}
