package testkit

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"
)

// Statements that a signer can make, and the issuer of every identity here.
const (
	Provenance     = "https://slsa.dev/provenance/v1"
	ImageSignature = "https://sigstore.dev/cosign/sign/v1"
	Issuer         = "https://token.ci.example"
)

// An Authority is a Sigstore of a test's own: it issues certificates as Fulcio
// does, and logs signatures as Rekor does. It shares no code with the verifier.
type Authority struct {
	// Config is the line of config.toml that trusts it.
	Config string

	certificate *x509.Certificate
	key, logKey *ecdsa.PrivateKey
	logID       [32]byte
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func sign(key *ecdsa.PrivateKey, message []byte) []byte {
	sum := sha256.Sum256(message)
	return must(ecdsa.SignASN1(rand.Reader, key, sum[:]))
}

func hashOf(data []byte) object {
	sum := sha256.Sum256(data)
	return object{"algorithm": "sha256", "value": hex.EncodeToString(sum[:])}
}

// NewAuthority makes one, and writes its trusted root.
func NewAuthority(t T) *Authority {
	a := &Authority{key: newKey(), logKey: newKey()}
	start := time.Now().Add(-48 * time.Hour)
	a.certificate = &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, NotBefore: start, NotAfter: start.Add(96 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	root := must(x509.CreateCertificate(rand.Reader, a.certificate, a.certificate, a.key.Public(), a.key))
	logKey, validity := must(x509.MarshalPKIXPublicKey(a.logKey.Public())), object{"start": start.UTC().Format(time.RFC3339)}
	a.logID = sha256.Sum256(logKey)
	trusted := must(json.Marshal(object{
		"mediaType":              "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
		"certificateAuthorities": []object{{"uri": "https://ca.example", "certChain": object{"certificates": []object{{"rawBytes": root}}}, "validFor": validity}},
		"tlogs": []object{{
			"baseUrl": "https://log.example", "hashAlgorithm": "SHA2_256", "logId": object{"keyId": a.logID[:]},
			"publicKey": object{"rawBytes": logKey, "keyDetails": "PKIX_ECDSA_P256_SHA_256", "validFor": validity},
		}},
	}))
	a.Config = fmt.Sprintf("sigstore.trusted_root = %q\n", WriteFile(t, filepath.Join(t.TempDir(), "trusted_root.json"), string(trusted)))
	return a
}

// A Job is one run of a CI workflow, which signs with a certificate that lasts ten minutes.
type Job struct {
	// Workflow is as in https://git.example/ana/hello/ci/release.yml@refs/tags/v1.
	Workflow string
	// Shared, if set, is another repository's workflow that it called to sign.
	Shared string
	// Delay is how long after the certificate's issue the signature is logged.
	Delay time.Duration
}

func (a *Authority) certify(job Job) (key *ecdsa.PrivateKey, der, text []byte, logged int64) {
	issued := time.Now().Add(-24 * time.Hour)
	leaf := &x509.Certificate{
		URIs: []*url.URL{must(url.Parse(cmp.Or(job.Shared, job.Workflow)))}, NotBefore: issued, NotAfter: issued.Add(10 * time.Minute),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
	}
	repository, _, _ := strings.Cut(job.Workflow, "/ci/")
	for number, value := range map[int]string{8: Issuer, 12: repository, 13: "c0ffee", 18: job.Workflow} {
		id := asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57264, 1, number}
		leaf.ExtraExtensions = append(leaf.ExtraExtensions, pkix.Extension{Id: id, Value: must(asn1.MarshalWithParams(value, "utf8"))})
	}
	key = newKey()
	der = must(x509.CreateCertificate(rand.Reader, leaf, a.certificate, key.Public(), a.key))
	return key, der, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), issued.Add(time.Minute + job.Delay).Unix()
}

// promise returns a log entry, and the log's signature of it.
func (a *Authority) promise(body []byte, logged int64) (entry object, signature []byte) {
	entry = object{"body": body, "integratedTime": logged, "logID": hex.EncodeToString(a.logID[:]), "logIndex": 0}
	return entry, sign(a.logKey, must(json.Marshal(entry)))
}

// Attest returns the bundle of a statement of the given kind about a digest, as ALGORITHM:HEX.
func (a *Authority) Attest(job Job, kind, digest string) map[string]any {
	const payloadType = "application/vnd.in-toto+json"
	algorithm, sum, _ := strings.Cut(digest, ":")
	statement := must(json.Marshal(object{
		"_type": "https://in-toto.io/Statement/v1", "predicateType": kind, "predicate": object{}, "subject": []object{{"name": "it", "digest": object{algorithm: sum}}},
	}))
	key, der, text, logged := a.certify(job)
	signature := sign(key, fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(statement), statement))
	envelope := object{"payloadType": payloadType, "payload": statement, "signatures": []object{{"sig": signature}}}
	body := must(json.Marshal(object{"apiVersion": "0.0.1", "kind": "dsse", "spec": object{
		"envelopeHash": hashOf(must(json.Marshal(envelope))), "payloadHash": hashOf(statement), "signatures": []object{{"signature": signature, "verifier": text}},
	}}))
	_, promise := a.promise(body, logged)
	root := sha256.Sum256(append([]byte{0}, body...)) // of a tree with this one leaf
	note := "log.example - 1\n1\n" + base64.StdEncoding.EncodeToString(root[:]) + "\n"
	checkpoint := note + "\n— log.example " + base64.StdEncoding.EncodeToString(append(a.logID[:4:4], sign(a.logKey, []byte(note))...)) + "\n"
	return object{
		"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json", "dsseEnvelope": envelope,
		"verificationMaterial": object{"certificate": object{"rawBytes": der}, "tlogEntries": []object{{
			"logIndex": 0, "logId": object{"keyId": a.logID[:]}, "kindVersion": object{"kind": "dsse", "version": "0.0.1"}, "integratedTime": logged, "canonicalizedBody": body,
			"inclusionPromise": object{"signedEntryTimestamp": promise},
			"inclusionProof":   object{"logIndex": 0, "treeSize": 1, "rootHash": root[:], "checkpoint": object{"envelope": checkpoint}},
		}}},
	}
}

// SignLayer returns the annotations of a layer that holds payload, in cosign's older layout.
func (a *Authority) SignLayer(job Job, payload []byte) map[string]string {
	key, _, text, logged := a.certify(job)
	signature := sign(key, payload)
	entry, promise := a.promise(must(json.Marshal(object{"apiVersion": "0.0.1", "kind": "hashedrekord", "spec": object{
		"data": object{"hash": hashOf(payload)}, "signature": object{"content": signature, "publicKey": object{"content": text}},
	}})), logged)
	return map[string]string{
		"dev.cosignproject.cosign/signature": base64.StdEncoding.EncodeToString(signature),
		"dev.sigstore.cosign/certificate":    string(text),
		"dev.sigstore.cosign/bundle":         string(must(json.Marshal(object{"SignedEntryTimestamp": promise, "Payload": entry}))),
	}
}
