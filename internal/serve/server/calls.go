package server

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/call"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/relay"
)

func (s *Server) callTool(ctx context.Context, x *exchange, p *mcp.CallToolParamsRaw) (json.RawMessage, error) {
	attempt := attempt{"tools/call", p.Name, p.Arguments, p.RequestState, p.InputResponses}
	result, err := s.perform(ctx, x, attempt, func(ctx context.Context, from relay.Caller) (body, error) {
		result, err := s.chain.CallTool(ctx, from, p.Name, p.Arguments)
		if err != nil {
			return nil, err
		}
		if missing, ok := errors.AsType[*relay.MissingCapabilityError](result.GetError()); ok && x.stateless() {
			return nil, missing // That revision has an error of its own for this.
		}
		if required, ok := errors.AsType[*relay.VisitsError](result.GetError()); ok && required.Visits != nil && !x.stateless() && x.Can(relay.CanElicitURL) {
			coded := rpcError(mcp.CodeURLElicitationRequired, "%v", result.GetError())
			coded.Data, _ = json.Marshal(body{"elicitations": required.Visits})
			return nil, coded
		}
		return x.toolResult(result), nil
	})
	if err != nil {
		return nil, protocolError(err)
	}
	data, err := x.encode(result)
	if err != nil {
		unsent := output.Failure("%s ran, but %v", p.Name, err)
		if tool := s.chain.Tool(p.Name); tool != nil && !tool.Risk.ReadOnly() && result["isError"] == nil {
			unsent = output.Unsent(output.Texts(unsent.Content)[0])
		}
		return x.encode(x.toolResult(unsent))
	}
	return data, nil
}

func (x *exchange) toolResult(r *mcp.CallToolResult) body {
	result := body{"content": each(r.Content, x.block)}
	if r.StructuredContent != nil {
		result["structuredContent"] = r.StructuredContent
	}
	if r.IsError {
		result["isError"] = true
	}
	return withMeta(result, r.Meta)
}

func (s *Server) getPrompt(ctx context.Context, x *exchange, p *mcp.GetPromptParams) (mcp.Result, error) {
	arguments, _ := json.Marshal(p.Arguments) // Strings always encode.
	attempt := attempt{"prompts/get", p.Name, arguments, p.RequestState, p.InputResponses}
	result, err := s.perform(ctx, x, attempt, func(ctx context.Context, from relay.Caller) (body, error) {
		prompt, err := s.chain.GetPrompt(ctx, from, p.Name, p.Arguments)
		if err != nil {
			return nil, err
		}
		result := body{"messages": each(prompt.Messages, func(m *mcp.PromptMessage) map[string]any {
			return map[string]any{"role": m.Role, "content": x.block(m.Content)}
		})}
		if prompt.Description != "" {
			result["description"] = prompt.Description
		}
		return result, nil
	})
	if err != nil {
		return nil, protocolError(err)
	}
	return x.reply(result)
}

// codeResourceNotFound is from the revisions with a handshake. The stateless
// one counts an unknown URI as invalid params.
const codeResourceNotFound = -32002

func (s *Server) readResource(ctx context.Context, x *exchange, p *mcp.ReadResourceParams) (mcp.Result, error) {
	attempt := attempt{"resources/read", p.URI, nil, p.RequestState, p.InputResponses}
	result, err := s.perform(ctx, x, attempt, func(ctx context.Context, from relay.Caller) (body, error) {
		read, err := s.chain.ReadResource(ctx, from, p.URI)
		if err != nil {
			return nil, err
		}
		return x.uncached(body{"contents": each(read, contents)}), nil
	})
	if _, unknown := errors.AsType[*call.NotFoundError](err); unknown {
		notFound := rpcError(jsonrpc.CodeInvalidParams, "%v", err)
		notFound.Data, _ = json.Marshal(map[string]string{"uri": p.URI})
		if !x.stateless() {
			notFound.Code = codeResourceNotFound
		}
		return nil, notFound
	}
	if err != nil {
		return nil, protocolError(err)
	}
	return x.reply(result)
}

func (s *Server) complete(ctx context.Context, x *exchange, p *mcp.CompleteParams) (mcp.Result, error) {
	if p.Ref == nil || p.Argument.Name == "" {
		return nil, rpcError(jsonrpc.CodeInvalidParams, `completion needs "ref" and "argument.name"`)
	}
	completion, err := s.chain.Complete(ctx, x.caller(x), p)
	if err != nil {
		return nil, protocolError(err)
	}
	return x.reply(body{"completion": completion})
}

func (s *Server) subscribe(ctx context.Context, r *mcp.SubscribeRequest) error {
	x := exchangeOf(s, r)
	return protocolError(s.chain.Subscribe(ctx, x.caller(x), r.Params.URI, true))
}

// unsubscribe cannot fail: the SDK would then keep the subscription. It also
// runs when a subscriptions/listen has just been cancelled.
func (s *Server) unsubscribe(ctx context.Context, r *mcp.UnsubscribeRequest) error {
	x := exchangeOf(s, r)
	_ = s.chain.Subscribe(context.WithoutCancel(ctx), x.caller(x), r.Params.URI, false)
	return nil
}

// protocolError gives an error of the chain its JSON-RPC code.
func protocolError(err error) error {
	if err == nil {
		return nil
	}
	if coded, ok := err.(*jsonrpc.Error); ok { //nolint:errorlint // A wrapped one may be a plugin's or the client's.
		return coded
	}
	if missing, ok := errors.AsType[*relay.MissingCapabilityError](err); ok {
		coded := rpcError(mcp.CodeMissingRequiredClientCapabilities, "%v", missing)
		coded.Data, _ = json.Marshal(map[string]any{"requiredCapabilities": missing.Required()})
		return coded
	}
	_, unknown := errors.AsType[*call.NotFoundError](err)
	if unknown || errors.Is(err, call.ErrArguments) {
		return rpcError(jsonrpc.CodeInvalidParams, "%v", err)
	}
	return rpcError(jsonrpc.CodeInternalError, "%v", err)
}
