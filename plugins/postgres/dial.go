package main

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/mcprun/mcprun/sdk-guest/go/hosttcp"
)

// dial connects and starts TLS as the options say.
func (o options) dial(ctx context.Context, _, address string) (net.Conn, error) {
	conn, offered, err := o.open(ctx, address)
	switch {
	case err != nil:
		return nil, err
	case !offered:
		return conn, nil
	case o.driver.Get("channel_binding") == "require", o.noSNI, o.minTLS > tls.VersionTLS12, o.maxTLS != 0:
		return o.ownTLS(ctx, conn, address)
	}
	if err := conn.StartTLS(ctx, hosttcp.TLS{Verify: o.verify()}); err != nil {
		return nil, err
	}
	return conn, nil
}

func (o options) verify() hosttcp.Verify {
	switch o.sslmode {
	case "verify-full":
		return hosttcp.VerifyFull
	case "verify-ca":
		return hosttcp.VerifyCA
	}
	return hosttcp.VerifyNone
}

// ownTLS does TLS in the plugin, for what the host's cannot: above all, pgx binds
// the login only to a connection of its own. The host alone knows the user's
// authorities, so it checks the same certificate on a second connection before
// anything is sent on this one.
func (o options) ownTLS(ctx context.Context, conn net.Conn, address string) (net.Conn, error) {
	config := &tls.Config{MinVersion: max(o.minTLS, tls.VersionTLS12), MaxVersion: o.maxTLS, InsecureSkipVerify: true} //nolint:gosec // see above
	if !o.noSNI {
		config.ServerName, _, _ = net.SplitHostPort(address)
	}
	secured := tls.Client(conn, config)
	err := secured.HandshakeContext(ctx)
	if err == nil && o.verify() != hosttcp.VerifyNone {
		err = o.verifyCertificate(ctx, address, secured.ConnectionState().PeerCertificates[0].Raw)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secured, nil
}

func (o options) verifyCertificate(ctx context.Context, address string, certificate []byte) error {
	conn, _, err := o.open(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.StartTLS(ctx, hosttcp.TLS{Verify: o.verify(), Pin: fmt.Sprintf("%x", sha256.Sum256(certificate))})
}

// open connects, and reports whether the server now expects a TLS handshake.
func (o options) open(ctx context.Context, address string) (conn *hosttcp.Conn, offered bool, err error) {
	if conn, err = hosttcp.Dial(ctx, address); err != nil || o.sslmode == "disable" {
		return conn, false, err
	}
	if offered, err = offersTLS(ctx, conn); err == nil && !offered && o.sslmode != "prefer" && o.sslmode != "allow" {
		err = fmt.Errorf("the server has no TLS, which sslmode %s requires", o.sslmode)
	}
	if err != nil {
		_ = conn.Close()
	}
	return conn, offered, err
}

func offersTLS(ctx context.Context, conn net.Conn) (bool, error) {
	deadline, _ := ctx.Deadline()
	_ = conn.SetDeadline(deadline)
	defer func() { _ = conn.SetDeadline(time.Time{}) }()
	request, err := new(pgproto3.SSLRequest).Encode(nil)
	if err == nil {
		_, err = conn.Write(request)
	}
	// Exactly one byte is read, so that nothing sent in the clear passes for TLS data.
	answer := make([]byte, 1)
	if err == nil {
		_, err = io.ReadFull(conn, answer)
	}
	if err == nil && answer[0] != 'S' && answer[0] != 'N' {
		err = errors.New("what answers there is not PostgreSQL")
	}
	return answer[0] == 'S', err
}
