package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxRounds bounds how often a server may answer one request with questions.
	maxRounds = 10
	// farewellTime is how long a server gets to hear that its session has ended.
	farewellTime = time.Second
)

// A link is one MCP session with a remote server.
type link struct {
	plugin   driver.Config
	client   *mcp.ClientSession
	wire     *wire
	listener *listener
	// end stops every request and stream of the link.
	end context.CancelFunc

	// tools is what the server listed at listedAt.
	tools    manifest.Catalog
	listedAt time.Time
}

// dial opens a link, over the HTTP+SSE transport if legacy is set.
func dial(ctx context.Context, p driver.Config, address *url.URL, legacy bool) (_ *link, err error) {
	// The link's streams outlive the call, so only the handshake ends with it.
	life, end := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, end)()
	l := &link{plugin: p, wire: newWire(life, p, address, legacy), listener: &listener{end: end}, end: end}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcprun", Version: "1"}, &mcp.ClientOptions{
		Capabilities: declaredToServer(p.Sandbox.Manifest), MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	client.AddReceivingMiddleware(l.listener.middleware)
	web := &http.Client{Transport: l.wire, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: address.String(), HTTPClient: web, MaxEventSize: sandbox.MaxOutput}
	var options mcp.ClientSessionOptions
	if legacy {
		transport = &mcp.SSEClientTransport{Endpoint: address.String(), HTTPClient: web, MaxEventSize: sandbox.MaxOutput}
		options.ProtocolVersion = "2025-11-25" // later revisions do not have this transport
	}
	if l.client, err = client.Connect(life, transport, &options); err == nil {
		l.wire.greeting.Store(false)
		return l, nil
	}
	end()
	err = l.explain(err)
	if failure, ok := errors.AsType[*driver.Failure](err); ok {
		if status := int(l.wire.lastStatus.Load()); status >= http.StatusBadRequest {
			return nil, &statusError{status, failure.Message}
		}
		return nil, fmt.Errorf("the server refused to initialize: %.*s", driver.MaxQuoted, failure.Message)
	}
	return nil, err
}

// declaredToServer is what the manifest declares, not what was granted, so that
// a server offers the same tools at install as later.
func declaredToServer(m *manifest.Manifest) *mcp.ClientCapabilities {
	declared := new(mcp.ClientCapabilities)
	if slices.Contains(m.Capabilities.Client, "elicitation") {
		declared.Elicitation = &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}}
	}
	if slices.Contains(m.Capabilities.Client, "sampling") {
		declared.Sampling = &mcp.SamplingCapabilities{}
	}
	if slices.Contains(m.Capabilities.Client, "roots") {
		declared.RootsV2 = &mcp.RootCapabilities{}
	}
	return declared
}

// converse makes a request, and goes on with it for as long as the server
// answers with questions.
func (l *link) converse(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	call := sandbox.CallFrom(ctx)
	untold, told := context.WithCancel(context.Background())
	defer told()
	ctx = context.WithValue(ctx, sendingKey{}, &sending{once: !call.Gates.Risk.ReadOnly(), call: ctx, cancelled: told})
	for range maxRounds {
		result, err := l.request(ctx, method, params)
		if err != nil && ctx.Err() != nil {
			clock.Sleep(untold, driver.CancelGrace) // the link is about to be closed
		}
		var unfinished struct {
			ResultType                  string
			InputRequests, RequestState json.RawMessage
		}
		if err != nil || json.Unmarshal(result, &unfinished) != nil || unfinished.ResultType != "input_required" {
			return result, err
		}
		answers, err := sandbox.AskAll(ctx, driver.OrEmpty(unfinished.InputRequests))
		if err != nil {
			return nil, &driver.Failure{Message: "the server needs an answer: " + err.Error()}
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal(params, &members); err != nil {
			return nil, err
		}
		members["inputResponses"], members["requestState"] = answers, unfinished.RequestState
		params = sandbox.JSON(members)
	}
	return nil, &driver.Failure{Message: fmt.Sprintf("the server still had no result after %d rounds of questions", maxRounds)}
}

// request sends one request through the SDK's method for it.
func (l *link) request(ctx context.Context, method string, params json.RawMessage) (result json.RawMessage, err error) {
	switch c := l.client; method {
	case driver.ListTools:
		result, err = viaSDK(ctx, params, c.ListTools)
	case driver.CallTool:
		result, err = viaSDK(ctx, params, func(ctx context.Context, typed *mcp.CallToolParams) (*mcp.CallToolResult, error) {
			var exact driver.ToolParams // whose numbers have not been through a float64
			_ = json.Unmarshal(params, &exact)
			typed.Arguments = exact.Arguments
			return withExactNumbers(c.CallTool(ctx, typed))
		})
	case driver.ListPrompts:
		result, err = viaSDK(ctx, params, c.ListPrompts)
	case driver.GetPrompt:
		result, err = viaSDK(ctx, params, c.GetPrompt)
	case driver.ListResources:
		result, err = viaSDK(ctx, params, c.ListResources)
	case driver.ListTemplates:
		result, err = viaSDK(ctx, params, c.ListResourceTemplates)
	case driver.ReadResource:
		result, err = viaSDK(ctx, params, c.ReadResource)
	case driver.Complete:
		result, err = viaSDK(ctx, params, c.Complete)
	case driver.Subscribe:
		result, err = viaSDK(ctx, params, func(ctx context.Context, p *mcp.SubscribeParams) (object, error) { return nil, c.Subscribe(ctx, p) })
	case driver.Unsubscribe:
		result, err = viaSDK(ctx, params, func(ctx context.Context, p *mcp.UnsubscribeParams) (object, error) { return nil, c.Unsubscribe(ctx, p) })
	default:
		return nil, driver.Unsupported(method)
	}
	return result, l.explain(err)
}

func viaSDK[P, R any](ctx context.Context, params json.RawMessage, send func(context.Context, *P) (R, error)) (_ json.RawMessage, err error) {
	defer func() {
		if recover() != nil { // the SDK follows a null in a list
			err = errors.New("a part of it is null")
		}
	}()
	typed := new(P)
	if err := json.Unmarshal(params, typed); err != nil {
		return nil, err
	}
	result, err := send(ctx, typed)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// withExactNumbers undoes the SDK's rounding of long numbers in structured
// content, from the copy of it that servers send as text.
func withExactNumbers(result *mcp.CallToolResult, err error) (*mcp.CallToolResult, error) {
	if err != nil || result.StructuredContent == nil || len(result.Content) == 0 {
		return result, err
	}
	if text, ok := result.Content[0].(*mcp.TextContent); ok {
		var rounded any
		data := []byte(text.Text)
		if !driver.TooManyParts(data) && json.Unmarshal(data, &rounded) == nil && reflect.DeepEqual(rounded, result.StructuredContent) {
			result.StructuredContent = json.RawMessage(data)
		}
	}
	return result, nil
}

// explain takes the SDK's wrapping off an error. Only one that the server sent
// as its answer becomes a Failure.
func (l *link) explain(err error) error {
	if err == nil {
		return nil
	}
	if sent, ok := errors.AsType[*url.Error](err); ok {
		return sent.Err
	}
	if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && answer.Message != "rejected by transport" {
		return &driver.Failure{Code: answer.Code, Message: answer.Message}
	}
	// The decoder quotes the bytes that it could not read.
	words := strings.FieldsFunc(l.plugin.Sandbox.Secrets.Scrub(err.Error()), func(r rune) bool { return !unicode.IsPrint(r) })
	return fmt.Errorf("%s gave no valid MCP answer: %.*s", l.wire.address.Host, driver.MaxQuoted, strings.Join(words, " "))
}

func (l *link) close() {
	defer l.end()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = l.client.Close() // a server that has not heard lets the session expire
	}()
	select {
	case <-closed:
	case <-time.After(farewellTime):
	}
}
