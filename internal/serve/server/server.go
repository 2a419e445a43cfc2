package server

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/serve/call"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/stdio"
)

// Revisions are dates, so they compare as strings.
const (
	revisionAudio     = "2025-03-26" // the first with audio content
	revisionLinks     = "2025-06-18" // the first with resource links
	revisionIcons     = "2025-11-25" // the first with icons
	revisionHandshake = "2025-11-25" // the last with initialize
	revisionStateless = "2026-07-28" // the first without it, or requests from the server
)

// shutdownGrace is how long running calls get after a signal to stop: ample
// for a write to finish, and short enough that a stuck one is no nuisance.
const shutdownGrace = 3 * time.Second

// Options are what a Server needs besides its plugins.
type Options struct {
	Version string    // mcprun's, as clients see it
	Log     io.Writer // for bugs, which no reply can describe
	// OnSkip is told once of each plugin that cannot be served, at start or later.
	OnSkip func(lineup.Skipped)
	// OriginalSchemas lists schemas as plugins wrote them, for a host that takes any.
	OriginalSchemas bool
}

// A Server offers the plugins of a lineup to MCP clients.
type Server struct {
	options Options
	live    *lineup.Live
	chain   *call.Chain
	info    *mcp.Implementation
	sdk     *mcp.Server
	send    mcp.MethodHandler // sends any request or notification on a session
	stdio   *stdio.Conn       // nil over HTTP

	parked    parking
	listeners listeners
	workers   workers
}

// New returns a server for the lineup that chain runs. Call ServeStdio or
// ServeListener, once.
func New(chain *call.Chain, options Options) *Server {
	s := &Server{options: options, live: chain.Live(), chain: chain}
	s.info = &mcp.Implementation{Name: "mcprun", Version: options.Version}
	s.sdk = mcp.NewServer(s.info, &mcp.ServerOptions{
		Capabilities:       capabilities(),
		SubscribeHandler:   s.subscribe,
		UnsubscribeHandler: s.unsubscribe,
	})
	s.sdk.AddReceivingMiddleware(s.recoverPanics, s.route)
	s.sdk.AddSendingMiddleware(s.noteListeners)
	return s
}

// capabilities are the same whatever is installed, since that can change
// while a client is connected.
func capabilities() *mcp.ServerCapabilities {
	return &mcp.ServerCapabilities{
		Tools:       &mcp.ToolCapabilities{ListChanged: true},
		Prompts:     &mcp.PromptCapabilities{ListChanged: true},
		Resources:   &mcp.ResourceCapabilities{ListChanged: true, Subscribe: true},
		Completions: &mcp.CompletionCapabilities{},
		Logging:     &mcp.LoggingCapabilities{},
		Extensions:  map[string]any{apps.Extension: struct{}{}},
	}
}

// ServeStdio serves one client until it closes a pipe or ctx is done. Calls
// in flight are answered first; after ctx is done, only for a short while.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	s.stdio = stdio.New(in, out)
	defer s.followLineup()()
	s.stdio.Shortcut = s.shortcut
	if _, err := s.sdk.Connect(context.WithoutCancel(ctx), s.stdio, nil); err != nil {
		return err
	}
	drained := make(chan struct{})
	go func() {
		<-s.stdio.Ending().Done()
		s.stdio.Drain()
		close(drained)
	}()
	select {
	case <-drained:
	case <-ctx.Done():
		_ = s.stdio.Close() // It cannot fail.
		select {
		case <-drained:
		case <-time.After(shutdownGrace):
		}
	}
	s.parked.cancelAll()
	return nil
}

// route answers what depends on the lineup, and leaves the rest to the SDK.
func (s *Server) route(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if initialize, ok := request.GetParams().(*mcp.InitializeParams); ok {
			return s.initialize(ctx, next, request, initialize)
		}
		switch r := request.(type) {
		case *mcp.ServerRequest[*mcp.DiscoverParams]:
			return s.discover(exchangeOf(s, r))
		case *mcp.ListToolsRequest:
			return s.listTools(exchangeOf(s, r), orEmpty(r.Params).Cursor)
		case *mcp.ListPromptsRequest:
			return s.listPrompts(exchangeOf(s, r), orEmpty(r.Params).Cursor)
		case *mcp.ListResourceTemplatesRequest:
			return s.listTemplates(exchangeOf(s, r), orEmpty(r.Params).Cursor)
		case *mcp.ListResourcesRequest:
			return s.listResources(ctx, exchangeOf(s, r), orEmpty(r.Params).Cursor)
		case *mcp.CallToolRequest:
			data, err := s.callTool(ctx, exchangeOf(s, r), r.Params)
			return &rawResult{json: data}, err
		case *mcp.GetPromptRequest:
			return s.getPrompt(ctx, exchangeOf(s, r), r.Params)
		case *mcp.ReadResourceRequest:
			return s.readResource(ctx, exchangeOf(s, r), r.Params)
		case *mcp.CompleteRequest:
			return s.complete(ctx, exchangeOf(s, r), r.Params)
		}
		return next(ctx, method, request)
	}
}

func orEmpty[T any](params *T) *T {
	if params == nil {
		return new(T)
	}
	return params
}

func (s *Server) initialize(ctx context.Context, next mcp.MethodHandler, request mcp.Request, params *mcp.InitializeParams) (mcp.Result, error) {
	// The SDK shapes its results by the revision asked for, not the one agreed.
	if params.ProtocolVersion > revisionHandshake || !slices.Contains(mcp.SupportedProtocolVersions(), params.ProtocolVersion) {
		params.ProtocolVersion = revisionHandshake
	}
	result, err := next(ctx, "initialize", request)
	if initialized, ok := result.(*mcp.InitializeResult); ok && err == nil {
		initialized.Instructions = s.live.Current().Instructions()
	}
	return result, err
}

// discover leaves the session untouched, unlike the SDK's, so that a client
// can probe with it and then use initialize.
func (s *Server) discover(x *exchange) (mcp.Result, error) {
	result := body{"supportedVersions": mcp.SupportedProtocolVersions(), "capabilities": capabilities()}
	if instructions := s.live.Current().Instructions(); instructions != "" {
		result["instructions"] = instructions
	}
	return x.reply(x.uncached(result))
}

// recoverPanics makes a bug cost one request, not every plugin's session.
func (s *Server) recoverPanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer s.recoverTo(&err)
		return next(ctx, method, request)
	}
}

func (s *Server) recoverTo(err *error) {
	if cause := recover(); cause != nil {
		fmt.Fprintf(s.options.Log, "mcprun: internal error: %v\n%s", cause, debug.Stack())
		*err = rpcError(jsonrpc.CodeInternalError, "mcprun failed on this request; its log has the details")
	}
}

func rpcError(code int64, format string, args ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
