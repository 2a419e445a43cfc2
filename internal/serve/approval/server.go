package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/term"
)

const (
	// answerTime ends a question before the 60 seconds after which hosts give up on a call.
	answerTime = 50 * time.Second
	// openTime is ample for a browser to start and fetch the page.
	openTime = 15 * time.Second
	// maxOpen keeps a model's burst of calls from burying the user in tabs.
	maxOpen = 4
)

// The reasons that a question got no answer.
var (
	ErrNoBrowser = errors.New("no browser could be opened to ask")
	ErrNoAnswer  = errors.New("no answer came in time")
	ErrBusy      = errors.New("other questions are still open")
)

// A Server serves questions on loopback, from the first one until it is closed.
// The zero value is ready, and safe for concurrent use.
type Server struct {
	// Open shows an address to the user. The default is term.OpenBrowser.
	Open func(url string) error

	mu      sync.Mutex
	server  *http.Server
	address string
	// pending holds the open questions by the token in their address.
	pending map[string]*pending
}

type pending struct {
	Question
	// key is in the page's form and cookie, and never in an address. The token
	// in the address may be seen in a process list, so it fetches the page once.
	key     string
	fetched chan struct{}
	answer  chan Choice
}

// Ask shows q in the user's browser, and waits for the answer.
func (s *Server) Ask(ctx context.Context, q Question) (Choice, error) {
	token := rand.Text()
	p := &pending{q, rand.Text(), make(chan struct{}), make(chan Choice, 1)}
	url, err := s.post(token, p)
	if err != nil {
		return Deny, err
	}
	defer s.withdraw(token)
	open := s.Open
	if open == nil {
		open = term.OpenBrowser
	}
	failed := make(chan struct{})
	go func() {
		if open(url) != nil {
			close(failed)
		}
	}()
	expired := time.After(answerTime)
	select {
	case <-p.fetched:
	case <-failed:
		return Deny, ErrNoBrowser
	case <-time.After(openTime):
		return Deny, ErrNoBrowser
	case <-ctx.Done():
		return Deny, ctx.Err()
	}
	select {
	case choice := <-p.answer:
		return choice, nil
	case <-expired:
		return Deny, ErrNoAnswer
	case <-ctx.Done():
		return Deny, ctx.Err()
	}
}

func (s *Server) post(token string, p *pending) (url string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) >= maxOpen {
		return "", ErrBusy
	}
	if s.server == nil {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", ErrNoBrowser
		}
		s.address, s.pending = listener.Addr().String(), map[string]*pending{}
		server := &http.Server{Handler: s.handler(), ReadTimeout: openTime, ErrorLog: log.New(io.Discard, "", 0)}
		s.server = server
		go func() { _ = server.Serve(listener) }() // it ends at Close
	}
	s.pending[token] = p
	return "http://" + s.address + "/" + token, nil
}

func (s *Server) withdraw(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pending, token)
}

// Close stops serving, once the last answer has been acknowledged.
func (s *Server) Close() {
	s.mu.Lock()
	server := s.server
	s.mu.Unlock()
	if server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
	}
}
