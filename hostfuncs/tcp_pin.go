package hostfuncs

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"strings"
)

// pinned returns a check that the server's certificate has this SHA-256, or nil
// for none. It adds to the checks of the chain and the name.
func pinned(digest string) func([][]byte, [][]*x509.Certificate) error {
	if digest == "" {
		return nil
	}
	return func(chain [][]byte, _ [][]*x509.Certificate) error {
		if sum := sha256.Sum256(chain[0]); !strings.EqualFold(hex.EncodeToString(sum[:]), digest) {
			return errors.New("the server's certificate is not the pinned one")
		}
		return nil
	}
}
