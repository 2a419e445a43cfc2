package driver

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// What the drivers share that are MCP clients of an ordinary server.

const (
	// CancelGrace is how long a server has to tidy up after its call is cancelled.
	CancelGrace = 250 * time.Millisecond
	// MaxQuoted is enough of a server's words to find what wrote them.
	MaxQuoted = 200
)

// WithMeta adds the _meta of the call in ctx to a request's parameters, less
// the keys that describe the client's own connection.
func WithMeta(ctx context.Context, params json.RawMessage) json.RawMessage {
	passed := map[string]any{}
	for key, value := range sandbox.CallFrom(ctx).Meta {
		if !strings.HasPrefix(key, "io.modelcontextprotocol/") {
			passed[key] = value
		}
	}
	if len(passed) == 0 || len(params) < len("{}") || params[0] != '{' {
		return params
	}
	rest := string(params[1:])
	if rest != "}" {
		rest = "," + rest
	}
	return json.RawMessage(`{"_meta":` + string(sandbox.JSON(passed)) + rest)
}

// OrEmpty returns params, or an empty object if there are none.
func OrEmpty(params json.RawMessage) json.RawMessage {
	if len(params) == 0 {
		return json.RawMessage("{}")
	}
	return params
}
