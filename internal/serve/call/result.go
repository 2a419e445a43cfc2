package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

// checkResult holds a tool to its output schema. A client that knows the schema
// treats a breach as a broken server, not as a failed call.
func (c *Chain) checkResult(ctx context.Context, r *Request, next next) (*mcp.CallToolResult, error) {
	result, err := next(ctx, r)
	if err != nil || r.Tool.OutputSchema == nil {
		return result, err
	}
	output := c.schemas.Get(r.Tool.OutputSchema)
	if result.IsError {
		if result.StructuredContent != nil && check(ctx, r, output, result.StructuredContent) != nil {
			result.StructuredContent = nil
		}
		return result, nil
	}
	if result.StructuredContent == nil {
		if result.StructuredContent = objectInText(result.Content); result.StructuredContent == nil {
			return breach(r, result, errors.New("it has no structured content")), nil
		}
	}
	if err := check(ctx, r, output, result.StructuredContent); err != nil {
		return breach(r, result, err), nil
	}
	return result, nil
}

// breach keeps the result's content, as the tool has run and may have had an effect.
func breach(r *Request, result *mcp.CallToolResult, cause error) *mcp.CallToolResult {
	failure := Failure("%s ran, but its result does not fit its output schema: %v", r.Tool.ClientName, cause)
	failure.Content = append(failure.Content, result.Content...)
	return failure
}

// objectInText returns the JSON object that content's first block holds, or nil.
func objectInText(content []mcp.Content) any {
	if len(content) == 0 {
		return nil
	}
	if text, ok := content[0].(*mcp.TextContent); ok {
		if object, ok := decodeJSON(text.Text).(map[string]any); ok {
			return object
		}
	}
	return nil
}

// tooManyValues holds a plugin's JSON to the limit on a client's.
func tooManyValues(text string) bool {
	return len(text) > intake.MaxValues && intake.SurveyOf([]byte(text)).Values > intake.MaxValues
}

// decodeJSON returns nil for what is not one JSON value, or is too large. Whole
// numbers become int64, as a float64 would change the last digits of a long id.
func decodeJSON(text string) (value any) {
	if tooManyValues(text) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		return nil
	}
	return withPlainNumbers(value)
}

func withPlainNumbers(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = withPlainNumbers(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = withPlainNumbers(v[name])
		}
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole
		}
		if fraction, err := v.Float64(); err == nil {
			return fraction
		}
	}
	return value
}

// tidy gives a plugin's result the one shape that the steps and clients expect:
// blocks of known kinds, and structured content that is a decoded object and has
// a text form too.
func tidy(result *mcp.CallToolResult) error {
	for i, block := range result.Content {
		if fault := blockFault(block); fault != "" {
			return fmt.Errorf("the plugin's result is malformed: content block %d %s", i+1, fault)
		}
	}
	if raw, ok := result.StructuredContent.(json.RawMessage); ok {
		if result.StructuredContent = decodeJSON(string(raw)); result.StructuredContent == nil && tooManyValues(string(raw)) {
			return fmt.Errorf("the call ran, but its structured result has more than %d values; ask for less at a time", intake.MaxValues)
		}
	}
	if result.StructuredContent != nil && len(result.Content) == 0 {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(result.StructuredContent); err != nil {
			return err
		}
		result.Content = Text(strings.TrimSpace(text.String())).Content
	}
	if _, object := result.StructuredContent.(map[string]any); !object {
		result.StructuredContent = nil // Clients before 2026-07-28 reject anything else.
	}
	return nil
}

func blockFault(block mcp.Content) string {
	switch b := block.(type) {
	case *mcp.TextContent:
		return annotationFault(b.Annotations)
	case *mcp.ImageContent:
		return annotationFault(b.Annotations)
	case *mcp.AudioContent:
		return annotationFault(b.Annotations)
	case *mcp.EmbeddedResource:
		return annotationFault(b.Annotations)
	case *mcp.ResourceLink:
		if b.URI == "" || b.Name == "" {
			return "is a link without a uri or a name"
		}
		return annotationFault(b.Annotations)
	}
	return "is not text, an image, audio, a resource or a link"
}

func annotationFault(a *mcp.Annotations) string {
	if a == nil {
		return ""
	}
	for _, role := range a.Audience {
		if !isRole(role) {
			return `has an audience other than "user" and "assistant"`
		}
	}
	if a.Priority < 0 || a.Priority > 1 {
		return "has a priority outside 0 to 1"
	}
	return ""
}

func isRole(role mcp.Role) bool { return role == "user" || role == "assistant" }
