//go:build !wasip1

package hosttcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
)

type stream struct {
	net.Conn
	host string
}

func (s *stream) dial(ctx context.Context, address string) (err error) {
	s.host, _, _ = net.SplitHostPort(address)
	s.Conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
	return err
}

func (s *stream) startTLS(ctx context.Context, options TLS) error {
	config := &tls.Config{ServerName: cmp.Or(options.ServerName, s.host), NextProtos: options.ALPN}
	if options.CA != "" {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM([]byte(options.CA))
	}
	config.InsecureSkipVerify = options.Verify == VerifyCA || options.Verify == VerifyNone
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if options.Pin != "" && !strings.EqualFold(options.Pin, fmt.Sprintf("%x", sha256.Sum256(state.PeerCertificates[0].Raw))) {
			return errors.New("the server's certificate is not the pinned one")
		}
		return nil
	}
	secured := tls.Client(s.Conn, config)
	s.Conn = secured
	if err := secured.HandshakeContext(ctx); err != nil || options.Verify != VerifyCA {
		return err
	}
	chain, check := secured.ConnectionState().PeerCertificates, x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain {
		check.Intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(check)
	return err
}
