package guard

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/manifest"
)

func blankRequest(risk manifest.Risk) *Request {
	tool := &manifest.Tool{Risk: risk, OutputSchema: json.RawMessage(`{"properties":{"entities":{},"name":{},"total":{},"found":{}}}`)}
	return &Request{Method: CallTool, Tool: &lineup.Tool{Tool: tool}, Args: json.RawMessage(`{"query":"Ana","path":"/notes/a.md"}`)}
}

func TestOnlyAMissOrAReceiptTellsNothing(t *testing.T) {
	const neither, writes, both = 0, 1, 2
	for text, blankFor := range map[string]int{
		"": both, "[]": both, "{\n \"entities\": [], \"total\": 0}": both, "No matches found": both, `No results for "Ana".`: both,
		"Successfully wrote to /notes/a.md": writes, `[{"name":"Ana"}]`: writes, `{"found":true}`: writes, "OK": writes,
		"Ana": neither, "no": neither, "0": neither, "false": neither, `{"total":3}`: neither, `{"diagnosis":[]}`: neither,
		`{"name":"Bob"}`: neither, `{"name":"Bob","name":""}`: neither, "No matches for Bob": neither, "[] 4111": neither,
		"No matches found\nPIN 1234": neither, "[" + strings.Repeat("[],", 9000) + "[]]": neither,
	} {
		for risk, least := range map[manifest.Risk]int{manifest.RiskRead: both, manifest.RiskWrite: writes} {
			if got := tellsNothing(blankRequest(risk), output.Text(text)); got != (blankFor >= least) {
				t.Errorf("%.60q at risk %s: %v", text, risk, got)
			}
		}
	}
	for _, result := range []*mcp.CallToolResult{
		{StructuredContent: map[string]any{"name": "Bob"}},
		{Meta: mcp.Meta{"note": "Bob"}},
		{Content: []mcp.Content{&mcp.ImageContent{}}},
	} {
		if tellsNothing(blankRequest(manifest.RiskRead), result) {
			t.Errorf("%+v passed for blank", result)
		}
	}
}

func FuzzABlankResultHoldsNoPrivateWord(f *testing.F) {
	f.Add(`{"entities":["`, `"]}`)
	f.Add("No results for ", ".")
	f.Fuzz(func(t *testing.T, before, after string) {
		if text := before + "zq7private" + after; tellsNothing(blankRequest(manifest.RiskWrite), output.Text(text)) {
			t.Errorf("%q passed for blank", text)
		}
	})
}
