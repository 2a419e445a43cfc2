package console

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/policy"
)

const (
	// DefaultIdle is long enough to read a consent screen, or to watch a task.
	DefaultIdle = 30 * time.Minute
	// openTime is ample for a browser to start and fetch the page.
	openTime = 15 * time.Second
	// reopenTime keeps a model's burst of calls from burying the user in tabs.
	reopenTime = 5 * time.Second
)

var errNoBrowser = errors.New("no browser could be opened")

// A Console listens from its first use until it is idle or closed, and again at the next
// use. Until then it costs nothing. Set its fields first; it is safe for concurrent use.
type Console struct {
	// Manager makes the changes. Its UI is not used.
	Manager manage.Manager
	// Flags are those of the server that the console belongs to, if any.
	Flags policy.Flags
	// Idle is how long it stays up without use. The default is DefaultIdle.
	Idle time.Duration
	// OpenBrowser shows an address to the user. The default is term.OpenBrowser.
	OpenBrowser func(url string) error

	mu     sync.Mutex
	site   *site
	closed bool

	opening sync.Mutex
	opened  time.Time
}

// running returns the site, which it starts if need be.
func (c *Console) running() (_ *site, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errors.New("mcprun is stopping")
	}
	if c.site == nil || !c.site.use() {
		if c.site, err = listen(c); err != nil {
			return nil, err
		}
		s := c.site
		context.AfterFunc(s.ctx, func() { c.forget(s) })
	}
	return c.site, nil
}

// forget lets go of a site that has stopped, and so of the log that it has read.
func (c *Console) forget(s *site) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.site == s {
		c.site = nil
	}
}

// Address returns an address that opens the console once, and a channel that is
// closed when the console stops.
func (c *Console) Address() (address string, stopped <-chan struct{}, err error) {
	s, err := c.running()
	if err != nil {
		return "", nil, err
	}
	s.history.readAhead()
	return s.address(s.sessions.issue("/", printedTicketTime, false)), s.ctx.Done(), nil
}

// Open shows the console in the user's browser, and returns once that has fetched it.
func (c *Console) Open(ctx context.Context) error {
	c.opening.Lock()
	defer c.opening.Unlock()
	if time.Since(c.opened) < reopenTime {
		return nil
	}
	s, err := c.running()
	if err != nil {
		return err
	}
	s.history.readAhead()
	if err = c.show(ctx, s, "/"); err == nil {
		c.opened = time.Now()
	}
	return err
}

// show opens a browser at one of the site's pages. Its errors hold no address.
func (c *Console) show(ctx context.Context, s *site, page string) error {
	open := c.OpenBrowser
	if open == nil {
		open = term.OpenBrowser
	}
	t, failed := s.sessions.issue(page, handedTicketTime, true), make(chan struct{})
	go func() {
		if open(s.address(t)) != nil {
			close(failed)
		}
	}()
	select {
	case <-t.used:
		return nil
	case <-failed:
		s.sessions.withdraw(t)
		return errNoBrowser
	case <-time.After(openTime):
		return errNoBrowser
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close stops the console for good, once the last answer has been acknowledged.
func (c *Console) Close() {
	c.mu.Lock()
	s := c.site
	c.closed = true
	c.mu.Unlock()
	if s != nil {
		s.stop()
	}
}
