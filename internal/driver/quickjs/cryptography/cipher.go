package cryptography

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/crypto/chacha20"
	"golang.org/x/crypto/chacha20poly1305"
)

const (
	chacha = "chacha20-poly1305"
	// maxIV is Node's limit for GCM, whose IV can have any length.
	maxIV = 128
	// tripleDESPiece takes tens of milliseconds, since that cipher is slow.
	tripleDESPiece = 1 << 20
	// maxStream is what GCM can encrypt under one IV.
	maxStream = 1 << 36
)

func errIV() error { return fail("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector") }

// newBlock returns the block cipher of a name such as "aes-cbc", and its mode.
func newBlock(name string, key []byte) (block cipher.Block, mode string, err error) {
	switch family, mode, _ := strings.Cut(name, "-"); family {
	case "aes":
		block, err = aes.NewCipher(key)
		return block, mode, err
	case "des3":
		block, err = des.NewTripleDESCipher(key)
		return block, mode, err
	}
	return nil, "", unsupported("cipher", name)
}

// encipher transforms the next part of a message. A block mode takes whole
// blocks and the last one's IV; the others take the Offset of the part.
func encipher(r *request) (any, error) {
	if r.Offset > maxStream {
		return nil, fail("ERR_OUT_OF_RANGE", "the message is too long for one IV")
	}
	if r.Name == chacha {
		return chachaPart(r)
	}
	block, mode, err := newBlock(r.Name, r.Key)
	if err != nil {
		return nil, err
	}
	switch mode {
	case "ecb", "cbc":
		return r.blocks(block, mode, r.IV, r.data, r.Reverse)
	case "ctr":
		if len(r.IV) != aes.BlockSize || block.BlockSize() != aes.BlockSize || r.Length < 1 || r.Length > 128 {
			return nil, errIV()
		}
		return counterMode(block, r.IV, uint(r.Length), r.Offset, r.data)
	case "gcm":
		aead, err := newAEAD(r)
		if err != nil {
			return nil, err
		}
		// GCM is CTR with a tag, and the first block of its key stream gives its counter away.
		counter := aead.Seal(nil, r.IV, make([]byte, aes.BlockSize), nil)[:aes.BlockSize]
		block.Decrypt(counter, counter)
		return counterMode(block, counter, 32, r.Offset, r.data)
	}
	return nil, unsupported("cipher", r.Name)
}

func (r *request) blocks(block cipher.Block, mode string, iv, data []byte, reverse bool) ([]byte, error) {
	size := block.BlockSize()
	if len(data)%size != 0 {
		return nil, fail("ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH", "wrong final block length")
	}
	var crypt func(dst, src []byte)
	switch {
	case mode == "ecb" && reverse:
		crypt = block.Decrypt
	case mode == "ecb":
		crypt = block.Encrypt
	case len(iv) != size:
		return nil, errIV()
	case reverse:
		crypt, size = cipher.NewCBCDecrypter(block, iv).CryptBlocks, tripleDESPiece
	default:
		crypt, size = cipher.NewCBCEncrypter(block, iv).CryptBlocks, tripleDESPiece
	}
	out := append([]byte{}, data...)
	for piece := range slices.Chunk(out, size) {
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		crypt(piece, piece)
	}
	return out, nil
}

// counterMode is CTR from an offset, in which only the last bits of the block count up.
func counterMode(block cipher.Block, first []byte, bits uint, offset int64, data []byte) ([]byte, error) {
	period := new(big.Int).Lsh(big.NewInt(1), bits)
	if blocks := (offset + int64(len(data)) + aes.BlockSize - 1) / aes.BlockSize; big.NewInt(blocks).Cmp(period) > 0 {
		return nil, fail("ERR_OUT_OF_RANGE", "the message is too long for its counter")
	}
	nonce, count := new(big.Int).DivMod(new(big.Int).SetBytes(first), period, new(big.Int))
	nonce.Lsh(nonce, bits)
	count.Add(count, big.NewInt(offset/aes.BlockSize)).Mod(count, period)

	skip := offset % aes.BlockSize
	out := append(make([]byte, skip), data...)
	before := len(out) // the bytes before the counter wraps
	if left := new(big.Int).Sub(period, count); left.Cmp(big.NewInt(int64(len(out)/aes.BlockSize))) <= 0 {
		before = int(left.Int64()) * aes.BlockSize
	}
	cipher.NewCTR(block, count.Add(count, nonce).FillBytes(make([]byte, aes.BlockSize))).XORKeyStream(out[:before], out[:before])
	cipher.NewCTR(block, nonce.FillBytes(make([]byte, aes.BlockSize))).XORKeyStream(out[before:], out[before:])
	return out[skip:], nil
}

func chachaPart(r *request) (any, error) {
	const blockSize = 64
	stream, err := chacha20.NewUnauthenticatedCipher(r.Key, r.IV)
	if err != nil {
		return nil, err
	}
	stream.SetCounter(1 + uint32(r.Offset/blockSize)) // block 0 makes Poly1305's key
	skip := r.Offset % blockSize
	out := append(make([]byte, skip), r.data...)
	stream.XORKeyStream(out, out)
	return out[skip:], nil
}

func newAEAD(r *request) (cipher.AEAD, error) {
	if len(r.IV) == 0 || len(r.IV) > maxIV || r.Name == chacha && len(r.IV) != chacha20poly1305.NonceSize {
		return nil, errIV()
	}
	if r.Name == chacha {
		return chacha20poly1305.New(r.Key)
	}
	block, _, err := newBlock(r.Name, r.Key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithNonceSize(block, len(r.IV))
}

// authenticate returns the whole tag of a message. The data is Offset bytes of
// associated data, and then the plain text.
func authenticate(r *request) (any, error) {
	aead, err := newAEAD(r)
	if err != nil {
		return nil, err
	}
	split := min(r.Offset, int64(len(r.data)))
	sealed := aead.Seal(nil, r.IV, r.data[split:], r.data[:split])
	return sealed[len(sealed)-aead.Overhead():], nil
}
