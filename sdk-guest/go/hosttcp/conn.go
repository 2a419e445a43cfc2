package hosttcp

import (
	"context"
	"net"
)

// Verify says how much of a server's certificate is checked.
type Verify string

// The modes, with the PostgreSQL sslmode that each one serves.
const (
	// VerifyFull checks the chain and the name: verify-full. It is the default.
	VerifyFull Verify = "full"
	// VerifyCA checks the chain but not the name: verify-ca.
	VerifyCA Verify = "ca"
	// VerifyNone encrypts without knowing to whom: prefer and require.
	VerifyNone Verify = "none"
)

// TLS says how to secure a connection. The zero value verifies fully, against
// the authorities that the user's machine and mcprun's configuration trust.
type TLS struct {
	// ServerName is the dialled host if empty.
	ServerName string `json:"server_name,omitempty"`
	Verify     Verify `json:"verify,omitempty"`
	// CA holds PEM certificates to trust in place of the user's.
	CA string `json:"ca,omitempty"`
	// ALPN lists the application protocols to offer.
	ALPN []string `json:"alpn,omitempty"`
	// Pin, if set, is the SHA-256 in hex that the server's certificate must also have.
	Pin string `json:"pin,omitempty"`
}

// A Conn is a net.Conn that can start TLS. Other goroutines run while it waits
// to read, and can end the wait with a deadline or Close.
type Conn struct{ stream }

var _ net.Conn = (*Conn)(nil)

// Dial connects to HOST:PORT, within ctx's deadline.
func Dial(ctx context.Context, address string) (*Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c := new(Conn)
	if err := c.dial(ctx, address); err != nil {
		return nil, err
	}
	return c, nil
}

// DialContext is Dial with the signature of net.Dialer's, for drivers.
func DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if network != "tcp" && network != "tcp4" && network != "tcp6" {
		return nil, net.UnknownNetworkError(network)
	}
	c, err := Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// StartTLS secures the connection from here on. If it fails, the connection is closed.
func (c *Conn) StartTLS(ctx context.Context, options TLS) error {
	err := c.startTLS(ctx, options)
	if err != nil {
		c.Close()
	}
	return err
}
