package cryptography

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/asn1"
	"math/big"
	"slices"
)

// OpenSSL's numbers for RSA's paddings, and for the lengths of a PSS salt that depend on something.
const (
	paddingPKCS1 = 1
	paddingOAEP  = 4
	paddingPSS   = 6

	saltOfDigest = -1
	saltLongest  = -2
)

type ecSignature struct{ R, S *big.Int }

// signingHash returns the hash that made the data. An Ed25519 key signs the
// message itself, and so does an RSA key when there is no Hash.
func (r *request) signingHash() (crypto.Hash, error) {
	if r.Hash == "" && r.Padding != paddingPSS {
		return 0, nil
	}
	return r.hash()
}

func (r *request) pssOptions() (*rsa.PSSOptions, error) {
	switch {
	case r.SaltLength == saltLongest:
		return &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthAuto}, nil
	case r.SaltLength == saltOfDigest:
		return &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash}, nil
	case r.SaltLength > 0 && r.SaltLength < maxRSABits/8:
		return &rsa.PSSOptions{SaltLength: r.SaltLength}, nil
	}
	// To Go, a length of 0 means any.
	return nil, fail("ERR_OUT_OF_RANGE", "mcprun cannot use a PSS salt of %d bytes", r.SaltLength)
}

func scalarSize(public *ecdsa.PublicKey) int { return (public.Params().N.BitLen() + 7) / 8 }

func sign(r *request) (any, error) {
	k, err := parseDER(r.Key)
	if err != nil {
		return nil, err
	}
	kind, err := r.signingHash()
	if err != nil {
		return nil, err
	}
	switch private := k.private.(type) {
	case ed25519.PrivateKey:
		return ed25519.Sign(private, r.data), nil
	case *ecdsa.PrivateKey:
		a, b, err := ecdsa.Sign(rand.Reader, private, r.data)
		if err != nil {
			return nil, err
		} else if size := scalarSize(&private.PublicKey); r.Raw {
			return slices.Concat(a.FillBytes(make([]byte, size)), b.FillBytes(make([]byte, size))), nil
		}
		return asn1.Marshal(ecSignature{a, b})
	case *rsa.PrivateKey:
		if r.Padding != paddingPSS {
			return rsa.SignPKCS1v15(nil, private, kind, r.data)
		}
		options, err := r.pssOptions()
		if err != nil {
			return nil, err
		}
		return rsa.SignPSS(rand.Reader, private, kind, r.data, options)
	}
	return nil, errKeyType()
}

func verify(r *request) (any, error) {
	k, err := parseDER(r.Key)
	if err != nil {
		return nil, err
	}
	kind, err := r.signingHash()
	if err != nil {
		return nil, err
	}
	switch public := k.public.(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(public, r.data, r.Signature), nil
	case *ecdsa.PublicKey:
		if !r.Raw {
			return ecdsa.VerifyASN1(public, r.data, r.Signature), nil
		}
		size := scalarSize(public)
		return len(r.Signature) == 2*size && ecdsa.Verify(public, r.data, member(r.Signature[:size]).number(), member(r.Signature[size:]).number()), nil
	case *rsa.PublicKey:
		if r.Padding != paddingPSS {
			return rsa.VerifyPKCS1v15(public, kind, r.data, r.Signature) == nil, nil
		}
		options, err := r.pssOptions()
		return err == nil && rsa.VerifyPSS(public, kind, r.data, r.Signature, options) == nil, err
	}
	return nil, errKeyType()
}

// encryptRSA takes OAEP's label from Info.
func encryptRSA(r *request) (any, error) {
	public, err := r.rsaPublicKey()
	if err != nil {
		return nil, err
	}
	if r.Padding == paddingPKCS1 {
		return rsa.EncryptPKCS1v15(rand.Reader, public, r.data) //nolint:staticcheck // some servers take nothing else
	}
	kind, err := r.oaepHash()
	if err != nil {
		return nil, err
	}
	return rsa.EncryptOAEP(kind.New(), rand.Reader, public, r.data, r.Info)
}

// decryptRSA knows only OAEP. Node, too, refuses the older padding here.
func decryptRSA(r *request) (any, error) {
	k, err := parseDER(r.Key)
	if err != nil {
		return nil, err
	}
	kind, err := r.oaepHash()
	private, ok := k.private.(*rsa.PrivateKey)
	if err != nil {
		return nil, err
	} else if !ok {
		return nil, errKeyType()
	}
	plain, err := rsa.DecryptOAEP(kind.New(), nil, private, r.data, r.Info)
	if err != nil {
		return nil, fail("ERR_OSSL_RSA_OAEP_DECODING_ERROR", "oaep decoding error")
	}
	return plain, nil
}

// recoverRSA returns the data that a signature without a hash holds.
func recoverRSA(r *request) (any, error) {
	public, err := r.rsaPublicKey()
	if err != nil {
		return nil, err
	}
	if len(r.data) == public.Size() && public.E > 0 {
		padded := new(big.Int).Exp(member(r.data).number(), big.NewInt(int64(public.E)), public.N).Bytes()
		if end := slices.Index(padded, 0); end >= 0 && rsa.VerifyPKCS1v15(public, 0, padded[end+1:], r.data) == nil {
			return padded[end+1:], nil
		}
	}
	return nil, fail("ERR_OSSL_RSA_INVALID_PADDING", "invalid padding")
}

func (r *request) rsaPublicKey() (*rsa.PublicKey, error) {
	k, err := parseDER(r.Key)
	public, ok := k.public.(*rsa.PublicKey)
	if err == nil && !ok {
		err = errKeyType()
	}
	return public, err
}

func (r *request) oaepHash() (crypto.Hash, error) {
	if r.Padding != paddingOAEP {
		return 0, fail("ERR_INVALID_ARG_VALUE", "the RSA padding %d is not available for this in mcprun: use OAEP", r.Padding)
	}
	return r.hash()
}
