package cryptography

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// maxData bounds what one operation other than a hash takes or gives. It equals
// what a response or a result may hold.
const maxData = 64 << 20

// An Error is a failure with the code that Node would give it.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func fail(code, format string, args ...any) error { return &Error{code, fmt.Sprintf(format, args...)} }

func unsupported(what, name string) error {
	return fail("ERR_OSSL_EVP_UNSUPPORTED", "the %s %.40q is not available in mcprun", what, name)
}

// A request has the parameters of every operation.
type request struct {
	ctx  context.Context
	data []byte

	Op string
	// Name is a cipher, a curve, a type of key or a format.
	Name string
	Hash string
	// Key and Peer are secret keys as they are, and others as PKCS #8 or SPKI.
	Key, Peer []byte
	// State is a hash of earlier data.
	State                     []byte
	IV, Salt, Info, Signature []byte
	Passphrase                []byte
	Length, Offset            int64
	Iterations, N, R, P       int64
	Padding, SaltLength       int
	// Reverse makes a cipher decrypt. Raw makes an ECDSA signature two plain numbers.
	Reverse, Raw bool
	Safe         bool
	JWK          jwk
	Cipher       string
}

type operation struct {
	run func(*request) (any, error)
	// random is set if the same request can give another answer.
	random bool
}

var operations = map[string]operation{
	"digest":      {run: digest},
	"absorb":      {run: absorb},
	"pbkdf2":      {run: derivePBKDF2},
	"scrypt":      {run: deriveScrypt},
	"hkdf":        {run: deriveHKDF},
	"cipher":      {run: encipher},
	"tag":         {run: authenticate},
	"import":      {run: importKey},
	"export":      {run: exportKey},
	"agree":       {run: agree},
	"verify":      {run: verify},
	"decrypt":     {run: decryptRSA},
	"recover":     {run: recoverRSA},
	"certificate": {run: readCertificate},
	"issued":      {run: checkIssuer},
	"power":       {run: power},
	"isPrime":     {run: checkPrime},
	"prime":       {run: generatePrime, random: true},
	"generate":    {run: generateKey, random: true},
	"protect":     {run: protectKey, random: true},
	"sign":        {run: sign, random: true},
	"encrypt":     {run: encryptRSA, random: true},
}

// Run does the operation that params names, and returns bytes, or a value to
// send as JSON. It does one that uses randomness only if random is set. It does
// not keep data. A failure is an *Error, unless ctx ended.
func Run(ctx context.Context, params, data []byte, random bool) (any, error) {
	r := &request{ctx: ctx, data: data}
	if json.Unmarshal(params, r) != nil {
		return nil, fail("ERR_INVALID_ARG_VALUE", "an argument has the wrong type")
	}
	op, ok := operations[r.Op]
	switch {
	case !ok || op.random && !random:
		return nil, unsupported("operation", r.Op)
	case r.Length < 0 || r.Length > maxData || r.Offset < 0:
		return nil, fail("ERR_OUT_OF_RANGE", "the length is negative, or over the limit of %d MiB", maxData>>20)
	case len(data) > maxData && r.Op != "digest" && r.Op != "absorb":
		return nil, fail("ERR_OUT_OF_RANGE", "the data is over the limit of %d MiB", maxData>>20)
	}
	result, err := op.run(r)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil && !errors.As(err, new(*Error)) {
		return nil, &Error{"ERR_CRYPTO_OPERATION_FAILED", err.Error()}
	}
	return result, err
}

// slots bounds the computations that run apart, and so the memory and the
// processors that they take, whatever becomes of their callers.
var slots = make(chan struct{}, 2)

// apart runs a computation that Go's library cannot interrupt, and returns when
// it or ctx ends. compute must not touch the request's data, which is the guest's.
func apart[T any](ctx context.Context, compute func() (T, error)) (none T, _ error) {
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	var result T
	done := make(chan error, 1)
	go func() {
		defer func() { <-slots }()
		var err error
		result, err = compute()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
