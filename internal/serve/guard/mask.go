package guard

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/mask"
)

// maskResult hides the kinds of personal data that config.toml names for the plugin.
func maskResult(ctx context.Context, r *Request, next Next) (*mcp.CallToolResult, error) {
	kinds := r.Tool.Plugin.Guards.Mask
	if len(kinds) == 0 {
		return next(ctx, r)
	}
	hide := func(text string) string { return mask.Text(text, kinds) }
	result, err := filtered(ctx, r, next, hide)
	if err == nil {
		maskNumbers(result.StructuredContent, hide)
	}
	return result, err
}

// maskNumbers turns a whole number that is a phone's or a card's into masked text.
func maskNumbers(value any, hide func(string) string) any {
	switch v := value.(type) {
	case int64, json.Number:
		digits := fmt.Sprint(v)
		if hidden := hide(digits); hidden != digits {
			return hidden
		}
	case []any:
		for i := range v {
			v[i] = maskNumbers(v[i], hide)
		}
	case map[string]any:
		for name := range v {
			v[name] = maskNumbers(v[name], hide)
		}
	}
	return value
}
