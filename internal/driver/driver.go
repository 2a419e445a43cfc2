// Package driver says what the runtime needs of a kind of plugin: a Driver that
// opens Sessions, which answer MCP requests. Each subpackage is one or two
// ABIs, but for stream, the MCP client that those over stdin and stdout share.
//
// Drivers import the engine and what is below it, and never the runtime.
package driver

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// Config is what a Driver is made from. Making one does no work.
type Config struct {
	Sandbox *sandbox.Sandbox
	// Engine runs Source, for a plugin that has a module.
	Engine *engine.Engine
	Source compile.Source
	// Login is as in runtime.Spec, for a remote plugin. It may be nil.
	Login interface {
		Token(ctx context.Context, network *hostfuncs.Network, refused string) (string, error)
	}
}

// A Driver runs one plugin. It is safe for concurrent use. An *engine.Module
// supplies all of its methods but Open.
type Driver interface {
	// Precompile does ahead of time what Compile would have to, and keeps
	// nothing in memory.
	Precompile(ctx context.Context) error
	// Compile readies the plugin's code, and fails if it could never run. It
	// comes before each call, and the call's clock starts afterwards.
	Compile(ctx context.Context) error
	// Open starts a session. ctx is that of the call which needs it.
	Open(ctx context.Context) (Session, error)
	// Close comes after that of the last session.
	Close()
}

// A Session is one running copy of a plugin. It serves one call at a time.
type Session interface {
	// Exchange answers an MCP request; sandbox.CallFrom(ctx) is its call.
	// After any error but a *Failure, the session is closed.
	Exchange(ctx context.Context, method string, params json.RawMessage) (*Reply, error)
	Close()
}

// The MCP requests that a session may be asked.
const (
	// Discover asks for {"instructions": …}; most sessions have none.
	Discover      = "server/discover"
	ListTools     = "tools/list"
	CallTool      = "tools/call"
	ListPrompts   = "prompts/list"
	GetPrompt     = "prompts/get"
	ListResources = "resources/list"
	ListTemplates = "resources/templates/list"
	ReadResource  = "resources/read"
	Subscribe     = "resources/subscribe"
	Unsubscribe   = "resources/unsubscribe"
	Complete      = "completion/complete"
)

// ToolParams are the parameters of CallTool.
type ToolParams struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// A Failure is an error that the plugin itself reported. Its instance lives on.
type Failure struct {
	// Code is a JSON-RPC error code, or 0.
	Code    int64
	Message string
	// Data is the JSON that came with such an error, or "".
	Data string
}

// FailureOf returns a server's JSON-RPC error as a Failure.
func FailureOf(e *jsonrpc.Error) *Failure {
	return &Failure{Code: e.Code, Message: e.Message, Data: string(e.Data)}
}

func (f *Failure) Error() string { return f.Message }

// Unsupported is a session's answer to a request that its plugin has no code for.
func Unsupported(method string) error {
	return &Failure{Code: jsonrpc.CodeMethodNotFound, Message: "the plugin does not support " + method}
}

// IsUnsupported reports whether err says that a plugin lacks a method.
func IsUnsupported(err error) bool {
	f, ok := errors.AsType[*Failure](err)
	return ok && f.Code == jsonrpc.CodeMethodNotFound
}
