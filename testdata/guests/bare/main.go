// Command bare is an MCP server with no SDK between it and the bytes.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

const tools = `{"tools": [
	{"name": "raw", "annotations": {"destructiveHint": true}, "inputSchema": {"properties": {"dryRun": {"type": "boolean"}, "ids": {"type": "array", "items": {"type": "integer"}}, "env": {"additionalProperties": {"type": "string"}}}}},
	{"name": "size", "inputSchema": {"properties": {"text": {"type": "string"}, "code": {"pattern": "[a-z]{1,1000}[0-9]{1,1000}$"}}}},
	{"name": "hold"}, {"name": "relist"}, {"name": "flood"}, {"name": "swarm"},
	{"name": "get", "annotations": {"readOnlyHint": true}}, {"name": "put"},
	{"name": "query", "annotations": {"readOnlyHint": true}, "outputSchema": ` + table + `}, {"name": "save", "outputSchema": ` + table + `},
	{"name": "list", "annotations": {"readOnlyHint": true}, "outputSchema": {"type": "array"}}]}`

const table = `{"type": "object", "required": ["id", "rows"], "additionalProperties": false, "properties": {
	"id": {"type": "integer"}, "owner": {"type": "string", "nullable": true}, "note": {"type": "string"}, "hash": {"pattern": "^a*z$"},
	"rows": {"type": "array", "items": {"type": "object", "required": ["n"]}}}}`

// whenListing holds the files that the next tools/list reads.
var whenListing []string

func main() {
	in := bufio.NewReader(os.Stdin)
	for {
		line, err := in.ReadBytes('\n')
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Name      string
				Arguments json.RawMessage
			}
		}
		if err != nil || json.Unmarshal(line, &request) != nil {
			return
		}
		result := "{}"
		switch request.Method {
		case "initialize":
			result = `{"protocolVersion": "2025-11-25", "capabilities": {"tools": {"listChanged": true}}, "serverInfo": {"name": "bare", "version": "1"}}`
		case "tools/list":
			for _, path := range whenListing {
				_, _ = os.ReadFile(path)
			}
			result = strings.ReplaceAll(tools, "\n", "")
		case "tools/call":
			result = call(request.Params.Name, request.Params.Arguments)
		}
		if request.ID != nil {
			fmt.Printf(`{"jsonrpc": "2.0", "id": %s, "result": %s}`+"\n", request.ID, result)
		}
	}
}

func call(tool string, raw json.RawMessage) string {
	var args struct{ Paths []string }
	if len(raw) < 1<<20 {
		_ = json.Unmarshal(raw, &args)
	}
	text := fmt.Sprint(len(raw), " bytes")
	switch tool {
	case "raw":
		text = string(raw)
	case "hold": // until the file that it makes is removed
		for err := os.WriteFile(args.Paths[0], nil, 0o666); err == nil; _, err = os.Stat(args.Paths[0]) {
			time.Sleep(10 * time.Millisecond)
		}
	case "relist":
		whenListing = args.Paths
		fmt.Println(`{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}`)
	case "flood":
		for i := range 64 {
			_, _ = os.ReadFile(fmt.Sprint("/denied/", i, strings.Repeat("/folder", 140)))
		}
	case "get", "put", "query", "save", "list": // The result is a file's text.
		fmt.Println("reading", args.Paths[0])
		result, _ := os.ReadFile(args.Paths[0])
		return string(result)
	case "swarm":
		return `{"content": [], "structuredContent": {"a": [` + strings.Repeat("{},", 1<<20) + `{}]}}`
	}
	quoted, _ := json.Marshal(text)
	return `{"content": [{"type": "text", "text": ` + string(quoted) + `}]}`
}
