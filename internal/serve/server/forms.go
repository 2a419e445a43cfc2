package server

import (
	"encoding/json"
	"fmt"

	"github.com/mcprun/mcprun/internal/serve/relay"
)

// fit gives a question's params in a form that the client's revision has. Before
// 2025-11-25 a form names its choices in another way, and has no lists.
func (x *exchange) fit(question relay.Question) (json.RawMessage, error) {
	var params map[string]any
	if question.Method != relay.MethodElicit || x.revision >= revisionHandshake || json.Unmarshal(question.Params, &params) != nil {
		return question.Params, nil
	}
	form, _ := params["requestedSchema"].(map[string]any)
	fields, _ := form["properties"].(map[string]any)
	for name, field := range fields {
		field, _ := field.(map[string]any)
		if field["type"] == "array" {
			return nil, fmt.Errorf("this client speaks MCP %s, whose forms cannot hold a list such as %.40q", x.revision, name)
		}
		if choices, ok := field["oneOf"].([]any); ok {
			member := func(key string) []any {
				return each(choices, func(choice any) any {
					members, _ := choice.(map[string]any)
					return members[key]
				})
			}
			field["enum"], field["enumNames"] = member("const"), member("title")
			delete(field, "oneOf")
		}
	}
	return json.Marshal(params)
}
