package hostfuncs

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/mcprun/mcprun/manifest"
)

// TCP is the gate for one instance's connections, which the guest knows by
// number. It decides where a connection goes; what passes over one is opaque,
// so risk levels do not apply, and all of it counts as private data.
type TCP struct {
	access      *manifest.Access
	network     *Network
	descriptors *Descriptors

	mu     sync.Mutex
	conns  map[int32]tcpConn
	last   int32
	closed bool
}

type tcpConn struct {
	net.Conn          // the socket, or TLS over it
	socket   net.Conn // closing this never waits for the peer
	host     string
	address  string
}

// NewTCP returns an instance's gate.
func NewTCP(access *manifest.Access, network *Network, descriptors *Descriptors) *TCP {
	return &TCP{access: access, network: cmp.Or(network, &Network{}), descriptors: descriptors}
}

// Dial connects to a granted HOST:PORT and returns the connection's number,
// which is positive. A refusal is a *Denial.
func (t *TCP) Dial(ctx context.Context, address string) (int32, error) {
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return 0, fmt.Errorf("%.300q is not HOST:PORT", address)
	}
	call, to := CallFrom(ctx), destination{capability: "tcp", resource: address, declare: address, grant: address}
	if err := t.network.refuse(host); err != nil {
		return 0, to.dialled(call, "", err)
	}
	verdict := t.access.TCP(host, int(port))
	if !verdict.Allowed {
		return 0, call.Deny(to.refused(verdict))
	}
	if host, err = manifest.NormalHost(host); err == nil && verdict.Wildcard {
		err = askFlowGuard(ctx, host)
	}
	if err != nil {
		return 0, err
	}
	if !t.descriptors.Take() {
		return 0, errors.New("too many open files and connections: close some first")
	}
	address = net.JoinHostPort(host, strconv.Itoa(int(port)))
	socket, err := t.network.dial(ctx, address, verdict.Private)
	if err = to.dialled(call, address, err); err != nil {
		t.descriptors.Release()
		return 0, err
	}
	call.ReadPrivate()
	return t.add(tcpConn{socket, socket, host, address})
}

func (t *TCP) add(conn tcpConn) (int32, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		t.release(conn)
		return 0, net.ErrClosed
	}
	if t.conns == nil {
		t.conns = map[int32]tcpConn{}
	}
	t.last++
	t.conns[t.last] = conn
	return t.last, nil
}

// use finds a connection, which may be from an earlier call, for this call.
func (t *TCP) use(ctx context.Context, id int32) (tcpConn, error) {
	t.mu.Lock()
	conn, ok := t.conns[id]
	t.mu.Unlock()
	if !ok {
		return conn, net.ErrClosed
	}
	if call := CallFrom(ctx); conn.address != "" { // a pipe has none
		call.TouchHost(conn.address)
		call.ReadPrivate()
	}
	return conn, nil
}

// StartTLS secures a connection from here on. If it fails, the connection is
// closed, so that nothing meant for TLS goes out in the clear.
func (t *TCP) StartTLS(ctx context.Context, id int32, options TLSOptions) error {
	conn, err := t.use(ctx, id)
	if err != nil {
		return err
	}
	if conn.Conn != conn.socket {
		return errors.New("the connection already has TLS")
	}
	options.ServerName = cmp.Or(options.ServerName, conn.host)
	config, err := t.network.tlsConfig(options)
	if err == nil {
		_ = conn.SetDeadline(time.Time{}) // the handshake would report a closed socket
		secured := tls.Client(conn.socket, config)
		conn.Conn, err = secured, explainTLS(secured.HandshakeContext(ctx))
	}
	if err != nil {
		t.CloseConn(id)
		return fmt.Errorf("TLS with %s: %w", cmp.Or(conn.address, options.ServerName), err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, open := t.conns[id]; !open {
		return net.ErrClosed
	}
	t.conns[id] = conn
	return nil
}

// Read reads from a connection. If timeout is not 0 and passes first, the
// error is os.ErrDeadlineExceeded and the connection is still usable.
func (t *TCP) Read(ctx context.Context, id int32, p []byte, timeout time.Duration) (int, error) {
	return t.transfer(ctx, id, timeout, func(conn net.Conn) (int, error) { return conn.Read(p) })
}

// Write writes to a connection, with a timeout as for Read. One with TLS
// cannot be written to again after a timeout.
func (t *TCP) Write(ctx context.Context, id int32, p []byte, timeout time.Duration) (int, error) {
	return t.transfer(ctx, id, timeout, func(conn net.Conn) (int, error) { return conn.Write(p) })
}

func (t *TCP) transfer(ctx context.Context, id int32, timeout time.Duration, move func(net.Conn) (int, error)) (int, error) {
	conn, err := t.use(ctx, id)
	if err != nil {
		return 0, err
	}
	var deadline time.Time
	if timeout > 0 {
		deadline = time.Now().Add(timeout)
	}
	_ = conn.SetDeadline(deadline) // move would report a closed socket
	// A stream cut off at an unknown point is of no use to a later call.
	stop := context.AfterFunc(ctx, func() { t.CloseConn(id) })
	n, err := move(conn.Conn)
	if !stop() {
		return n, context.Cause(ctx)
	}
	return n, err
}

// CloseConn closes one connection, if it is open.
func (t *TCP) CloseConn(id int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if conn, ok := t.conns[id]; ok {
		delete(t.conns, id)
		t.release(conn)
	}
}

// Close closes every connection, and refuses new ones.
func (t *TCP) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, conn := range t.conns {
		t.release(conn)
	}
	t.conns, t.closed = nil, true
	return nil
}

func (t *TCP) release(conn tcpConn) {
	conn.socket.Close()
	t.descriptors.Release()
}
