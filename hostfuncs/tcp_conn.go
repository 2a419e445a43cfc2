package hostfuncs

import (
	"context"
	"crypto/tls"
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
