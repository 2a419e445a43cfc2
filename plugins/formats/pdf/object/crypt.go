package object

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"slices"
)

// emptyPassword is the padding that the standard security handler fills a password out with.
const emptyPassword = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"

// A crypt decrypts a file that opens without a password, as one does whose
// author only restricted printing or editing.
type crypt struct {
	key []byte
	// The methods: V2 (RC4), AESV2, AESV3, or anything else for none.
	strings, streams string
}

func (f *File) unlock() {
	settings := f.value(f.trailer["Encrypt"])
	if !settings.IsDict() {
		return
	}
	if settings.Key("Filter").Name() != "Standard" {
		_ = f.orElse(errors.New("it is encrypted for a certificate or by a rights manager: save a copy without that"))
		return
	}
	c := &crypt{strings: "V2", streams: "V2"}
	version, length := settings.Key("V").Int(), cmp.Or(settings.Key("Length").Int(), 40)/8
	switch {
	case version >= 4:
		method := func(use string) string { return settings.Key("CF").Key(settings.Key(use).Name()).Key("CFM").Name() }
		c.strings, c.streams, length = method("StrF"), method("StmF"), 16
	case version < 2:
		length = 5
	}
	if version >= 5 {
		c.key = modernKey(settings)
	} else {
		c.key = oldKey(settings, f.value(f.trailer["ID"]).Index(0).Raw(), min(max(length, 5), 16))
	}
	if c.key == nil {
		_ = f.orElse(ErrPassword)
		return
	}
	f.crypt = c
	f.forget()
}

// oldKey returns the key of revisions 2 to 4, or nil if the password is not empty.
func oldKey(settings Value, id string, length int) []byte {
	revision, owner, user := settings.Key("R").Int(), settings.Key("O").Raw(), settings.Key("U").Raw()
	seed := []byte(emptyPassword + owner[:min(len(owner), 32)])
	seed = append(binary.LittleEndian.AppendUint32(seed, uint32(int64(settings.Key("P").Float()))), id...)
	if revision >= 4 && settings.Key("EncryptMetadata").IsFalse() {
		seed = append(seed, 0xff, 0xff, 0xff, 0xff)
	}
	sum, check, passes := md5.Sum(seed), []byte(emptyPassword), 1
	if revision >= 3 {
		for range 50 {
			sum = md5.Sum(sum[:length])
		}
		hashed := md5.Sum([]byte(emptyPassword + id))
		check, passes = hashed[:], 20
	}
	for pass := range passes {
		key := slices.Clone(sum[:length])
		for i := range key {
			key[i] ^= byte(pass)
		}
		check = applyRC4(key, check)
	}
	if !bytes.HasPrefix([]byte(user), check) {
		return nil
	}
	return sum[:length]
}

// modernKey is oldKey for revisions 5 and 6.
func modernKey(settings Value) []byte {
	user, wrapped, revision := []byte(settings.Key("U").Raw()), []byte(settings.Key("UE").Raw()), settings.Key("R").Int()
	if len(user) < 48 || len(wrapped) < 32 || !bytes.Equal(hashSalt(user[32:40], revision), user[:32]) {
		return nil
	}
	return decryptCBC(hashSalt(user[40:48], revision), make([]byte, aes.BlockSize), wrapped[:32])
}

// hashSalt is the standard's password hash, for an empty password.
func hashSalt(salt []byte, revision int) []byte {
	first := sha256.Sum256(salt)
	key := first[:]
	for round, last := 0, 0; revision >= 6 && (round < 64 || last > round-32); round++ {
		data := bytes.Repeat(key, 64)
		block, _ := aes.NewCipher(key[:16])
		cipher.NewCBCEncrypter(block, key[16:32]).CryptBlocks(data, data)
		choice := 0
		for _, c := range data[:16] {
			choice += int(c)
		}
		hash := sha256.New()
		switch choice % 3 {
		case 1:
			hash = sha512.New384()
		case 2:
			hash = sha512.New()
		}
		hash.Write(data)
		key, last = hash.Sum(nil), int(data[len(data)-1])
	}
	return key[:32]
}

func (c *crypt) decrypt(method string, of ref, data []byte) []byte {
	key := c.key
	if method == "V2" || method == "AESV2" {
		seed := append(slices.Clone(key), byte(of.number), byte(of.number>>8), byte(of.number>>16), byte(of.generation), byte(of.generation>>8))
		if method == "AESV2" {
			seed = append(seed, "sAlT"...)
		}
		sum := md5.Sum(seed)
		key = sum[:min(len(key)+5, len(sum))]
	}
	switch {
	case method == "V2":
		return applyRC4(key, data)
	case method != "AESV2" && method != "AESV3":
		return data
	case len(data) < 2*aes.BlockSize:
		return nil
	}
	data = decryptCBC(key, data[:aes.BlockSize], data[aes.BlockSize:len(data)/aes.BlockSize*aes.BlockSize])
	if n := len(data); n > 0 && data[n-1] <= aes.BlockSize {
		data = data[:n-int(data[n-1])]
	}
	return data
}

func applyRC4(key, data []byte) []byte {
	if stream, err := rc4.NewCipher(key); err == nil {
		stream.XORKeyStream(data, data)
	}
	return data
}

func decryptCBC(key, iv, data []byte) []byte {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil
	}
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	return data
}
