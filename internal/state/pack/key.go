package pack

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"aead.dev/minisign"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// A Key is a publisher's minisign public key, as its one line of base64. Two
// keys are the same publisher only if they are equal: anyone can make a key
// with a chosen ID.
type Key string

// maxKeyFile is far above any key with its comment.
const maxKeyFile = 64 << 10

var errSecretKey = errors.New("that is a secret key, which must stay with its owner: give the .pub file")

// ParseKey reads a publisher: minisign's or cosign's .pub file, or a Key's one line.
func ParseKey(data []byte) (Key, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return "", err
	}
	if signer, err := parseSigner(text); signer != "" || err != nil {
		return signer, err
	}
	line, err := keyLine(data)
	if err != nil {
		return "", err
	}
	var key minisign.PublicKey
	if key.UnmarshalText(line) == nil {
		return Key(key.String()), nil
	}
	if IsSecretKey(line) {
		return "", errSecretKey
	}
	return "", errors.New("not a minisign public key, which is one line of 56 characters that starts with RW")
}

// IsSecretKey reports whether data is minisign's .key file.
func IsSecretKey(data []byte) bool {
	if len(data) > maxKeyFile {
		return false
	}
	line, err := keyLine(data)
	// Every key starts with "Ed", which base64 turns into this.
	return err == nil && bytes.HasPrefix(line, []byte("RW")) &&
		(minisign.IsEncrypted(line) || new(minisign.PrivateKey).UnmarshalText(line) == nil)
}

// LoadKey reads a public key from a command line, where it is the key's one
// line or the name of a file.
func LoadKey(arg string) (Key, error) {
	key, notKey := ParseKey([]byte(arg))
	if notKey == nil {
		return key, nil
	}
	data, err := ReadFile(arg, maxKeyFile)
	if err != nil {
		// The argument is not repeated unless it is short: it may be a secret key.
		if len(arg) > 200 || strings.Contains(arg, "\n") {
			return "", notKey
		}
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s is neither a file nor a public key: give the publisher's .pub file, or its line that starts with RW", arg)
		}
		return "", err
	}
	if key, err = ParseKey(data); err != nil {
		return "", fmt.Errorf("%s: %w", arg, err)
	}
	return key, nil
}

// keyLine returns the line of a key file that is not a comment.
func keyLine(data []byte) ([]byte, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var found string
	// A key that was copied from a web page may have no-break spaces in its comment.
	for line := range strings.Lines(strings.NewReplacer("\r", "\n", "\u00a0", " ").Replace(text)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "untrusted comment:") || strings.HasPrefix(line, "#") {
			continue
		}
		if found != "" {
			return nil, errors.New("not a minisign key: it has more than one line besides its comment")
		}
		found = line
	}
	return []byte(found), nil
}

// ID returns a short name for the key: minisign's own, if it has one.
func (k Key) ID() string {
	if !k.IsMinisign() {
		return strings.ToUpper(Sum([]byte(k))[:16])
	}
	var key minisign.PublicKey
	_ = key.UnmarshalText([]byte(k)) // what is not a key has the ID zero
	return formatID(key.ID())
}

func formatID(id uint64) string { return fmt.Sprintf("%016X", id) }

// File returns the key as minisign's .pub file.
func (k Key) File() []byte {
	return fmt.Appendf(nil, "untrusted comment: minisign public key %s\n%s\n", k.ID(), k)
}

// Verify returns an error unless signature is k's minisign signature of sums.
func (k Key) Verify(sums, signature []byte) error {
	var key minisign.PublicKey
	if err := key.UnmarshalText([]byte(k)); err != nil {
		return err
	}
	if !minisign.Verify(key, sums, signature) {
		return k.badSignature(signature)
	}
	return nil
}

func (k Key) badSignature(signature []byte) error {
	var parsed minisign.Signature
	if parsed.UnmarshalText(signature) != nil {
		return fmt.Errorf("%s is not a minisign signature", SignatureFile)
	}
	if id := formatID(parsed.KeyID); id != k.ID() {
		return fmt.Errorf("the signature is by key %s, not by the publisher's key %s", id, k.ID())
	}
	return fmt.Errorf("the signature does not match %s: the package was changed after key %s signed it", SumsFile, k.ID())
}

// A SecretKey signs packages.
type SecretKey struct{ key minisign.PrivateKey }

// GenerateKey returns a new key.
func GenerateKey() (*SecretKey, error) {
	_, key, err := minisign.GenerateKey(rand.Reader)
	return &SecretKey{key}, err
}

// LoadSecretKey reads minisign's .key file. It calls password only if the key
// has one.
func LoadSecretKey(path string, password func() (string, error)) (*SecretKey, error) {
	data, err := ReadFile(path, maxKeyFile)
	if err != nil {
		return nil, err
	}
	line, err := keyLine(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var s SecretKey
	if minisign.IsEncrypted(line) {
		answer, err := password()
		if err != nil {
			return nil, err
		}
		if s.key, err = minisign.DecryptKey(answer, line); err != nil {
			return nil, fmt.Errorf("wrong password for %s", path)
		}
		return &s, nil
	}
	if s.key.UnmarshalText(line) == nil {
		return &s, nil
	}
	if _, err := ParseKey(line); err == nil {
		return nil, fmt.Errorf("%s is a public key: signing needs the secret one, usually the .key file", path)
	}
	return nil, fmt.Errorf("%s is not a minisign secret key: make one with mcprun keygen", path)
}

// Public returns the key that verifies s's signatures.
func (s *SecretKey) Public() Key { return Key(s.key.Public().(minisign.PublicKey).String()) }

// File returns the key as minisign's .key file, encrypted unless password is "".
func (s *SecretKey) File(password string) (data []byte, err error) {
	if password == "" {
		data, err = s.key.MarshalText()
		data = bytes.Replace(data, []byte("encrypted "), nil, 1) // the comment says so either way
	} else {
		data, err = minisign.EncryptKey(password, s.key)
	}
	return append(data, '\n'), err
}

// sign makes the prehashed kind of signature, which is minisign's own default.
// The comment holds no time, so that the signature is reproducible too.
func (s *SecretKey) sign(sums []byte, comment string) []byte {
	r := minisign.NewReader(bytes.NewReader(sums))
	_, _ = io.Copy(io.Discard, r) // from memory: cannot fail
	return r.SignWithComments(s.key, comment, "signature from minisign key "+s.Public().ID())
}
