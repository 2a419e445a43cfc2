package call

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// validate refuses arguments that break the tool's schema, before any guard
// spends a question or a quota on them.
func (c *Chain) validate(ctx context.Context, r *Request, next next) (*mcp.CallToolResult, error) {
	if r.Method != MethodCallTool {
		return next(ctx, r)
	}
	input := c.schemas.get(r.Tool.InputSchema)
	var args map[string]any
	if err := json.Unmarshal(r.Args, &args); err != nil {
		return Failure("The arguments of %s must be a JSON object.\n%s", r.Tool.ClientName, input.usage()), nil
	}
	if err := input.check(args); err != nil {
		return Failure("Invalid arguments for %s: %v\n%s", r.Tool.ClientName, err, input.usage()), nil
	}
	return next(ctx, r)
}

// usage names the arguments, the required ones first.
func (s *schema) usage() string {
	var required, optional []string
	for _, name := range slices.Sorted(maps.Keys(s.root.Properties)) {
		kind := "any type"
		if property := s.root.Properties[name]; property != nil && property.Type != "" {
			kind = property.Type
		}
		if slices.Contains(s.root.Required, name) {
			required = append(required, name+" ("+kind+", required)")
		} else {
			optional = append(optional, name+" ("+kind+")")
		}
	}
	if len(s.root.Properties) == 0 {
		return "Its schema names no arguments."
	}
	return "It takes " + strings.Join(append(required, optional...), ", ") + "."
}
