package console

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/ports"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// stopTime lets a reply that is on its way arrive, and a cancelled task clean up.
const stopTime = time.Second

// A site is the console from when it starts to listen until it stops. No credential outlives it.
type site struct {
	base  manage.Manager
	flags policy.Flags
	// host is the one Host header that it answers to.
	host   string
	server *http.Server
	// ctx ends when the site stops.
	ctx    context.Context
	cancel context.CancelFunc

	sessions  sessions
	questions questions
	tasks     tasks
	history   history

	mu      sync.Mutex
	lastUse time.Time
	idle    bool
}

func listen(c *Console) (*site, error) {
	listener, err := takePort()
	if err != nil {
		return nil, err
	}
	s := newSite(c, listener.Addr().String())
	go func() { _ = s.server.Serve(listener) }() // it ends at stop
	return s, nil
}

func newSite(c *Console, host string) *site {
	s := &site{base: c.Manager, flags: c.Flags, host: host, lastUse: time.Now()}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.history.reader = audit.Open(c.Manager.User.Home()).Reader()
	s.server = &http.Server{Handler: s.wall(s.routes()), ReadTimeout: openTime, MaxHeaderBytes: maxRequest, ErrorLog: log.New(io.Discard, "", 0)}
	go s.stopWhenIdle(cmp.Or(c.Idle, DefaultIdle))
	return s
}

// takePort listens on a port that the gates refuse to plugins, and on no other.
func takePort() (listener net.Listener, err error) {
	for _, n := range rand.Perm(ports.LastConsole - ports.FirstConsole + 1) {
		if listener, err = net.Listen("tcp4", fmt.Sprint("127.0.0.1:", ports.FirstConsole+n)); err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("the console cannot listen on any port from %d to %d: %w", ports.FirstConsole, ports.LastConsole, err)
}

func (s *site) address(t *ticket) string { return "http://" + s.host + ticketPath + t.token }

// use puts off the idle stop. It returns false if it is too late for that.
func (s *site) use() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastUse = time.Now()
	return !s.idle
}

func (s *site) stopWhenIdle(limit time.Duration) {
	// A timer stands still while a laptop sleeps, so the wall clock is read every so often.
	ticker := time.NewTicker(max(min(limit/10, 10*time.Second), time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		if s.tasks.working() || len(s.questions.list()) > 0 {
			s.use()
		}
		s.mu.Lock()
		idle := time.Since(s.lastUse.Round(0)) >= limit
		s.idle = idle
		s.mu.Unlock()
		if idle {
			s.stop()
		}
	}
}

func (s *site) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	if s.server.Shutdown(ctx) != nil {
		_ = s.server.Close() // A browser's spare connection never sends a request.
	}
	s.cancel()
	s.tasks.await(stopTime)
}

// manager returns the operations, for the project that r names or else the console's own.
func (s *site) manager(r *http.Request) *manage.Manager {
	return s.managerOf(r.URL.Query().Get("project"))
}

func (s *site) managerOf(project string) *manage.Manager {
	m := s.base
	if m.UI = nil; project != "" {
		m.Scope = policy.NewScope(m.User, project)
	}
	return &m
}
