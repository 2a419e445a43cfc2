// Package gatenet is the whole network of a jail. Every name resolves and every
// address answers, and what a program then sends passes the HTTP or the TCP gate.
// So it needs no proxy setting, and no library can ignore one.
package gatenet

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxConnections bounds those on each port. Browsers keep many open.
	maxConnections = 256
	// greetingTime is how long a connection may be silent before it is taken for one
	// whose server should speak first, as a database does.
	greetingTime = 10 * time.Second
)

// A Net serves one jail.
type Net struct {
	box       *sandbox.Sandbox
	tcp       *hostfuncs.TCP
	authority *authority
	names     names

	// life ends at Close.
	life context.Context
	end  context.CancelFunc

	mu sync.Mutex
	// call is nil between calls. next is closed when it changes.
	call    context.Context
	endCall context.CancelFunc
	next    chan struct{}
}

// New returns a network that reaches nothing until Enter.
func New(box *sandbox.Sandbox, descriptors *hostfuncs.Descriptors) (*Net, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, err
	}
	n := &Net{box: box, tcp: hostfuncs.NewTCP(box.Access, box.Network, descriptors), authority: authority, next: make(chan struct{})}
	n.life, n.end = context.WithCancel(context.Background())
	return n, nil
}

// Ports returns those at which Serve needs listeners: the web's, and any that a rule names.
func (n *Net) Ports() []int {
	ports := []int{80, 443}
	add := func(address string) {
		if u, err := url.Parse(address); err == nil && u.Port() != "" {
			port, _ := strconv.Atoi(u.Port())
			ports = append(ports, port)
		}
	}
	for _, rule := range n.box.Access.HTTPRules() {
		add(rule.Origin())
	}
	for _, rule := range n.box.Access.TCPRules() {
		add("tcp://" + rule.String())
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// Enter gives the jail the authority of the call in ctx, or none if there is no
// call in it. Requests of the call before are broken off.
func (n *Net) Enter(ctx context.Context) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.call != nil && hostfuncs.CallFrom(n.call) == hostfuncs.CallFrom(ctx) && n.call.Err() == nil {
		return
	} else if n.call != nil {
		n.endCall()
	}
	if n.call = nil; hostfuncs.CallFrom(ctx) != nil {
		n.call, n.endCall = context.WithCancel(ctx)
	}
	close(n.next)
	n.next = make(chan struct{})
}

// current returns the context of the call in progress, or nil, and what tells of the next.
func (n *Net) current() (call context.Context, next <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.call == nil || n.call.Err() != nil {
		return nil, n.next
	}
	return n.call, n.next
}

// awaitCall returns the context of a call, once there is one. It returns nil after Close.
func (n *Net) awaitCall() context.Context {
	for {
		call, next := n.current()
		if call != nil {
			return call
		}
		select {
		case <-next:
		case <-n.life.Done():
			return nil
		}
	}
}

// Serve answers on the jail's sockets, until Close closes them.
func (n *Net) Serve(listeners []net.Listener, dns net.PacketConn) {
	context.AfterFunc(n.life, func() { _ = dns.Close() })
	go n.names.serve(dns)
	for _, listener := range listeners {
		limited := netutil.LimitListener(listener, maxConnections)
		context.AfterFunc(n.life, func() { _ = limited.Close() })
		go func() {
			for n.life.Err() == nil {
				if conn, err := limited.Accept(); err == nil {
					go n.answer(conn)
				} else {
					time.Sleep(10 * time.Millisecond) // mcprun is out of descriptors, or closing
				}
			}
		}()
	}
}

// Close ends every connection.
func (n *Net) Close() {
	n.Enter(context.Background())
	n.end()
	_ = n.tcp.Close()
}

// answer finds out which gate a connection is for.
func (n *Net) answer(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(n.life, func() { _ = conn.Close() })()
	host, port := n.destination(conn.LocalAddr().(*net.TCPAddr).AddrPort())
	// Where both gates would take it, the one that can add secrets and judge paths does.
	if verdict := n.box.Access.TCP(host, port); verdict.Allowed && !n.namesOrigin(host, port) {
		n.tunnel(conn, host, port)
		return
	}
	buffered := &bufferedConn{conn, bufio.NewReader(conn)}
	_ = conn.SetReadDeadline(time.Now().Add(greetingTime))
	first, err := buffered.reader.Peek(1)
	_ = conn.SetReadDeadline(time.Time{})
	const tlsHandshake = 0x16
	switch {
	case err != nil && n.namesOrigin(host, port) || err != nil && (port == 80 || port == 443): // a browser's spare connection
	case err == nil && first[0] == tlsHandshake:
		n.serveHTTP(tls.Server(buffered, n.authority.config(host)), "https", port)
	case err == nil && first[0] >= 'A' && first[0] <= 'Z':
		n.serveHTTP(buffered, "http", port)
	default:
		n.tunnel(buffered, host, port)
	}
}

// destination returns the host that a program meant by an address.
func (n *Net) destination(address netip.AddrPort) (host string, port int) {
	ip, port := address.Addr().Unmap(), int(address.Port())
	if host = n.names.at(ip); ip.IsLoopback() && !n.box.Access.TCP(host, port).Allowed && n.box.Access.TCP("localhost", port).Allowed {
		host = "localhost"
	}
	return host, port
}

func (n *Net) namesOrigin(host string, port int) bool {
	for _, rule := range n.box.Access.HTTPRules() {
		if u, err := url.Parse(rule.Origin()); err == nil && u.Hostname() == host && portOf(u) == port {
			return true
		}
	}
	return false
}

func portOf(u *url.URL) int {
	if port, err := strconv.Atoi(u.Port()); err == nil {
		return port
	}
	return map[string]int{"http": 80, "https": 443}[u.Scheme]
}

// unreached tells a call why a connection failed, unless it was refused, which the call knows, or given up.
func unreached(ctx context.Context, host string, err error) {
	if ctx.Err() == nil && !errors.As(err, new(*hostfuncs.Denial)) {
		hostfuncs.CallFrom(ctx).Unreached(host, err)
	}
}

// Refused tells the call in progress of a connection that no listener took.
func (n *Net) Refused(address netip.AddrPort) {
	call, _ := n.current()
	if call == nil {
		return
	}
	host, port := n.destination(address)
	target := net.JoinHostPort(host, strconv.Itoa(port))
	if slices.Contains(otherProtocols, port) {
		_, _ = n.tcp.Dial(call, target) // a TCP rule has a listener, so this is refused, and explained
		return
	}
	site := &url.URL{Scheme: "http", Host: target}
	if port%1000 == 443 {
		site.Scheme = "https"
	}
	denial := &hostfuncs.Denial{Action: "reach", Resource: target, Flag: []string{"--http", site.String()}}
	// Nothing was sent, so neither the protocol nor the program's name for loopback is known.
	denial.Reason = "no rule names that port. If it is not for HTTP, as with a database, grant --tcp " + target + " instead"
	if host == "127.0.0.1" {
		denial.Flag = append(denial.Flag, "--http", fmt.Sprintf("%s://localhost:%d", site.Scheme, port))
	}
	if n.box.Access.HTTP(http.MethodGet, site, manifest.RiskRead).Refusal == manifest.NotDeclared {
		denial.Reason, denial.Flag, denial.Declare = "its manifest does not declare that address", nil, fmt.Sprintf("http = [%.300q]", site)
	}
	_ = hostfuncs.CallFrom(call).Deny(denial)
}

// otherProtocols are the usual ports of SSH, mail, LDAP, databases and queues.
var otherProtocols = []int{22, 25, 143, 389, 465, 587, 636, 993, 1433, 1521, 1883, 3306, 5432, 5672, 6379, 7687, 9042, 9092, 11211, 27017}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c *bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
