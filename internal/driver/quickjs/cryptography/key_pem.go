package cryptography

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"strings"
)

// maxKeyFile holds a key with its chain of certificates many times over.
const maxKeyFile = 1 << 20

// A keyCipher is a cipher under which a key can be stored.
type keyCipher struct {
	name        string
	oid         asn1.ObjectIdentifier
	keySize, iv int
	legacy      x509.PEMCipher
}

var keyCiphers = map[string]keyCipher{
	"aes-128-cbc":  {"aes-cbc", asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 1, 2}, 16, 16, x509.PEMCipherAES128},
	"aes-192-cbc":  {"aes-cbc", asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 1, 22}, 24, 16, x509.PEMCipherAES192},
	"aes-256-cbc":  {"aes-cbc", asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 1, 42}, 32, 16, x509.PEMCipherAES256},
	"des-ede3-cbc": {"des3-cbc", asn1.ObjectIdentifier{1, 2, 840, 113549, 3, 7}, 24, 8, x509.PEMCipher3DES},
}

// The identifiers and structures of RFC 8018.
var (
	oidPBES2      = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 13}
	oidPBKDF2     = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 12}
	oidHMACSHA256 = asn1.ObjectIdentifier{1, 2, 840, 113549, 2, 9}
	prfs          = map[string]crypto.Hash{
		"": crypto.SHA1, "1.2.840.113549.2.7": crypto.SHA1, "1.2.840.113549.2.9": crypto.SHA256,
		"1.2.840.113549.2.10": crypto.SHA384, "1.2.840.113549.2.11": crypto.SHA512,
	}
)

type protectedKey struct {
	Scheme struct {
		OID        asn1.ObjectIdentifier
		Parameters struct {
			Derivation struct {
				OID        asn1.ObjectIdentifier
				Parameters struct {
					Salt       []byte
					Iterations int64
					Length     int                      `asn1:"optional"`
					PRF        pkix.AlgorithmIdentifier `asn1:"optional"`
				}
			}
			Cipher struct {
				OID asn1.ObjectIdentifier
				IV  []byte
			}
		}
	}
	Sealed []byte
}

func errPassphrase(given []byte) error {
	if given == nil {
		return fail("ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key")
	}
	return fail("ERR_OSSL_BAD_DECRYPT", "bad decrypt: the key's passphrase is wrong")
}

// parsePEM reads the first private key in the data, or else its first public key or certificate.
func (r *request) parsePEM() (key, error) {
	var public []byte
	rest := bytes.TrimPrefix(r.data[:min(len(r.data), maxKeyFile)], []byte("\ufeff"))
	for {
		var block *pem.Block
		switch block, rest = pem.Decode(rest); {
		case block == nil:
			return parseDER(public)
		case x509.IsEncryptedPEMBlock(block): //nolint:staticcheck // weak, but such files exist
			der, _ := x509.DecryptPEMBlock(block, r.Passphrase) //nolint:staticcheck // likewise
			if k, err := parseDER(der); err == nil && r.Passphrase != nil {
				return k, nil
			}
			return key{}, errPassphrase(r.Passphrase)
		case strings.HasSuffix(block.Type, "PRIVATE KEY"):
			return r.parseProtected(block.Bytes)
		case public == nil && (strings.HasSuffix(block.Type, "PUBLIC KEY") || block.Type == "CERTIFICATE"):
			public = block.Bytes
		}
	}
}

// parseProtected reads DER that may be under a passphrase.
func (r *request) parseProtected(der []byte) (key, error) {
	var p protectedKey
	if len(der) > maxKeyFile {
		return key{}, errKey()
	} else if _, err := asn1.Unmarshal(der, &p); err != nil || !p.Scheme.OID.Equal(oidPBES2) {
		return parseDER(der)
	} else if r.Passphrase == nil {
		return key{}, errPassphrase(nil)
	}
	padded, err := r.cryptKey(&p, p.Sealed, true)
	if err != nil {
		return key{}, err
	}
	if k, err := parseDER(padded); err == nil { // which stops before the padding
		return k, nil
	}
	return key{}, errPassphrase(r.Passphrase)
}

func (r *request) cryptKey(p *protectedKey, data []byte, reverse bool) ([]byte, error) {
	derivation, used := p.Scheme.Parameters.Derivation, p.Scheme.Parameters.Cipher
	prf := prfs[derivation.Parameters.PRF.Algorithm.String()]
	for _, c := range keyCiphers {
		if !c.oid.Equal(used.OID) || !derivation.OID.Equal(oidPBKDF2) || prf == 0 {
			continue
		}
		secret, err := r.pbkdf2(prf, r.Passphrase, derivation.Parameters.Salt, derivation.Parameters.Iterations, c.keySize)
		if err != nil {
			return nil, err
		}
		block, mode, err := newBlock(c.name, secret)
		if err != nil {
			return nil, err
		}
		return r.blocks(block, mode, used.IV, data, reverse)
	}
	return nil, unsupported("protection of keys", used.OID.String())
}

// protectKey puts the DER in the data under a passphrase. It returns PKCS #8 as
// DER, or else a PEM block of the type Name.
func protectKey(r *request) (any, error) {
	const iterations = 2048 // as OpenSSL has it
	c, ok := keyCiphers[r.Cipher]
	if !ok {
		return nil, fail("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher")
	} else if len(r.data) > maxKeyFile {
		return nil, errKey()
	}
	if r.Name != "" {
		block, err := x509.EncryptPEMBlock(rand.Reader, r.Name, r.data, r.Passphrase, c.legacy) //nolint:staticcheck // the only protection that these formats have
		if err != nil {
			return nil, err
		}
		return pem.EncodeToMemory(block), nil
	}
	var p protectedKey
	derivation, used := &p.Scheme.Parameters.Derivation, &p.Scheme.Parameters.Cipher
	p.Scheme.OID, derivation.OID, used.OID = oidPBES2, oidPBKDF2, c.oid
	derivation.Parameters.Salt, derivation.Parameters.Iterations, used.IV = make([]byte, 16), iterations, make([]byte, c.iv)
	derivation.Parameters.PRF = pkix.AlgorithmIdentifier{Algorithm: oidHMACSHA256, Parameters: asn1.NullRawValue}
	rand.Read(derivation.Parameters.Salt)
	rand.Read(used.IV)
	pad := c.iv - len(r.data)%c.iv
	sealed, err := r.cryptKey(&p, append(bytes.Clone(r.data), bytes.Repeat([]byte{byte(pad)}, pad)...), false)
	p.Sealed = sealed
	der, marshalErr := asn1.Marshal(p)
	return der, cmp.Or(err, marshalErr)
}
