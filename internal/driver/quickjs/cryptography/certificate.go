package cryptography

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
)

// maxCertificate is what a TLS handshake may carry.
const maxCertificate = 256 << 10

// attributeNames has OpenSSL's short names for the usual parts of a subject.
var attributeNames = map[string]string{
	"2.5.4.3": "CN", "2.5.4.4": "SN", "2.5.4.5": "serialNumber", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST",
	"2.5.4.9": "street", "2.5.4.10": "O", "2.5.4.11": "OU", "2.5.4.12": "title", "2.5.4.15": "businessCategory",
	"2.5.4.17": "postalCode", "2.5.4.42": "GN", "1.2.840.113549.1.9.1": "emailAddress",
	"0.9.2342.19200300.100.1.1": "UID", "0.9.2342.19200300.100.1.25": "DC",
}

func parseCertificate(data []byte) (*x509.Certificate, error) {
	data = data[:min(len(data), maxCertificate)]
	for block, rest := pem.Decode(data); block != nil && data[0] != 0x30; block, rest = pem.Decode(rest) { // DER starts with 0x30
		if block.Type == "CERTIFICATE" {
			return x509.ParseCertificate(block.Bytes)
		}
	}
	return x509.ParseCertificate(data)
}

func attributes(name pkix.Name) [][2]string {
	pairs := [][2]string{}
	for _, attribute := range name.Names {
		oid := attribute.Type.String()
		pairs = append(pairs, [2]string{cmp.Or(attributeNames[oid], oid), fmt.Sprint(attribute.Value)})
	}
	return pairs
}

// readCertificate returns the fields of the first certificate in the data.
func readCertificate(r *request) (any, error) {
	c, err := parseCertificate(r.data)
	if err != nil {
		return nil, fail("ERR_OSSL_PEM_NO_START_LINE", "the certificate cannot be decoded: %v", err)
	}
	var uris, usages []string
	for _, uri := range c.URIs {
		uris = append(uris, uri.String())
	}
	for _, extension := range c.Extensions {
		var oids []asn1.ObjectIdentifier
		if extension.Id.Equal(asn1.ObjectIdentifier{2, 5, 29, 37}) {
			_, _ = asn1.Unmarshal(extension.Value, &oids) // it was parsed once already
		}
		for _, oid := range oids {
			usages = append(usages, oid.String())
		}
	}
	return map[string]any{
		"raw": c.Raw, "spki": c.RawSubjectPublicKeyInfo, "serial": fmt.Sprintf("%X", c.SerialNumber.Bytes()), "ca": c.IsCA,
		"subject": attributes(c.Subject), "issuer": attributes(c.Issuer), "from": c.NotBefore.UnixMilli(), "to": c.NotAfter.UnixMilli(),
		"names": c.DNSNames, "addresses": c.IPAddresses, "emails": c.EmailAddresses, "uris": uris, "usages": usages,
		"ocsp": c.OCSPServer, "issuers": c.IssuingCertificateURL,
	}, nil
}

// checkIssuer reports whether Key signed the certificate in the data.
func checkIssuer(r *request) (any, error) {
	c, err := parseCertificate(r.data)
	if err != nil {
		return nil, err
	}
	k, err := parseDER(r.Key)
	if err != nil {
		return nil, err
	}
	issuer := x509.Certificate{PublicKey: k.public}
	return issuer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil, nil
}
