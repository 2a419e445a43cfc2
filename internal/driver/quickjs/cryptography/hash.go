package cryptography

import (
	"crypto"
	"crypto/hkdf"
	"crypto/hmac"
	_ "crypto/md5" // each of these registers its hashes
	_ "crypto/sha1"
	_ "crypto/sha256"
	"crypto/sha3"
	_ "crypto/sha512"
	"crypto/subtle"
	"encoding"
	"encoding/binary"
	"io"
	"slices"

	_ "golang.org/x/crypto/blake2b"
	_ "golang.org/x/crypto/blake2s"
	_ "golang.org/x/crypto/ripemd160" //nolint:staticcheck // Node has it
	"golang.org/x/crypto/scrypt"
)

const (
	// hashPiece is hashed in a few milliseconds, between two looks at the deadline.
	hashPiece = 1 << 20
	// maxScryptMemory admits N = 2^17 with r = 8, the costliest setting in common use.
	maxScryptMemory = 128 << 20
	// maxScryptWork bounds the memory that all of scrypt's p passes go through,
	// which takes about a second.
	maxScryptWork = 2 * maxScryptMemory
	// maxScryptLanes bounds r × p, and maxScryptOutput the key. The key costs their product.
	maxScryptLanes  = 1 << 10
	maxScryptOutput = 16 << 10
)

var hashes = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1, "ripemd160": crypto.RIPEMD160,
	"sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
	"sha512-224": crypto.SHA512_224, "sha512-256": crypto.SHA512_256,
	"sha3-224": crypto.SHA3_224, "sha3-256": crypto.SHA3_256, "sha3-384": crypto.SHA3_384, "sha3-512": crypto.SHA3_512,
	"blake2b512": crypto.BLAKE2b_512, "blake2s256": crypto.BLAKE2s_256,
}

var shakes = map[string]func() *sha3.SHAKE{"shake128": sha3.NewSHAKE128, "shake256": sha3.NewSHAKE256}

func (r *request) hash() (crypto.Hash, error) {
	if h, ok := hashes[r.Hash]; ok {
		return h, nil
	}
	return 0, unsupported("hash", r.Hash)
}

// hashed returns a hash, or an HMAC if there is a key, that has taken State and the data.
func (r *request) hashed() (io.Writer, error) {
	var w io.Writer
	switch kind, err := r.hash(); {
	case shakes[r.Hash] != nil && r.Key == nil:
		w = shakes[r.Hash]()
	case err != nil:
		return nil, err
	case r.Key != nil:
		w = hmac.New(kind.New, r.Key)
	default:
		w = kind.New()
	}
	if r.State != nil {
		// BLAKE2 does not check the state that it is given, so only the standard library's are resumed.
		resumed, ok := w.(encoding.BinaryUnmarshaler)
		if !ok || r.Hash == "blake2b512" || r.Hash == "blake2s256" {
			return nil, unsupported("running hash", r.Hash)
		}
		if err := resumed.UnmarshalBinary(r.State); err != nil {
			return nil, err
		}
	}
	for piece := range slices.Chunk(r.data, hashPiece) {
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		_, _ = w.Write(piece) // a hash takes everything
	}
	return w, nil
}

func digest(r *request) (any, error) {
	w, err := r.hashed()
	if err != nil {
		return nil, err
	}
	if shake, ok := w.(*sha3.SHAKE); ok {
		sum := make([]byte, r.Length)
		_, err := shake.Read(sum)
		return sum, err
	}
	return w.(interface{ Sum([]byte) []byte }).Sum(nil), nil
}

// absorb returns the next State, so that a script need not keep what it hashes.
func absorb(r *request) (any, error) {
	w, err := r.hashed()
	if err != nil {
		return nil, err
	}
	if saved, ok := w.(encoding.BinaryMarshaler); ok {
		return saved.MarshalBinary()
	}
	return nil, unsupported("running hash", r.Hash)
}

func derivePBKDF2(r *request) (any, error) {
	kind, err := r.hash()
	if err != nil {
		return nil, err
	}
	return r.pbkdf2(kind, r.data, r.Salt, r.Iterations, int(r.Length))
}

// pbkdf2 follows RFC 8018, 5.2. Go's own cannot be interrupted, and a guest picks the count.
func (r *request) pbkdf2(kind crypto.Hash, password, salt []byte, iterations int64, length int) ([]byte, error) {
	if iterations < 1 {
		return nil, fail("ERR_OUT_OF_RANGE", "the number of iterations must be positive")
	}
	mac := hmac.New(kind.New, password)
	var key, round []byte
	for block := uint32(1); len(key) < length; block++ {
		round = binary.BigEndian.AppendUint32(append(round[:0], salt...), block)
		sum := make([]byte, kind.Size())
		for i := range iterations {
			if i%1024 == 0 && r.ctx.Err() != nil {
				return nil, r.ctx.Err()
			}
			mac.Reset()
			mac.Write(round)
			round = mac.Sum(round[:0])
			subtle.XORBytes(sum, sum, round)
		}
		key = append(key, sum...)
	}
	return key[:length:length], nil
}

func deriveScrypt(r *request) (any, error) {
	const blockSize = 128
	switch {
	case r.N < 2 || r.R < 1 || r.P < 1 || r.N&(r.N-1) != 0:
		return nil, fail("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params")
	case r.R > maxScryptLanes/r.P || r.N > maxScryptMemory/blockSize/r.R || r.N*r.R*r.P*blockSize > maxScryptWork:
		return nil, fail("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params: mcprun's limits are %d MiB for 128·N·r, %d MiB for 128·N·r·p, and %d for r·p",
			maxScryptMemory>>20, maxScryptWork>>20, maxScryptLanes)
	case r.Length > maxScryptOutput || len(r.Salt) > maxScryptOutput:
		return nil, fail("ERR_OUT_OF_RANGE", "scrypt's key or salt is over the limit of %d KiB", maxScryptOutput>>10)
	case r.Length == 0:
		return []byte{}, nil
	}
	return apart(r.ctx, func() ([]byte, error) { return scrypt.Key(r.Key, r.Salt, int(r.N), int(r.R), int(r.P), int(r.Length)) })
}

func deriveHKDF(r *request) (any, error) {
	const maxInfo = 1024 // as on Node; each block of the key hashes it anew
	kind, err := r.hash()
	switch {
	case err != nil:
		return nil, err
	case len(r.Info) > maxInfo:
		return nil, fail("ERR_OUT_OF_RANGE", "HKDF's info is over the limit of %d bytes", maxInfo)
	case r.Length > int64(255*kind.Size()):
		return nil, fail("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length")
	}
	return hkdf.Key(kind.New, r.data, r.Salt, string(r.Info), int(r.Length))
}
