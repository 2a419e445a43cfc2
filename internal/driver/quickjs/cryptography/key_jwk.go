package cryptography

import (
	"bytes"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/base64"
	"math/big"
	"slices"
	"strings"
)

// A jwk is a key as in RFC 7518 and RFC 8037, with its members in Node's order.
type jwk struct {
	Kty string `json:"kty"`
	N   member `json:"n,omitempty"`
	E   member `json:"e,omitempty"`
	X   member `json:"x,omitempty"`
	Y   member `json:"y,omitempty"`
	Crv string `json:"crv,omitempty"`
	D   member `json:"d,omitempty"`
	P   member `json:"p,omitempty"`
	Q   member `json:"q,omitempty"`
	DP  member `json:"dp,omitempty"`
	DQ  member `json:"dq,omitempty"`
	QI  member `json:"qi,omitempty"`
}

// A member is bytes in base64url. Like Node, it reads plain base64 too.
type member []byte

func (m member) MarshalText() ([]byte, error) { return base64.RawURLEncoding.AppendEncode(nil, m), nil }

func (m *member) UnmarshalText(text []byte) (err error) {
	*m, err = base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(string(text)))
	return err
}

func (m member) number() *big.Int { return new(big.Int).SetBytes(m) }

func (m member) padded(size int) []byte { return append(make([]byte, max(0, size-len(m))), m...) }

func errJWK() error { return fail("ERR_CRYPTO_INVALID_JWK", "Invalid JWK data") }

func (j jwk) key() (k key, err error) {
	switch {
	case j.Kty == "RSA":
		return j.rsaKey()
	case j.Kty == "EC" && curves[j.Crv] != nil:
		k, err = j.ecKey()
	case j.Kty != "OKP" || j.Crv != "Ed25519" && j.Crv != "X25519":
		return k, unsupported("curve", j.Crv)
	case j.Crv == "X25519" && j.D != nil:
		k, err = privateKey(ecdh.X25519().NewPrivateKey(j.D))
	case j.Crv == "X25519":
		k, err = publicKey(ecdh.X25519().NewPublicKey(j.X))
	case len(j.D) == ed25519.SeedSize:
		k, err = privateKey(ed25519.NewKeyFromSeed(j.D), nil)
	case j.D == nil && len(j.X) == ed25519.PublicKeySize:
		k.public = ed25519.PublicKey(j.X)
	}
	if err != nil || k.public == nil {
		return k, errJWK()
	}
	return k, nil
}

func (j jwk) rsaKey() (key, error) {
	n, e := j.N.number(), j.E.number()
	if err := checkSize(n, j.D.number(), j.P.number(), j.Q.number()); err != nil {
		return key{}, err
	} else if n.Sign() == 0 || e.Sign() == 0 || e.BitLen() > 31 {
		return key{}, errJWK()
	}
	public := rsa.PublicKey{N: n, E: int(e.Int64())}
	if j.D == nil {
		return key{public: &public}, nil
	}
	private := &rsa.PrivateKey{PublicKey: public, D: j.D.number(), Primes: []*big.Int{j.P.number(), j.Q.number()}}
	if private.Precompute(); private.Validate() != nil {
		return key{}, errJWK()
	}
	return privateKey(private, nil)
}

// ecKey takes D alone too, which is how ECDH objects set a private key.
func (j jwk) ecKey() (key, error) {
	curve := curves[j.Crv]
	size := (curve.Params().BitSize + 7) / 8
	point := slices.Concat([]byte{4}, j.X.padded(size), j.Y.padded(size))
	if j.D == nil {
		return parsePoint(j.Crv, point)
	}
	private, err := ecdsa.ParseRawPrivateKey(curve, j.D.padded(size))
	if err != nil {
		return key{}, err
	}
	if derived, _ := private.PublicKey.Bytes(); j.X != nil && !bytes.Equal(derived, point) {
		return key{}, errJWK()
	}
	return privateKey(private, nil)
}

func (k key) jwk() (j jwk, err error) {
	switch public := k.public.(type) {
	case *rsa.PublicKey:
		j = jwk{Kty: "RSA", N: public.N.Bytes(), E: big.NewInt(int64(public.E)).Bytes()}
	case *ecdsa.PublicKey:
		point, err := public.Bytes()
		if err != nil {
			return j, err
		}
		j = jwk{Kty: "EC", Crv: public.Params().Name, X: point[1 : 1+len(point)/2], Y: point[1+len(point)/2:]}
	case ed25519.PublicKey:
		j = jwk{Kty: "OKP", Crv: "Ed25519", X: member(public)}
	case *ecdh.PublicKey:
		j = jwk{Kty: "OKP", Crv: "X25519", X: public.Bytes()}
	}
	switch private := k.private.(type) {
	case *rsa.PrivateKey:
		j.D, j.P, j.Q = private.D.Bytes(), private.Primes[0].Bytes(), private.Primes[1].Bytes()
		if crt := private.Precomputed; crt.Dp != nil {
			j.DP, j.DQ, j.QI = crt.Dp.Bytes(), crt.Dq.Bytes(), crt.Qinv.Bytes()
		}
	case *ecdsa.PrivateKey:
		j.D, err = private.Bytes()
	case ed25519.PrivateKey:
		j.D = private.Seed()
	case *ecdh.PrivateKey:
		j.D = private.Bytes()
	}
	return j, err
}
