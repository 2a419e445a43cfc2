//go:build wasip1 || linux

// Command fileops runs the script on its stdin. With an argument, it is an MCP
// server whose tools do.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/mcprun/mcprun/testdata/guests/internal/script"
)

const tools = `{"tools": [{"name": "write"}, {"name": "read", "annotations": {"readOnlyHint": true}}]}`

func main() {
	if len(os.Args) == 1 {
		text, _ := io.ReadAll(os.Stdin)
		fmt.Print(script.Run(string(text)))
		return
	}
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     any
			Method string
			Params struct{ Arguments struct{ Script string } }
		}
		if requests.Decode(&request) != nil {
			return
		}
		var result any = map[string]any{"capabilities": map[string]any{"tools": struct{}{}}}
		switch request.Method {
		case "tools/list":
			result = json.RawMessage(tools)
		case "tools/call":
			result = map[string]any{"content": []any{map[string]string{"type": "text", "text": script.Run(request.Params.Arguments.Script)}}}
		}
		if request.ID != nil {
			_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result})
		}
	}
}
