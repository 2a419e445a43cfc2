package cryptography

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/chacha20poly1305"
	"pgregory.net/rapid"
)

type params = map[string]any

func run(ctx context.Context, p params, data []byte) (any, error) {
	text, _ := json.Marshal(p)
	return Run(ctx, text, data, true)
}

func must[R any](t interface{ Fatalf(string, ...any) }, p params, data []byte) R {
	result, err := run(context.Background(), p, data)
	if err != nil {
		t.Fatalf("%v: %v", p["op"], err)
	}
	return result.(R)
}

func sized(n int) *rapid.Generator[[]byte] { return rapid.SliceOfN(rapid.Byte(), n, n) }

var parts = rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, 150), 0, 5)

func TestAMessageInPartsIsSealedAsAWholeOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, key, iv := chacha, sized(32).Draw(t, "key"), sized(12).Draw(t, "iv")
		aead, _ := chacha20poly1305.New(key)
		if rapid.Bool().Draw(t, "gcm") {
			name, iv = "aes-gcm", rapid.SliceOfN(rapid.Byte(), 1, maxIV).Draw(t, "any iv")
			block, _ := aes.NewCipher(key)
			aead, _ = cipher.NewGCMWithNonceSize(block, len(iv))
		}
		associated := rapid.SliceOf(rapid.Byte()).Draw(t, "associated")
		var plain, sealed []byte
		for _, part := range parts.Draw(t, "parts") {
			sealed = append(sealed, must[[]byte](t, params{"op": "cipher", "name": name, "key": key, "iv": iv, "offset": len(plain)}, part)...)
			plain = append(plain, part...)
		}
		sealed = append(sealed, must[[]byte](t, params{"op": "tag", "name": name, "key": key, "iv": iv, "offset": len(associated)}, slices.Concat(associated, plain))...)
		if want := aead.Seal(nil, iv, plain, associated); !bytes.Equal(sealed, want) {
			t.Fatalf("got %x, want %x", sealed, want)
		}
	})
}

func TestOnlyTheCountersBitsCountUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key, iv, offset := sized(16).Draw(t, "key"), sized(16).Draw(t, "iv"), rapid.IntRange(0, 4000).Draw(t, "offset")
		got := must[[]byte](t, params{"op": "cipher", "name": "aes-ctr", "key": key, "iv": iv, "length": 8, "offset": offset}, make([]byte, 4096-offset))
		block, _ := aes.NewCipher(key)
		want := make([]byte, 4096)
		for piece := range slices.Chunk(want, aes.BlockSize) {
			block.Encrypt(piece, iv)
			iv[15]++
		}
		if !bytes.Equal(got, want[offset:]) {
			t.Fatalf("the key streams differ")
		}
	})
}

func TestARunningHashAndPBKDF2AgreeWithGos(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var state, all []byte
		for _, part := range parts.Draw(t, "parts") {
			state, all = must[[]byte](t, params{"op": "absorb", "hash": "sha256", "state": state}, part), append(all, part...)
		}
		sum := sha256.Sum256(all)
		if got := must[[]byte](t, params{"op": "digest", "hash": "sha256", "state": state}, nil); !bytes.Equal(got, sum[:]) {
			t.Fatalf("the hash is %x, not %x", got, sum)
		}
		iterations, length := rapid.IntRange(1, 5).Draw(t, "iterations"), rapid.IntRange(1, 100).Draw(t, "length")
		want, _ := pbkdf2.Key(sha256.New, string(all), sum[:], iterations, length)
		if got := must[[]byte](t, params{"op": "pbkdf2", "hash": "sha256", "salt": sum[:], "iterations": iterations, "length": length}, all); !bytes.Equal(got, want) {
			t.Fatalf("the key is %x, not %x", got, want)
		}
	})
}

func TestAPrimeHasTheBitsThatWereAskedFor(t *testing.T) {
	for _, bits := range []int{3, 4, 5, 18, 19, 20, 64, 256} {
		n := member(must[[]byte](t, params{"op": "prime", "length": bits, "safe": true}, nil)).number()
		if n.BitLen() != bits || !n.ProbablyPrime(5) || !new(big.Int).Rsh(n, 1).ProbablyPrime(5) {
			t.Errorf("%v is no safe prime of %d bits", n, bits)
		}
	}
}

func TestWorkIsRefusedJustPastItsLimit(t *testing.T) {
	modulus := func(bits int) []byte {
		return x509.MarshalPKCS1PublicKey(&rsa.PublicKey{N: new(big.Int).SetBit(big.NewInt(1), bits-1, 1), E: 3})
	}
	must[keyInfo](t, params{"op": "import"}, modulus(maxRSABits))
	must[[]byte](t, params{"op": "scrypt", "n": 2, "r": 1, "p": maxScryptLanes, "length": 1}, nil)
	must[[]byte](t, params{"op": "hkdf", "hash": "sha1", "length": 255 * 20}, []byte("key"))
	for want, p := range map[string]params{
		"over the limit of 8192 bits": {"op": "verify", "key": modulus(maxRSABits + 1)},
		"at most 4096 bits":           {"op": "generate", "name": "rsa", "length": maxGeneratedBits + 1},
		"a number is over the limit":  {"op": "power", "peer": bytes.Repeat([]byte{1}, maxRSABits/8+1)},
		"primes have 2 to 4096 bits":  {"op": "prime", "length": maxPrimeBits + 1},
		"128 MiB for":                 {"op": "scrypt", "n": 1 << 18, "r": 8, "p": 1, "length": 1},
		"1024 for r·p":                {"op": "scrypt", "n": 2, "r": 1, "p": maxScryptLanes + 1, "length": 1},
		"Invalid key length":          {"op": "hkdf", "hash": "sha1", "length": 255*20 + 1},
		"over the limit of 64 MiB":    {"op": "digest", "hash": "shake128", "length": maxData + 1},
		"too long for its counter":    {"op": "cipher", "name": "aes-ctr", "key": make([]byte, 16), "iv": make([]byte, 16), "length": 1, "offset": 33},
	} {
		if _, err := run(t.Context(), p, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", p["op"], err, want)
		}
	}
}

func TestLongWorkEndsWithItsCall(t *testing.T) {
	for _, p := range []params{{"op": "pbkdf2", "hash": "sha1", "iterations": int64(1) << 60, "length": 1}, {"op": "prime", "length": maxPrimeBits, "safe": true}} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if _, err := run(ctx, p, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%v: got %v", p["op"], err)
		}
		cancel()
	}
}

// An image of a started server must hold no key that every later start would share.
func TestRandomWorkIsDoneOnlyUnderItsOwnName(t *testing.T) {
	request := []byte(`{"op": "generate", "name": "ed25519"}`)
	if _, err := Run(t.Context(), request, nil, false); err == nil {
		t.Error("it made a key")
	}
	if _, err := Run(t.Context(), request, nil, true); err != nil {
		t.Error(err)
	}
}

// The fuzzer seldom gets past JSON and base64, so this combines sound values at random.
func TestAnyRequestGetsAnAnswerOrACodedFailure(t *testing.T) {
	blobs := [][]byte{nil, {}, {0}, {2}, make([]byte, 8), make([]byte, 12), make([]byte, 16), make([]byte, 24), bytes.Repeat([]byte{255}, 32), make([]byte, 128)}
	for _, name := range []string{"rsa", "P-224", "P-256", "ed25519", "x25519"} {
		made := must[keyInfo](t, params{"op": "generate", "name": name, "length": 1024}, nil)
		blobs = append(blobs, made.Private, made.Public)
	}
	blob, number := rapid.SampledFrom(blobs), rapid.SampledFrom([]int64{-2, -1, 0, 1, 2, 4, 6, 16, 128, maxStream})
	name := rapid.SampledFrom(strings.Fields("aes-cbc aes-ecb aes-ctr aes-gcm des3-cbc des3-ctr des3-gcm jwk point pem P-256 " + chacha))
	hash := rapid.SampledFrom(append(slices.Sorted(maps.Keys(hashes)), "", "shake128"))
	rapid.Check(t, func(t *rapid.T) {
		p := params{"name": name.Draw(t, "name"), "hash": hash.Draw(t, "hash"), "cipher": "aes-128-cbc", "reverse": rapid.Bool().Draw(t, "reverse"), "raw": rapid.Bool().Draw(t, "raw")}
		for field := range strings.FieldsSeq("key peer state iv salt info signature passphrase") {
			p[field] = blob.Draw(t, field)
		}
		for field := range strings.FieldsSeq("iterations n r p padding saltLength") {
			p[field] = min(number.Draw(t, field), 16)
		}
		p["length"], p["offset"] = min(max(number.Draw(t, "length"), 0), 128), max(number.Draw(t, "offset"), 0)
		jwk := params{"kty": rapid.SampledFrom([]string{"RSA", "EC", "OKP"}).Draw(t, "kty"), "crv": rapid.SampledFrom([]string{"P-256", "Ed25519", "X25519"}).Draw(t, "crv")}
		for field := range strings.FieldsSeq("n e x y d p q") {
			jwk[field] = blob.Draw(t, field)
		}
		p["jwk"] = jwk
		data := blob.Draw(t, "data")
		for op := range operations {
			p["op"] = op
			if _, err := run(t.Context(), p, data); err != nil && !errors.As(err, new(*Error)) {
				t.Fatalf("%s: %v has no code", op, err)
			}
		}
	})
}

func FuzzRun(f *testing.F) {
	add := func(p params, data []byte) {
		text, _ := json.Marshal(p)
		f.Add(text, data)
	}
	for _, name := range []string{"rsa", "P-256", "ed25519", "x25519"} {
		made := must[keyInfo](f, params{"op": "generate", "name": name, "length": 1024}, nil)
		locked := must[[]byte](f, params{"op": "protect", "cipher": "aes-128-cbc", "passphrase": []byte("a")}, made.Private)
		add(params{"op": "import", "passphrase": []byte("a")}, locked)
		add(params{"op": "import", "name": "jwk", "jwk": must[jwk](f, params{"op": "export", "name": "jwk", "key": made.Private}, nil)}, nil)
		add(params{"op": "import"}, made.Public)
		for op := range operations {
			add(params{"op": op, "key": made.Private, "peer": made.Public, "hash": "sha256", "padding": paddingPSS, "saltLength": 1, "raw": true}, make([]byte, 32))
		}
	}
	for _, name := range []string{"aes-gcm", "des3-gcm", "des3-cbc", "aes-ctr", chacha} {
		add(params{"op": "cipher", "name": name, "key": make([]byte, 24), "iv": make([]byte, 12), "offset": 5}, make([]byte, 16))
	}
	add(params{"op": "import", "name": "point", "jwk": params{"crv": "P-256"}}, append([]byte{2}, make([]byte, 32)...))
	add(params{"op": "digest", "hash": "sha3-256", "state": must[[]byte](f, params{"op": "absorb", "hash": "sha3-256"}, []byte("a"))}, nil)
	add(params{"op": "import", "name": "pem"}, []byte("-----BEGIN EC PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\nAAAA\n-----END EC PRIVATE KEY-----\n"))
	f.Fuzz(func(t *testing.T, text, data []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		before := bytes.Clone(data)
		if _, err := Run(ctx, text, data, true); err != nil && ctx.Err() == nil && !errors.As(err, new(*Error)) {
			t.Errorf("the failure %v has no code", err)
		}
		if !bytes.Equal(data, before) {
			t.Error("it wrote to the guest's memory")
		}
	})
}
