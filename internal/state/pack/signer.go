package pack

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Besides minisign's, a Key can be a publisher who signs with Sigstore. That
// signature is of an image or a tarball, and is verified at install alone.
const (
	// cosignPrefix precedes a public key, as DER in base64.
	cosignPrefix = "cosign:"
	// identityPrefix precedes an issuer, a space, and an identity that the issuer vouches for.
	identityPrefix = "sigstore:"
)

// Identity returns the publisher who signs as identity. A workflow is the same
// publisher on each tag and branch, since every release has a tag of its own.
func Identity(identity, issuer string) (Key, error) {
	for _, ref := range []string{"@refs/tags/", "@refs/heads/"} {
		if before, _, found := strings.Cut(identity, ref); found && !strings.Contains(before, "@refs/") {
			identity = before
		}
	}
	odd := func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) || r == '*' }
	if identity == "" || !strings.Contains(issuer, "://") || strings.ContainsFunc(identity+issuer, odd) {
		return "", errors.New("a Sigstore publisher is one identity, with no wildcard, such as a workflow's address or an email address, and the URL of its issuer")
	}
	return Key(identityPrefix + issuer + " " + identity), nil
}

// parseSigner returns "" for a text that is no Sigstore publisher.
func parseSigner(text string) (Key, error) {
	text = strings.TrimSpace(text)
	if rest, ok := strings.CutPrefix(text, identityPrefix); ok {
		issuer, identity, _ := strings.Cut(rest, " ")
		return Identity(identity, issuer)
	}
	var der []byte
	if rest, ok := strings.CutPrefix(text, cosignPrefix); ok {
		der, _ = base64.StdEncoding.DecodeString(rest) // what is not base64 is no key either
	} else if block, _ := pem.Decode([]byte(text)); block == nil {
		return "", nil
	} else if der = block.Bytes; strings.Contains(block.Type, "PRIVATE") {
		return "", errSecretKey
	}
	if _, err := x509.ParsePKIXPublicKey(der); err != nil {
		return "", fmt.Errorf("not a cosign public key: %w", err)
	}
	return Key(cosignPrefix + base64.StdEncoding.EncodeToString(der)), nil
}

// IsMinisign reports whether k is a key that signs mcprun's own packages.
func (k Key) IsMinisign() bool { return k != "" && !strings.Contains(string(k), ":") }

// PEM returns a cosign key as its .pub file, and "" for any other.
func (k Key) PEM() string {
	rest, ok := strings.CutPrefix(string(k), cosignPrefix)
	der, err := base64.StdEncoding.DecodeString(rest)
	if !ok || err != nil {
		return ""
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

// Identity returns the two parts of a publisher that has no key, or else "".
func (k Key) Identity() (identity, issuer string) {
	if rest, ok := strings.CutPrefix(string(k), identityPrefix); ok {
		issuer, identity, _ = strings.Cut(rest, " ")
	}
	return identity, issuer
}

// Short is what a sentence calls the publisher: "key" and its ID, or its identity.
func (k Key) Short() string {
	if identity, _ := k.Identity(); identity != "" {
		return identity
	}
	return "key " + k.ID()
}

// Flags are those of install that accept the publisher.
func (k Key) Flags() []string {
	if identity, issuer := k.Identity(); identity != "" {
		return []string{"--identity", identity, "--issuer", issuer}
	}
	return []string{"--key", string(k)}
}
