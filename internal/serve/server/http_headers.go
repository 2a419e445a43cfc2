package server

import (
	"bytes"
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sdkFor returns the SDK's server for a stateless request. A tool may ask that
// some arguments be repeated in Mcp-Param headers, on which a gateway in between
// may act. The SDK refuses a request whose headers and arguments differ, but only
// for a tool that is registered with it.
func (s *Server) sdkFor(r *http.Request) (sdk *mcp.Server) {
	if r.Header.Get("Mcp-Method") != "tools/call" {
		return s.sdk
	}
	l, name := s.live.Current(), r.Header.Get("Mcp-Name")
	t := l.Tool(name)
	if t == nil {
		t = l.Alias(name)
	}
	if t == nil || !bytes.Contains(t.InputSchema, []byte("x-mcp-header")) {
		return s.sdk
	}
	defer func() {
		if recover() != nil { // It panics at a header that no client could send.
			sdk = s.sdk
		}
	}()
	sdk = mcp.NewServer(s.info, &mcp.ServerOptions{Capabilities: capabilities()})
	sdk.AddReceivingMiddleware(s.recoverPanics, s.route)
	sdk.AddTool(&mcp.Tool{Name: name, InputSchema: s.listedTool(t).InputSchema}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		panic("route answers every call")
	})
	return sdk
}
