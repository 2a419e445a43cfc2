package cryptography

import (
	"crypto/rand"
	"math/big"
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

// sieveSize bounds both the factors that a sieve tries and the numbers that it covers.
const sieveSize = 1 << 16

// sieve marks each offset from start at which a number has a small factor, or
// else, if safe is set, half of the number before it has an odd one.
func sieve(start *big.Int, safe bool) (ruledOut [sieveSize]bool) {
	var composite [sieveSize]bool
	mark := func(marks *[sieveSize]bool, from, step int) {
		for at := from; at < sieveSize; at += step {
			marks[at] = true
		}
	}
	for p := 2; p < sieveSize && start.BitLen() > 18; p++ { // a smaller number could be the factor itself
		if composite[p] {
			continue
		}
		mark(&composite, 2*p, p)
		first := p - int(new(big.Int).Mod(start, big.NewInt(int64(p))).Int64())
		if mark(&ruledOut, first%p, p); safe && p > 2 {
			mark(&ruledOut, (first+1)%p, p)
		}
	}
	return ruledOut
}

// generatePrime returns a prime of Length bits. If it is Safe, so is half of the
// number before it. Go's own search cannot be interrupted.
func generatePrime(r *request) (any, error) {
	bits := int(r.Length)
	if bits < 2 || bits > maxPrimeBits || r.Safe && bits < 3 {
		return nil, errPrimeSize()
	}
	for top := new(big.Int).Lsh(big.NewInt(1), uint(bits-1)); r.ctx.Err() == nil; {
		start, err := rand.Int(rand.Reader, top)
		if err != nil {
			return nil, err
		}
		for offset, ruledOut := range sieve(start.Add(start, top), r.Safe) {
			if ruledOut {
				continue
			}
			n := new(big.Int).Add(start, big.NewInt(int64(offset)))
			if n.BitLen() > bits || r.ctx.Err() != nil {
				break
			} else if (!r.Safe || new(big.Int).Rsh(n, 1).ProbablyPrime(0)) && n.ProbablyPrime(1) {
				return n.Bytes(), nil
			}
		}
	}
	return nil, r.ctx.Err()
}
