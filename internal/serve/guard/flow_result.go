package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/serve/output"
)

// maxBlankResult bounds the work of judging a result. A longer one counts as private.
const maxBlankResult = 16 << 10

// The sentences that say nothing of the user's data. The lists are closed, since a
// word that a plugin may choose can carry anything.
var (
	nothingFound = lazy.Regexp(`^(nothing( was)? found|no (match|matches|results?|files?|entries|items|notes|memories|occurrences)( were)?( found)?)( for| in| matching)?$`)
	changeMade   = lazy.Regexp(`^(ok|done|success|saved|((entities|observations|relations) )?(deleted|saved|stored) successfully|successfully (wrote to|created directory|moved to))$`)
)

// A blankness judges whether a result tells the model anything that it did not know.
type blankness struct {
	// said holds the texts in the call's arguments, longest first.
	said    []string
	schemas [][]byte
	// writes is set for a tool that changes things. Its echo of an argument is a
	// receipt, where a search's would be a find.
	writes bool
}

// tellsNothing reports whether a result only says that nothing was found, or that
// the change which the model spelled out was made.
func tellsNothing(r *Request, result *mcp.CallToolResult) bool {
	if r.Method != CallTool || len(result.Meta) > 0 || output.Size(result.Content) > maxBlankResult || len(r.Args) > maxBlankResult {
		return false
	}
	b := blankness{said: output.StringsIn(output.Decode(string(r.Args))), schemas: [][]byte{r.Tool.InputSchema, r.Tool.OutputSchema}, writes: !r.Tool.Risk.ReadOnly()}
	slices.SortFunc(b.said, func(x, y string) int { return cmp.Compare(len(y), len(x)) })
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); !ok || len(text.Meta) > 0 || text.Annotations != nil || !b.text(text.Text) {
			return false
		}
	}
	if result.StructuredContent == nil {
		return true
	}
	structured := output.Encode(result.StructuredContent)
	return len(structured) <= maxBlankResult && b.text(string(structured))
}

func (b blankness) text(text string) bool {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return b.sentence(text)
	}
	// Tokens, since decoding would drop all but the last of a repeated key's values.
	tokens := json.NewDecoder(strings.NewReader(text))
	return json.Valid([]byte(text)) && b.value(tokens)
}

// value judges the next value of valid JSON.
func (b blankness) value(tokens *json.Decoder) bool {
	token, err := tokens.Token()
	switch v := token.(type) {
	case json.Delim:
		for tokens.More() {
			if v == '{' && !b.key(tokens) || !b.value(tokens) {
				return false
			}
		}
		_, err = tokens.Token()
	case string:
		return b.writes && slices.Contains(b.said, v) || b.text(v)
	case bool:
		return b.writes
	case float64:
		return v == 0
	}
	return err == nil
}

// key reports whether the next key is one that the tool's schemas spell.
func (b blankness) key(tokens *json.Decoder) bool {
	name, _ := tokens.Token()
	return slices.ContainsFunc(b.schemas, func(schema []byte) bool { return bytes.Contains(schema, output.Encode(name)) })
}

func (b blankness) sentence(text string) bool {
	stock := func(text string) bool {
		isGap := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`.:"'`, r) }
		words := strings.ToLower(strings.Join(strings.FieldsFunc(text, isGap), " "))
		return nothingFound().MatchString(words) || b.writes && changeMade().MatchString(words)
	}
	if text == "" || stock(text) {
		return true
	}
	for _, said := range b.said {
		if at := strings.LastIndex(text, said); at >= 0 {
			text = text[:at] + text[at+len(said):]
		}
		if stock(text) {
			return true
		}
	}
	return false
}
