package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/relay"
)

// An exchange is one request from a client, with what is known of that client.
// It is the relay.Client for as long as the request is unanswered.
type exchange struct {
	server       *Server
	session      *mcp.ServerSession
	meta         map[string]any
	revision     string
	clientName   string
	capabilities map[string]bool
	showsPages   bool
}

func exchangeOf[P mcp.Params](s *Server, r *mcp.ServerRequest[P]) *exchange {
	x := &exchange{server: s, session: r.Session}
	if none := *new(P); any(r.Params) != any(none) {
		x.meta = r.Params.GetMeta()
	}
	if revision, _ := x.meta[mcp.MetaKeyProtocolVersion].(string); revision >= revisionStateless {
		declared, _ := x.meta[mcp.MetaKeyClientCapabilities].(map[string]any)
		x.revision, x.capabilities = revision, requestCapabilities(declared)
		extensions, _ := declared["extensions"].(map[string]any)
		x.showsPages = showsPages(extensions)
		info, _ := x.meta[mcp.MetaKeyClientInfo].(map[string]any)
		x.clientName, _ = info["name"].(string)
	} else if initialize := r.Session.InitializeParams(); initialize != nil {
		x.revision, x.capabilities = initialize.ProtocolVersion, sessionCapabilities(initialize.Capabilities)
		x.showsPages = showsPages(orEmpty(initialize.Capabilities).Extensions)
		x.clientName = orEmpty(initialize.ClientInfo).Name
	}
	return x
}

func sessionCapabilities(c *mcp.ClientCapabilities) map[string]bool {
	if c == nil {
		return nil
	}
	e := c.Elicitation
	return map[string]bool{
		relay.CanElicit:      e != nil && (e.Form != nil || e.URL == nil),
		relay.CanElicitURL:   e != nil && e.URL != nil,
		relay.CanSample:      c.Sampling != nil,
		relay.CanSampleTools: c.Sampling != nil && c.Sampling.Tools != nil,
		relay.CanListRoots:   c.RootsV2 != nil,
	}
}

// requestCapabilities reads the JSON as it is: the SDK's accessor would encode
// and decode it again for every call.
func requestCapabilities(c map[string]any) map[string]bool {
	e, elicits := c["elicitation"].(map[string]any)
	sampling, _ := c["sampling"].(map[string]any)
	return map[string]bool{
		relay.CanElicit:      elicits && (e["form"] != nil || e["url"] == nil),
		relay.CanElicitURL:   e["url"] != nil,
		relay.CanSample:      c["sampling"] != nil,
		relay.CanSampleTools: sampling["tools"] != nil,
		relay.CanListRoots:   c["roots"] != nil,
	}
}

func (x *exchange) stateless() bool { return x.revision >= revisionStateless }

// caller describes the client to a call that talks to it through client.
func (x *exchange) caller(client relay.Client) relay.Caller {
	meta := map[string]any{}
	for key, value := range x.meta {
		if !reservedMeta(key) {
			meta[key] = value
		}
	}
	return relay.Caller{Client: client, Name: x.clientName, Meta: meta, Host: true, ShowsPages: x.showsPages}
}

// reservedMeta reports whether a _meta key belongs to the protocol itself.
// Those pass neither to a plugin nor from one.
func reservedMeta(key string) bool { return strings.HasPrefix(key, "io.modelcontextprotocol/") }

// Can implements relay.Client.
func (x *exchange) Can(capability string) bool { return x.capabilities[capability] }

// Ask implements relay.Client with requests of the server's own, which the
// stateless revision does not have. There, a parkedCall asks instead.
func (x *exchange) Ask(ctx context.Context, questions map[string]relay.Question) (map[string]json.RawMessage, error) {
	if x.stateless() {
		return nil, errors.New("the client can be asked only during a tool call, a prompt or a resource read")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, relay.ErrNoAnswer)
	defer cancel()
	if conn := x.server.stdio; conn != nil {
		defer context.AfterFunc(conn.Ending(), cancel)()
	}
	answers := map[string]json.RawMessage{}
	for key, question := range questions {
		params, err := x.fit(question)
		if err != nil {
			return nil, err
		}
		result, err := x.server.send(ctx, question.Method, rawRequest(x.session, params))
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("the client did not answer: %w", err)
		}
		if answers[key], err = json.Marshal(result); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// Notify implements relay.Client. Nobody waits for a notification, so one that
// cannot be delivered is dropped.
func (x *exchange) Notify(ctx context.Context, params mcp.Params) {
	switch p := params.(type) {
	case *mcp.ProgressNotificationParams:
		if p.ProgressToken = x.meta["progressToken"]; p.ProgressToken != nil {
			_ = x.session.NotifyProgress(ctx, p)
		}
	case *mcp.LoggingMessageParams:
		if !x.stateless() {
			_ = x.session.Log(ctx, p)
		} else if least, _ := x.meta[mcp.MetaKeyLogLevel].(string); relay.AtLeast(p.Level, mcp.LoggingLevel(least)) {
			_, _ = x.server.send(ctx, "notifications/message", &mcp.ServerRequest[*mcp.LoggingMessageParams]{Session: x.session, Params: p})
		}
	case *mcp.ElicitationCompleteParams:
		if !x.stateless() && x.Can(relay.CanElicitURL) {
			_ = x.session.NotifyElicitationComplete(ctx, p)
		}
	case *mcp.ResourceUpdatedNotificationParams:
		_ = x.server.sdk.ResourceUpdated(ctx, p)
	}
}

// rawParams are params that are JSON already.
type rawParams struct {
	mcp.ParamsBase
	json json.RawMessage
}

func (p *rawParams) MarshalJSON() ([]byte, error) { return p.json, nil }

func rawRequest(session *mcp.ServerSession, params json.RawMessage) mcp.Request {
	return &mcp.ServerRequest[*rawParams]{Session: session, Params: &rawParams{json: params}}
}
