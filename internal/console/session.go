package console

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

const (
	ticketPath = "/open/"
	// printedTicketTime lets the user forward a port and paste the address.
	printedTicketTime = 15 * time.Minute
	// handedTicketTime is for a browser that is slow to start.
	handedTicketTime = 2 * time.Minute
)

// A ticket is an address that can be exchanged once for a credential.
type ticket struct {
	token string
	// page is where it leads.
	page    string
	expires time.Time
	// exposed is set if it was on a command line, which other users of the machine can read.
	exposed bool
	used    chan struct{}

	spent bool
	// doubtful is its credential, if that may have gone to another user.
	doubtful *digest
}

// Secrets are looked up by their digests, so that the time taken tells nothing of them.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// sessions holds the tickets and the credentials. The zero value is ready.
type sessions struct {
	mu          sync.Mutex
	tickets     map[digest]*ticket
	credentials map[digest]bool
}

func (s *sessions) issue(page string, lifetime time.Duration, exposed bool) *ticket {
	t := &ticket{token: rand.Text(), page: page, expires: time.Now().Add(lifetime), exposed: exposed, used: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tickets == nil {
		s.tickets, s.credentials = map[digest]*ticket{}, map[digest]bool{}
	}
	maps.DeleteFunc(s.tickets, func(_ digest, old *ticket) bool { return time.Now().After(old.expires) })
	s.tickets[digestOf(t.token)] = t
	return t
}

func (s *sessions) withdraw(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !t.spent {
		delete(s.tickets, digestOf(t.token))
	}
}

// redeem spends a ticket, and returns a new credential and the ticket's page, or "".
//
// Another user could read an exposed ticket and be quicker than the browser. Where the
// system names a connection's owner, they get nothing and spend nothing. Elsewhere, the
// browser's own arrival ends the session that they got.
func (s *sessions) redeem(token string, from peer) (credential, page string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tickets[digestOf(token)]
	if t == nil || from == otherUser || time.Now().After(t.expires) {
		return "", ""
	}
	if t.spent {
		if t.doubtful != nil {
			delete(s.credentials, *t.doubtful)
		}
		return "", ""
	}
	credential, t.spent = rand.Text(), true
	s.credentials[digestOf(credential)] = true
	if t.exposed && from != thisUser {
		t.doubtful = new(digestOf(credential))
	}
	close(t.used)
	return credential, t.page
}

func (s *sessions) admits(credential string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.credentials[digestOf(credential)]
}
