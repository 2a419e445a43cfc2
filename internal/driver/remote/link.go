package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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
	// hasTasks is set for a server that has the tasks of revision 2025-11-25, and
	// taskTools is then listed at the first call.
	hasTasks  bool
	taskTools map[string]bool
}

// dial opens a link, over the HTTP+SSE transport if legacy is set.
func dial(ctx context.Context, p driver.Config, address *url.URL, legacy bool) (_ *link, err error) {
	// The link's streams outlive the call, so only the handshake ends with it.
	life, end := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, end)()
	l := &link{plugin: p, wire: newWire(life, p, address, legacy), listener: &listener{end: end}, end: end}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcprun", Version: "1"}, &mcp.ClientOptions{
		Capabilities: declaredToServer(p.Sandbox), MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	client.AddReceivingMiddleware(l.listener.middleware)
	addTaskMethods(client)
	web := &http.Client{Transport: l.wire, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: address.String(), HTTPClient: web, MaxEventSize: sandbox.MaxOutput}
	var options mcp.ClientSessionOptions
	if legacy {
		transport = &mcp.SSEClientTransport{Endpoint: address.String(), HTTPClient: web, MaxEventSize: sandbox.MaxOutput}
		options.ProtocolVersion = "2025-11-25" // later revisions do not have this transport
	}
	if l.client, err = client.Connect(life, transport, &options); err == nil {
		l.wire.greeting.Store(false)
		var about struct{ Capabilities struct{ Tasks any } }
		greeting, _ := l.wire.answer.take()
		_ = json.Unmarshal(greeting, &about) // the SDK has read it before
		l.hasTasks = about.Capabilities.Tasks != nil
		return l, nil
	}
	end()
	err = l.explain(err)
	if failure, ok := errors.AsType[*driver.Failure](err); ok {
		if status := int(l.wire.lastStatus.Load()); status >= http.StatusBadRequest {
			return nil, &statusError{status: status, said: failure.Message}
		}
		return nil, fmt.Errorf("the server refused to initialize: %.*s", driver.MaxQuoted, failure.Message)
	}
	return nil, err
}

// declaredToServer is driver.Capabilities in the SDK's terms, with the extension for tasks.
func declaredToServer(box *sandbox.Sandbox) *mcp.ClientCapabilities {
	all, declared := driver.Capabilities(box), new(mcp.ClientCapabilities)
	_ = json.Unmarshal(sandbox.JSON(all), declared) // it has the protocol's form
	if all["roots"] != nil {
		declared.RootsV2 = &mcp.RootCapabilities{}
	}
	declared.AddExtension(tasksExtension, nil)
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
		return driver.FailureOf(answer)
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
