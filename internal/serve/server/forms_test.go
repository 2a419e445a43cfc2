package server

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/serve/relay"
)

func TestAFormIsAskedInTheTermsOfTheClientsRevision(t *testing.T) {
	const choice, list = `{"oneOf":[{"const":"a","title":"A"}],"type":"string"}`, `{"type":"array"}`
	for _, c := range []struct{ revision, field, want string }{
		{revisionLinks, choice, `{"enum":["a"],"enumNames":["A"],"type":"string"}`},
		{revisionLinks, list, `cannot hold a list such as "pick"`},
		{revisionLinks, `true`, `"pick":true`},
		{revisionHandshake, choice, choice},
		{revisionHandshake, list, list},
	} {
		params := json.RawMessage(`{"requestedSchema":{"properties":{"pick":` + c.field + `}}}`)
		got, err := (&exchange{revision: c.revision}).fit(relay.Question{Method: relay.MethodElicit, Params: params})
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%s, %s: got %s, want %s", c.revision, c.field, got, c.want)
		}
	}
}
