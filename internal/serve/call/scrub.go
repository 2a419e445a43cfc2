package call

import (
	"context"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// scrub blanks the plugin's secrets wherever it echoes them.
func scrub(ctx context.Context, r *Request, next next) (*mcp.CallToolResult, error) {
	return filtered(ctx, r, next, r.Tool.Plugin.Runner.Scrub)
}

// filtered runs next with filter applied to all text that reaches the client:
// the result, an error, and what the plugin sends during the call.
func filtered(ctx context.Context, r *Request, next next, filter func(string) string) (*mcp.CallToolResult, error) {
	r.Filters = append(r.Filters, filter)
	result, err := next(ctx, r)
	if err != nil {
		return nil, &rewordedError{filter(err.Error()), err}
	}
	for _, block := range result.Content {
		switch b := block.(type) {
		case *mcp.TextContent:
			b.Text = filter(b.Text)
			filterJSON(map[string]any(b.Meta), filter)
		case *mcp.EmbeddedResource:
			b.Resource.URI, b.Resource.Text = filter(b.Resource.URI), filter(b.Resource.Text)
			filterJSON(map[string]any(b.Meta), filter)
			filterJSON(map[string]any(b.Resource.Meta), filter)
		case *mcp.ResourceLink:
			b.URI, b.Name, b.Title, b.Description = filter(b.URI), filter(b.Name), filter(b.Title), filter(b.Description)
			filterJSON(map[string]any(b.Meta), filter)
		}
	}
	filterJSON(result.StructuredContent, filter)
	filterJSON(map[string]any(result.Meta), filter)
	return result, nil
}

// A rewordedError has a new message and is otherwise its cause.
type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }
func (e *rewordedError) Unwrap() error { return e.cause }

// filterJSON rewrites the strings of a decoded JSON value in place, the names
// of members included.
func filterJSON(value any, filter func(string) string) any {
	switch v := value.(type) {
	case string:
		return filter(v)
	case []any:
		for i := range v {
			v[i] = filterJSON(v[i], filter)
		}
	case map[string]any:
		var renamed [][2]string
		for name, member := range v {
			v[name] = filterJSON(member, filter)
			if shown := filter(name); shown != name {
				renamed = append(renamed, [2]string{name, shown})
			}
		}
		for i, names := range renamed {
			name, shown := names[0], names[1]
			if _, taken := v[shown]; taken { // Two names may now look alike.
				shown += " #" + strconv.Itoa(i+1)
			}
			v[shown] = v[name]
			delete(v, name)
		}
	}
	return value
}
