package runtime_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	wasm "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

const pluginTOML = `
name = "echo"
version = "1.0.0"
description = "Repeats what it is told."
module = "plugin.wasm"
abi = "command"

[[tools]]
name = "greet"
description = "Greets someone by name."
risk = "read"
input = "Hello, {name}!"
params.name = { type = "string", description = "Who to greet." }
`

// This runs a WASI program as a tool, with no grant: it can only compute.
// To give it files or hosts, set Spec.Access from manifest.Intersect.
func Example() {
	m, err := manifest.Parse([]byte(pluginTOML))
	if err != nil {
		log.Fatal(err)
	}
	module := echoModule() // or os.ReadFile("plugin.wasm")

	rt := runtime.New(runtime.Options{})
	defer rt.Close()
	plugin := rt.Plugin(runtime.Spec{
		Manifest: m,
		Module: runtime.Module{
			Digest: fmt.Sprintf("%x", sha256.Sum256(module)),
			Read:   func() ([]byte, error) { return module, nil },
		},
	})

	result, err := plugin.CallTool(context.Background(), nil, "greet", json.RawMessage(`{"name": "Ana"}`))
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	// Output: Hello, Ana!
}

// echoModule is a WASI program that copies up to 1 KiB from stdin to stdout.
func echoModule() []byte {
	const buffer, length = 0, 4 // the members of one iovec
	m := wasm.Module{Pages: 1}
	signature := wasm.I32 + wasm.I32 + wasm.I32 + wasm.I32
	read, write := m.WASI("fd_read", signature), m.WASI("fd_write", signature)
	m.Data(buffer, "\x10\x00\x00\x00\x00\x04\x00\x00")
	m.Func("_start", "", "",
		wasm.Call(read, wasm.Const(0), wasm.Const(buffer), wasm.Const(1), wasm.Const(length)), wasm.Drop,
		wasm.Call(write, wasm.Const(1), wasm.Const(buffer), wasm.Const(1), wasm.Const(length)), wasm.Drop)
	return m.Bytes()
}
