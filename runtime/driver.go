package runtime

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/manifest"
)

// A driver implements one ABI. Each registers itself from its own file.
type driver struct {
	engine engine
	// open starts a session. ctx is that of the call which needs it.
	open func(ctx context.Context, p *Plugin) (session, error)
	// listsWithGrant is set if the catalog cannot be had without the grant.
	listsWithGrant bool
}

var drivers = map[manifest.ABI]driver{}

// An engine is what runs a driver's modules.
type engine int

const (
	noModule engine = iota
	onExtism
	onWazero
	// onQuickJS is onWazero for a module whose WebAssembly is the JavaScript engine.
	onQuickJS
)

// compilable returns the part of a module that is compiled.
func (e engine) compilable(m Module) (compile.Source, error) {
	if e != onQuickJS {
		return compile.Source(m), nil
	}
	opened, err := openScript(m)
	if err != nil {
		return compile.Source{}, err
	}
	sum := sha256.Sum256(opened.Engine)
	return compile.Source{Digest: hex.EncodeToString(sum[:]), Read: func() ([]byte, error) { return opened.Engine, nil }}, nil
}

func openScript(m Module) (*jspack.Module, error) {
	wasm, err := m.Read()
	if err != nil {
		return nil, err
	}
	return jspack.Open(wasm)
}

// A session is one running copy of a plugin. It serves one call at a time.
type session interface {
	// exchange answers an MCP request; callFrom(ctx) is the call it belongs to.
	// After any error but a *Failure, the session is closed.
	exchange(ctx context.Context, method string, params json.RawMessage) (*reply, error)
	close()
}

// A reply is an MCP result as JSON, with the bulk data that its blocks refer to.
type reply struct {
	json        []byte
	attachments []string
}

// textReply is a tool result of one text block.
func textReply(text string, isError bool) *reply {
	result := `{"content":[{"type":"text","attachment":0}]}`
	if isError {
		result = `{"isError":true,` + result[1:]
	}
	return &reply{[]byte(result), []string{text}}
}

// The MCP requests that a session may be asked.
const (
	// methodDiscover asks for {"instructions": …}; most sessions have none.
	methodDiscover      = "server/discover"
	methodListTools     = "tools/list"
	methodCallTool      = "tools/call"
	methodListPrompts   = "prompts/list"
	methodGetPrompt     = "prompts/get"
	methodListResources = "resources/list"
	methodListTemplates = "resources/templates/list"
	methodReadResource  = "resources/read"
	methodSubscribe     = "resources/subscribe"
	methodUnsubscribe   = "resources/unsubscribe"
	methodComplete      = "completion/complete"
)

// toolParams are the parameters of methodCallTool.
type toolParams struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}
