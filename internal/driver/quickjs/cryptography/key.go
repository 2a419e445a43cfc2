package cryptography

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"
	"slices"
)

const (
	// maxRSABits is twice the largest size in common use. One operation with
	// such a key takes a tenth of a second, and the cost is cubic.
	maxRSABits = 8192
	// maxGeneratedBits takes a second or two to generate.
	maxGeneratedBits = 4096
)

var curves = map[string]elliptic.Curve{"P-224": elliptic.P224(), "P-256": elliptic.P256(), "P-384": elliptic.P384(), "P-521": elliptic.P521()}

func errKey() error {
	return fail("ERR_OSSL_UNSUPPORTED", "the key cannot be decoded: mcprun reads RSA, EC (P-224 to P-521), Ed25519 and X25519 keys")
}

func errKeyType() error {
	return fail("ERR_OSSL_EVP_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE", "operation not supported for this keytype")
}

func checkSize(numbers ...*big.Int) error {
	if slices.ContainsFunc(numbers, func(n *big.Int) bool { return n.BitLen() > maxRSABits }) {
		return fail("ERR_OUT_OF_RANGE", "the RSA key is over the limit of %d bits", maxRSABits)
	}
	return nil
}

// A key has a private half, or else that is nil.
type key struct {
	public  crypto.PublicKey
	private crypto.PrivateKey
}

func privateKey(private crypto.PrivateKey, err error) (key, error) {
	if err != nil {
		return key{}, err
	}
	return key{private.(interface{ Public() crypto.PublicKey }).Public(), private}, nil
}

func publicKey(public crypto.PublicKey, err error) (key, error) {
	switch public := public.(type) {
	case *rsa.PublicKey:
		if err == nil {
			err = checkSize(public.N)
		}
	case *ecdsa.PublicKey, ed25519.PublicKey, *ecdh.PublicKey:
	default:
		return key{}, errKey()
	}
	return key{public: public}, err
}

// parseDER reads a key in any of the usual structures, or a certificate's.
func parseDER(der []byte) (key, error) {
	// Go checks an RSA key as it parses one, at a cost that its size decides.
	var wrapped struct {
		Version   int
		Algorithm pkix.AlgorithmIdentifier
		Key       []byte
	}
	if _, err := asn1.Unmarshal(der, &wrapped); err != nil {
		wrapped.Key = der
	}
	var numbers struct {
		Version       int
		N, E, D, P, Q *big.Int
	}
	if _, err := asn1.Unmarshal(wrapped.Key, &numbers); err == nil {
		if err := checkSize(numbers.N, numbers.D, numbers.P, numbers.Q); err != nil {
			return key{}, err
		} else if numbers.Version != 0 { // more than two primes
			return key{}, errKey()
		}
	}
	if private, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		return privateKey(private, nil)
	} else if public, err := x509.ParsePKIXPublicKey(der); err == nil {
		return publicKey(public, nil)
	} else if private, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return privateKey(private, nil)
	} else if private, err := x509.ParseECPrivateKey(der); err == nil {
		return privateKey(private, nil)
	} else if public, err := x509.ParsePKCS1PublicKey(der); err == nil {
		return publicKey(public, nil)
	} else if certificate, err := parseCertificate(der); err == nil {
		return publicKey(certificate.PublicKey, nil)
	}
	return key{}, errKey()
}

// A keyInfo is how a script holds a key.
type keyInfo struct {
	Kind     string `json:"kind"`
	Public   []byte `json:"spki"`
	Private  []byte `json:"pkcs8,omitempty"`
	Bits     int    `json:"bits,omitempty"`
	Exponent int    `json:"exponent,omitempty"`
	Curve    string `json:"curve,omitempty"`
}

func (k key) info() (info keyInfo, err error) {
	switch public := k.public.(type) {
	case *rsa.PublicKey:
		info = keyInfo{Kind: "rsa", Bits: public.N.BitLen(), Exponent: public.E}
	case *ecdsa.PublicKey:
		info = keyInfo{Kind: "ec", Curve: public.Params().Name}
	case ed25519.PublicKey:
		info.Kind = "ed25519"
	default:
		info.Kind = "x25519"
	}
	if info.Public, err = x509.MarshalPKIXPublicKey(k.public); err == nil && k.private != nil {
		info.Private, err = x509.MarshalPKCS8PrivateKey(k.private)
	}
	return info, err
}

// importKey reads the data in the format Name, or the JWK.
func importKey(r *request) (_ any, err error) {
	var k key
	switch r.Name {
	case "jwk":
		k, err = r.JWK.key()
	case "point":
		k, err = parsePoint(r.JWK.Crv, r.data)
	case "pem":
		k, err = r.parsePEM()
	default:
		k, err = r.parseProtected(r.data)
	}
	if err != nil {
		return nil, err
	}
	return k.info()
}

// parsePoint reads an EC public key, compressed or not.
func parsePoint(name string, point []byte) (key, error) {
	curve := curves[name]
	if curve == nil {
		return key{}, unsupported("curve", name)
	}
	if x, y := elliptic.UnmarshalCompressed(curve, point); x != nil {
		size := len(point) - 1
		point = slices.Concat([]byte{4}, point[1:], y.FillBytes(make([]byte, size)))
	}
	return publicKey(ecdsa.ParseUncompressedPublicKey(curve, point))
}

// exportKey writes Key as a JWK, or in the DER of PKCS #1 or SEC 1.
func exportKey(r *request) (any, error) {
	k, err := parseDER(r.Key)
	if err != nil {
		return nil, err
	}
	if r.Name == "jwk" {
		return k.jwk()
	}
	switch private := k.private.(type) {
	case *rsa.PrivateKey:
		return x509.MarshalPKCS1PrivateKey(private), nil
	case *ecdsa.PrivateKey:
		return x509.MarshalECPrivateKey(private)
	}
	if public, ok := k.public.(*rsa.PublicKey); ok {
		return x509.MarshalPKCS1PublicKey(public), nil
	}
	return nil, errKeyType()
}

// generateKey makes a key of the type or on the curve Name.
func generateKey(r *request) (_ any, err error) {
	var k key
	switch {
	case r.Name == "rsa" && r.Length > maxGeneratedBits:
		err = fail("ERR_OUT_OF_RANGE", "mcprun generates RSA keys of at most %d bits", maxGeneratedBits)
	case r.Name == "rsa":
		k, err = apart(r.ctx, func() (key, error) { return privateKey(rsa.GenerateKey(rand.Reader, int(r.Length))) })
	case r.Name == "ed25519":
		k.public, k.private, err = ed25519.GenerateKey(rand.Reader)
	case r.Name == "x25519":
		k, err = privateKey(ecdh.X25519().GenerateKey(rand.Reader))
	case curves[r.Name] != nil:
		k, err = privateKey(ecdsa.GenerateKey(curves[r.Name], rand.Reader))
	default:
		err = unsupported("type of key", r.Name)
	}
	if err != nil {
		return nil, err
	}
	return k.info()
}

// agree returns the secret that Key shares with Peer.
func agree(r *request) (any, error) {
	own, err := parseDER(r.Key)
	if err != nil {
		return nil, err
	}
	peer, err := parseDER(r.Peer)
	if err != nil {
		return nil, err
	}
	private, _ := own.private.(*ecdh.PrivateKey)
	public, _ := peer.public.(*ecdh.PublicKey)
	if signing, ok := own.private.(*ecdsa.PrivateKey); ok {
		private, _ = signing.ECDH()
	}
	if signing, ok := peer.public.(*ecdsa.PublicKey); ok {
		public, _ = signing.ECDH()
	}
	if private == nil || public == nil {
		return nil, errKeyType()
	}
	return private.ECDH(public)
}
