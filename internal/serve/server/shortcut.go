package server

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"

	"github.com/mcprun/mcprun/internal/serve/stdio"
)

// shortcut runs an ordinary tools/call on stdio without the SDK's dispatch,
// which starts two goroutines, allocates 64 KiB to read a request, and scans the
// result twice more. It leaves anything unusual to the SDK, errors included;
// both ways meet in callTool.
func (s *Server) shortcut(ctx context.Context, request *jsonrpc.Request, reply stdio.Reply) bool {
	if request.Method != "tools/call" {
		return false
	}
	r := s.ordinaryCall(request.Params)
	if r == nil {
		return false
	}
	s.workers.run(func() {
		var result json.RawMessage
		var err error
		defer func() { reply(result, err) }()
		defer s.recoverTo(&err)
		result, err = s.callTool(ctx, exchangeOf(s, r), r.Params)
	})
	return true
}

// ordinaryCall returns nil unless params are a call's first attempt, in the
// revision that the SDK has already accepted for the session.
func (s *Server) ordinaryCall(params json.RawMessage) *mcp.CallToolRequest {
	r := &mcp.CallToolRequest{Params: new(mcp.CallToolParamsRaw)}
	if _, err := fastjson.Parse(params, r.Params, fastjson.DontMatchCaseInsensitiveStructFields|fastjson.DontCopyRawMessage); err != nil {
		return nil
	}
	for r.Session = range s.sdk.Sessions() { // Stdio has one.
	}
	agreed := r.Session.InitializeParams()
	if agreed == nil || r.Params.Name == "" || r.Params.RequestState != "" {
		return nil
	}
	revision, named := r.Params.Meta[mcp.MetaKeyProtocolVersion]
	if agreed.ProtocolVersion < revisionStateless && !named ||
		revision == revisionStateless && reflect.ValueOf(r.Params.Meta[mcp.MetaKeyClientCapabilities]).Kind() == reflect.Map {
		return r
	}
	return nil
}

// workerIdle is how long a goroutine waits for another call before it ends.
const workerIdle = time.Second

// workers run calls on goroutines that have run one before. A new goroutine
// spends a tenth of a small call on growing its stack.
type workers struct {
	once sync.Once
	jobs chan func()
}

func (w *workers) run(job func()) {
	w.once.Do(func() { w.jobs = make(chan func()) })
	select {
	case w.jobs <- job:
	default:
		go w.work(job)
	}
}

func (w *workers) work(job func()) {
	idle := time.NewTimer(workerIdle)
	defer idle.Stop()
	for {
		job()
		idle.Reset(workerIdle)
		select {
		case job = <-w.jobs:
		case <-idle.C:
			return
		}
	}
}
