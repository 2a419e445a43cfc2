package hostfuncs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// authorities returns the certificates to trust; nil stands for the system's.
func (n *Network) authorities() (*x509.CertPool, error) {
	n.rootsOnce.Do(func() {
		if n.CAFile != "" {
			if err := n.trust(n.CAFile); err != nil {
				n.rootsErr = fmt.Errorf("http.ca_file in config.toml: %w", err)
			}
		}
		seen := []string{"", n.CAFile}
		for _, variable := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
			if path := os.Getenv(variable); !slices.Contains(seen, path) {
				seen = append(seen, path)
				// A stale variable meant for another program must not cut off
				// every site. Skipping it only trusts less.
				_ = n.trust(path)
			}
		}
	})
	return n.roots, n.rootsErr
}

// trust adds the certificates of a PEM or DER file.
func (n *Network) trust(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if n.roots == nil {
		if n.roots, err = x509.SystemCertPool(); err != nil {
			n.roots = x509.NewCertPool()
		}
	}
	if certificate, err := x509.ParseCertificate(data); err == nil {
		n.roots.AddCert(certificate)
		return nil
	}
	if !n.roots.AppendCertsFromPEM([]byte(textfile.DecodeLossy(data))) {
		return fmt.Errorf("%s holds no certificate: expected PEM text (-----BEGIN CERTIFICATE-----) or DER", path)
	}
	return nil
}

// explainTLS adds the remedy to the error that a private authority causes.
func explainTLS(err error) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w; to trust a private authority, name its certificate in http.ca_file in config.toml, or in SSL_CERT_FILE", err)
	}
	return err
}

// TLSOptions says how the TCP gate secures a connection.
type TLSOptions struct {
	// ServerName is sent to the server and verified. Default: the dialled host.
	ServerName string `json:"server_name"`
	// Verify is "full" (the default), "ca" (the chain but not the name) or "none".
	Verify string `json:"verify"`
	// CA holds PEM certificates to trust in place of the network's.
	CA string `json:"ca"`
	// ALPN lists the application protocols to offer.
	ALPN []string `json:"alpn"`
	// Pin, if set, is the SHA-256 in hex that the server's certificate must also have.
	Pin string `json:"pin"`
	// Certificate and Key, both PEM, identify the client to a server that asks.
	Certificate string `json:"certificate"`
	Key         string `json:"key"`
	// No13 keeps to TLS 1.2, for protocols that wrap the handshake and know no later one.
	No13 bool `json:"no_1_3"`
}

func (n *Network) tlsConfig(options TLSOptions) (*tls.Config, error) {
	roots, err := n.authorities()
	if err != nil {
		return nil, err
	}
	if options.CA != "" {
		roots = x509.NewCertPool()
		if !roots.AppendCertsFromPEM([]byte(options.CA)) {
			return nil, errors.New("the TLS option ca holds no PEM certificate")
		}
	}
	config := &tls.Config{ServerName: options.ServerName, RootCAs: roots, NextProtos: options.ALPN, VerifyPeerCertificate: pinned(options.Pin)}
	if config.Certificates, err = options.identity(); err != nil {
		return nil, err
	}
	if options.No13 {
		config.MaxVersion = tls.VersionTLS12
	}
	switch options.Verify {
	case "", "full":
	case "none":
		config.InsecureSkipVerify = true
	case "ca":
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, roots) }
	default:
		return nil, fmt.Errorf("the TLS option verify is %q: use full, ca or none", options.Verify)
	}
	return config, nil
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	return err
}
