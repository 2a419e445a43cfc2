package store

import (
	"crypto/sha256"
	"os"
)

// Stamp returns a token that changes whenever one of the secrets is set or
// removed. It is for comparing, not for showing.
func (s *Secrets) Stamp() [sha256.Size]byte {
	data, _ := os.ReadFile(s.path) // An unreadable file yields no secret either.
	return sha256.Sum256(data)
}
