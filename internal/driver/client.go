package driver

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// What the drivers share that are MCP clients of an ordinary server.

const (
	// CancelGrace is how long a server has to tidy up after its call is cancelled.
	CancelGrace = 250 * time.Millisecond
	// MaxQuoted is enough of a server's words to find what wrote them.
	MaxQuoted = 200
)

// Capabilities returns what a server is told that its client can do. That is
// what the manifest declares, not what was granted: a server offers the same
// tools at install as later, and an ungranted request gets a denial.
func Capabilities(box *sandbox.Sandbox) map[string]any {
	type object = map[string]any
	declared := object{}
	for _, name := range box.Manifest.Capabilities.Client {
		declared[name] = object{}
	}
	if declared["elicitation"] != nil {
		declared["elicitation"] = object{"form": object{}, "url": object{}}
	}
	// A catalog with no page may date from when the server was not told of Apps.
	hasPage := func(t manifest.Tool) bool { return len(apps.Pages(t.Meta)) > 0 }
	if c := box.Catalog; c == nil || len(c.Pages) > 0 || slices.ContainsFunc(c.Tools, hasPage) {
		declared["extensions"] = object{apps.Extension: apps.Capability()}
	}
	return declared
}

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
