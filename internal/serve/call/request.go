package call

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/runtime"
)

// MethodCallTool is the Method of a Request for a real tool.
const MethodCallTool = "tools/call"

// A Request is one call on its way down the chain.
type Request struct {
	Caller
	// Method is MCP's. For any but MethodCallTool, Tool is a read-only stand-in
	// named after the method, and the result's blocks are the prompt's messages,
	// the resource's contents or a list's texts: a step may rewrite or refuse
	// them, but must not add, remove or cut any.
	Method string
	// Lineup is the one that the call began under, with config.toml.
	Lineup *lineup.Lineup
	// Tool.Plugin has the record, the manifest and the store.
	Tool *lineup.Tool
	// Args is a JSON object.
	Args json.RawMessage
	// Gates is what the gates see. Steps set its hooks before next, and read
	// what was touched and denied after it.
	Gates *hostfuncs.Call
	// Filters rewrite the text that the plugin sends to the client during the
	// call: its logs, progress and questions. Steps append to it before next.
	Filters []func(string) string

	invoke func(context.Context, *runtime.Call) (*mcp.CallToolResult, error)
	// guest is set if the call got as far as the plugin.
	guest *guestClient
	// stop interrupts the plugin, once it has begun to run.
	stop context.CancelCauseFunc
}

// A step is one guard. It may answer by itself, or call next and look at the
// outcome. What the model should read, a refusal included, is a result with
// IsError. An error is the runtime's, or the context's if the client cancelled;
// at the top of the chain it becomes such a result too.
type step func(ctx context.Context, r *Request, next next) (*mcp.CallToolResult, error)

// next is the rest of the chain.
type next func(context.Context, *Request) (*mcp.CallToolResult, error)

// link returns a chain of steps that ends in last.
func link(last next, steps ...step) next {
	for _, s := range slices.Backward(steps) {
		rest := last
		last = func(ctx context.Context, r *Request) (*mcp.CallToolResult, error) { return s(ctx, r, rest) }
	}
	return last
}

// Failure returns a tool error.
func Failure(format string, args ...any) *mcp.CallToolResult {
	result := Text(fmt.Sprintf(format, args...))
	result.IsError = true
	return result
}

// Text returns a result of one text block.
func Text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
