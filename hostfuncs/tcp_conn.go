package hostfuncs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
)

// Conn returns a connection itself, a *tls.Conn once it is secured, for a driver
// that reads in the background. Each call in which the guest sends or gets
// anything must ask for it again, which records that use. CloseConn closes it.
func (t *TCP) Conn(ctx context.Context, id int32) (net.Conn, error) {
	conn, err := t.use(ctx, id)
	return conn.Conn, err
}

// Pipe returns the two ends of a connection that goes nowhere. With StartTLS on
// one, a guest secures a stream of its own, as SQL Server's clients must.
func (t *TCP) Pipe() (ends [2]int32, err error) {
	near, far := net.Pipe()
	for i, end := range []net.Conn{near, far} {
		if !t.descriptors.Take() {
			err = errors.New("too many open files and connections: close some first")
		} else {
			ends[i], err = t.add(tcpConn{Conn: end, socket: end})
		}
		if err != nil {
			t.CloseConn(ends[0])
			return [2]int32{}, err
		}
	}
	return ends, nil
}

// identity returns the certificate with which a guest answers a server that asks for one.
func (o TLSOptions) identity() ([]tls.Certificate, error) {
	if o.Certificate == "" && o.Key == "" {
		return nil, nil
	}
	// Checking and using a key cannot be interrupted, and its cost is cubic.
	const maxKey = 4 << 10 // RSA with 4096 bits, as PEM
	if len(o.Key) > maxKey {
		return nil, fmt.Errorf("the TLS option key is over the limit of %d KiB", maxKey>>10)
	}
	pair, err := tls.X509KeyPair([]byte(o.Certificate), []byte(o.Key))
	return []tls.Certificate{pair}, err
}
