package server

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/lineup"
)

// listeners are the open subscriptions/listen requests of stateless clients.
// The SDK remembers one per session, and only to announce changes to lists of
// its own.
type listeners struct {
	mu   sync.Mutex
	open map[*listener]bool
}

type listener struct {
	ctx     context.Context // the request's: it names the stream to write to
	session *mcp.ServerSession
	params  json.RawMessage // of each notification
	wants   mcp.NotificationSubscriptions
}

// noteListeners learns of each listener from the SDK's acknowledgement to it.
func (s *Server) noteListeners(next mcp.MethodHandler) mcp.MethodHandler {
	s.send = next
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		ack, ok := request.GetParams().(*mcp.SubscriptionsAcknowledgedParams)
		if !ok {
			return next(ctx, method, request)
		}
		session, _ := request.GetSession().(*mcp.ServerSession)
		params, _ := json.Marshal(mcp.ParamsBase{Meta: ack.Meta}) // It holds only the request's id.
		l := &listener{ctx, session, params, ack.Notifications}

		// Held while sending, so that a change is neither missed nor announced first.
		s.listeners.mu.Lock()
		defer s.listeners.mu.Unlock()
		if s.listeners.open == nil {
			s.listeners.open = map[*listener]bool{}
		}
		s.listeners.open[l] = true
		context.AfterFunc(ctx, func() {
			s.listeners.mu.Lock()
			defer s.listeners.mu.Unlock()
			delete(s.listeners.open, l)
		})
		return next(ctx, method, request)
	}
}

// followLineup tells clients of every change until stop is called.
func (s *Server) followLineup() (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	first := s.live.Current()
	s.reportSkipped(nil, first.Skipped)
	go s.live.Watch(ctx, first, s.announceChanges)
	go first.Precompile(ctx)
	return stop
}

func (s *Server) reportSkipped(before, after []lineup.Skipped) {
	for _, skipped := range after {
		if !skipped.Chosen && !slices.Contains(before, skipped) {
			s.options.OnSkip(skipped)
		}
	}
}

func (s *Server) announceChanges(before, after *lineup.Lineup) {
	go s.reportSkipped(before.Skipped, after.Skipped) // A host may never read the log.
	if !reflect.DeepEqual(s.listedTools(before, true), s.listedTools(after, true)) {
		s.announce("notifications/tools/list_changed", func(w mcp.NotificationSubscriptions) bool { return w.ToolsListChanged })
	}
	if !reflect.DeepEqual(each(before.Prompts, listedPrompt), each(after.Prompts, listedPrompt)) {
		s.announce("notifications/prompts/list_changed", func(w mcp.NotificationSubscriptions) bool { return w.PromptsListChanged })
	}
	if !after.SameResources(before) {
		s.announce("notifications/resources/list_changed", func(w mcp.NotificationSubscriptions) bool { return w.ResourcesListChanged })
	}
}

// announce notifies every client that made a handshake, and the listeners that
// asked. A client that has gone away needs no news, so errors are dropped.
func (s *Server) announce(method string, wanted func(mcp.NotificationSubscriptions) bool) {
	for session := range s.sdk.Sessions() {
		if p := session.InitializeParams(); p != nil && p.ProtocolVersion < revisionStateless {
			_, _ = s.send(context.Background(), method, rawRequest(session, json.RawMessage("{}")))
		}
	}
	s.listeners.mu.Lock()
	open := slices.Collect(maps.Keys(s.listeners.open))
	s.listeners.mu.Unlock()
	for _, l := range open {
		if wanted(l.wants) {
			_, _ = s.send(l.ctx, method, rawRequest(l.session, l.params))
		}
	}
}
