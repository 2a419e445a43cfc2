package relay

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSamplingWithToolsNeedsThatCapabilityOfTheClient(t *testing.T) {
	r := &Relay{Filter: strings.Clone}
	for more, want := range map[string]string{
		``: CanSample,
		`,"tools":[{"name":"t","inputSchema":{"type":"object"}}]`: CanSampleTools,
		`,"toolChoice":{"mode":"auto"}`:                           CanSampleTools,
	} {
		params := `{"maxTokens":1,"messages":[{"role":"user","content":{"type":"text","text":"hi"}}]` + more + `}`
		if _, got, err := r.sampling(json.RawMessage(params)); got != want || err != nil {
			t.Errorf("%s needs %q (%v), want %q", params, got, err, want)
		}
	}
}
