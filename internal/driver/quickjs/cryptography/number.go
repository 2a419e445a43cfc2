package cryptography

import (
	"crypto/rand"
	"math/big"
	"sync"
)

// maxPrimeBits keeps one test of a number under half a second.
const maxPrimeBits = 4096

// power returns the data to the power of Key, modulo Peer, at Peer's length.
func power(r *request) (any, error) {
	base, exponent, modulus := member(r.data).number(), member(r.Key).number(), member(r.Peer).number()
	if modulus.Sign() == 0 || max(base.BitLen(), exponent.BitLen(), modulus.BitLen()) > maxRSABits {
		return nil, fail("ERR_OUT_OF_RANGE", "the modulus is 0, or a number is over the limit of %d bits", maxRSABits)
	}
	return base.Exp(base, exponent, modulus).FillBytes(make([]byte, (modulus.BitLen()+7)/8)), nil
}

func errPrimeSize() error {
	return fail("ERR_OUT_OF_RANGE", "mcprun's primes have 2 to %d bits, and safe ones at least 3", maxPrimeBits)
}

func checkPrime(r *request) (any, error) {
	n := member(r.data).number()
	if n.BitLen() > maxPrimeBits {
		return nil, errPrimeSize()
	}
	return n.ProbablyPrime(1), nil // beside Baillie-PSW, which no known composite passes
}

// smallFactors is a multiple of every prime below 2048.
var smallFactors = sync.OnceValue(func() *big.Int {
	product := big.NewInt(1)
	for n := range int64(2048) {
		if factor := big.NewInt(n); factor.ProbablyPrime(0) {
			product.Mul(product, factor)
		}
	}
	return product
})

// generatePrime returns a prime of Length bits. If it is Safe, so is half of the
// number before it. Go's own search cannot be interrupted.
func generatePrime(r *request) (any, error) {
	bits := int(r.Length)
	if bits < 2 || bits > maxPrimeBits || r.Safe && bits < 3 {
		return nil, errPrimeSize()
	}
	hopeful := func(n *big.Int) bool { return bits < 16 || new(big.Int).GCD(nil, nil, n, smallFactors()).BitLen() == 1 }
	for top := new(big.Int).Lsh(big.NewInt(1), uint(bits-1)); r.ctx.Err() == nil; {
		n, err := rand.Int(rand.Reader, top)
		if err != nil {
			return nil, err
		}
		half := new(big.Int).Rsh(n.SetBit(n.Add(n, top), 0, 1), 1)
		if hopeful(n) && (!r.Safe || hopeful(half) && half.ProbablyPrime(0)) && n.ProbablyPrime(1) {
			return n.Bytes(), nil
		}
	}
	return nil, r.ctx.Err()
}
