package gatenet

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"time"
)

// An authority signs for every site, so that the gate can read a jail's HTTPS. Its
// key is never written anywhere, and only that one jail trusts it.
type authority struct {
	certificate  *x509.Certificate
	key, siteKey *ecdsa.PrivateKey
}

// validity is within what browsers accept for a site.
const validity = 300 * 24 * time.Hour

func newAuthority() (*authority, error) {
	key, errKey := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	siteKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err = errors.Join(err, errKey); err != nil {
		return nil, err
	}
	own := template("mcprun's gate")
	own.IsCA, own.MaxPathLenZero, own.KeyUsage = true, true, x509.KeyUsageCertSign|x509.KeyUsageCRLSign
	signed, err := x509.CreateCertificate(rand.Reader, own, own, key.Public(), key)
	if err == nil {
		own, err = x509.ParseCertificate(signed)
	}
	return &authority{own, key, siteKey}, err
}

func template(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(validity), BasicConstraintsValid: true}
}

// Authority returns the certificate that the jail must trust.
func (n *Net) Authority() *x509.Certificate { return n.authority.certificate }

// config is for a connection to host, which the client may name otherwise.
func (a *authority) config(host string) *tls.Config {
	return &tls.Config{NextProtos: []string{"http/1.1"}, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		site, name := template("a site behind mcprun's gate"), cmp.Or(hello.ServerName, host)
		site.KeyUsage, site.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
		if address := net.ParseIP(name); address != nil {
			site.IPAddresses = []net.IP{address}
		} else {
			site.DNSNames = []string{name}
		}
		signed, err := x509.CreateCertificate(rand.Reader, site, a.certificate, a.siteKey.Public(), a.key)
		return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: a.siteKey}, err
	}}
}
