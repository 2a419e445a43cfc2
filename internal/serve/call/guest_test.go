package call

import (
	"encoding/json"
	"testing"
)

func TestSamplingWithToolsNeedsThatCapabilityOfTheClient(t *testing.T) {
	g := &guestClient{request: &Request{}}
	for more, want := range map[string]string{
		``: CanSample,
		`,"tools":[{"name":"t","inputSchema":{"type":"object"}}]`: CanSampleTools,
		`,"toolChoice":{"mode":"auto"}`:                           CanSampleTools,
	} {
		params := `{"maxTokens":1,"messages":[{"role":"user","content":{"type":"text","text":"hi"}}]` + more + `}`
		if _, got, err := g.sampling(json.RawMessage(params)); got != want || err != nil {
			t.Errorf("%s needs %q (%v), want %q", params, got, err, want)
		}
	}
}
