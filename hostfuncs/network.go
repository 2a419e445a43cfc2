package hostfuncs

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"
)

const (
	// maxResponseHeader is several times what large sites send with their
	// cookies and security policies.
	maxResponseHeader = 256 << 10
	// idleTimeout keeps a connection through the pause between two tool calls.
	idleTimeout = 90 * time.Second
	// handshakeTimeout ends a TLS handshake that outlives the request it was
	// started for.
	handshakeTimeout = 15 * time.Second
	// maxIdleConns bounds the descriptors that kept-alive connections hold.
	maxIdleConns = 32
)

// A Network is how one process reaches the outside: its resolver, proxy,
// trusted authorities and kept-alive connections. The zero value works. Set
// the fields before first use, and do not copy it afterwards.
type Network struct {
	// Proxy is the URL of a proxy for HTTP and HTTPS. When it is empty,
	// HTTPS_PROXY, HTTP_PROXY and ALL_PROXY apply. NO_PROXY always does.
	Proxy string
	// CAFile names certificates to trust besides the system's and those in
	// SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, REQUESTS_CA_BUNDLE and CURL_CA_BUNDLE.
	CAFile string

	// Refuse, if set, is asked about each host's name and each address that is about to be
	// dialled. An error stops that whatever the grant, and is the reason of the Denial.
	Refuse func(host string) error

	// Resolve replaces the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial replaces the system's dialer. It gets only addresses that passed
	// the private-address rule.
	Dial func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
	// Transport replaces the wire behind the HTTP gate, for canned responses.
	// Rules, secrets and limits still apply; nothing is resolved or dialled.
	Transport http.RoundTripper

	// records is asked for what is not an address. Tests set it; nil is the system's.
	records *net.Resolver

	rootsOnce sync.Once
	roots     *x509.CertPool
	rootsErr  error

	poolsOnce sync.Once
	pools     pools
	poolsErr  error

	screened screenedHosts
}

// pools keeps connections apart by the check that they passed when dialled, so
// that one opened to a private address is never reused for a request that may
// not go there.
type pools struct {
	public, private, proxied *http.Transport
	proxyFor                 func(*url.URL) (*url.URL, error)
}

// RoundTripper returns a transport for the host's own requests, with the
// network's proxy and authorities but no plugin's rules. Unless private is
// set, it reaches public addresses only.
func (n *Network) RoundTripper(private bool) http.RoundTripper {
	return wire{n, private}
}

type wire struct {
	network *Network
	private bool
}

func (w wire) RoundTrip(req *http.Request) (*http.Response, error) {
	transport, err := w.network.transportFor(req.Context(), req.URL, w.private)
	if err != nil {
		closeBody(req)
		return nil, err
	}
	resp, err := transport.RoundTrip(req)
	return resp, explainTLS(err)
}

func (n *Network) transportFor(ctx context.Context, target *url.URL, private bool) (http.RoundTripper, error) {
	if err := cmp.Or(refuseConsoleURL(target), n.refuse(target.Hostname())); err != nil {
		return nil, err
	}
	literal, err := literalAddresses(target.Hostname(), private)
	if err != nil {
		return nil, err
	}
	if n.Transport != nil {
		return n.Transport, nil
	}
	n.poolsOnce.Do(func() { n.poolsErr = n.openPools() })
	if n.poolsErr != nil {
		return nil, n.poolsErr
	}
	proxy, err := n.pools.proxyFor(target)
	switch {
	case err != nil:
		return nil, err
	case proxy == nil && private, len(literal) > 0 && literal[0].IsLoopback():
		return n.pools.private, nil
	case proxy == nil:
		return n.pools.public, nil
	case hasConsolePort(target): // only the proxy knows which address it would pick
		return nil, consoleError{}
	case private:
		return n.pools.proxied, nil
	default:
		return n.pools.proxied, n.screen(ctx, target.Hostname())
	}
}

// A refusedError is an answer of Network.Refuse.
type refusedError struct{ error }

func (n *Network) refuse(host string, addresses ...netip.Addr) error {
	if n == nil || n.Refuse == nil {
		return nil
	}
	err := n.Refuse(host)
	for _, address := range addresses {
		err = cmp.Or(err, n.Refuse(address.WithZone("").Unmap().String()))
	}
	if err != nil {
		return refusedError{err}
	}
	return nil
}

func (n *Network) openPools() error {
	roots, err := n.authorities()
	if err != nil {
		return err
	}
	proxyFor, err := proxyChooser(n.Proxy)
	if err != nil {
		return err
	}
	n.pools = pools{
		public:   n.newTransport(roots, false),
		private:  n.newTransport(roots, true),
		proxied:  n.newTransport(roots, true), // dials only the proxy, which the user chose
		proxyFor: proxyFor,
	}
	n.pools.proxied.Proxy = func(req *http.Request) (*url.URL, error) { return proxyFor(req.URL) }
	return nil
}

func (n *Network) newTransport(roots *x509.CertPool, private bool) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return n.dial(ctx, address, private)
		},
		TLSClientConfig:        &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout:    handshakeTimeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    maxIdleConns / 4,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxResponseHeader,
		// A laptop that slept leaves dead HTTP/2 connections in the pool.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
	}
}

// closeBody keeps http.RoundTripper's promise for a request that is not sent.
func closeBody(req *http.Request) {
	if req.Body != nil {
		req.Body.Close()
	}
}
