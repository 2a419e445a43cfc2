package pack

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// SuccessionFile is the file of a package whose publisher has replaced a key.
const SuccessionFile = "publisher.replaces"

const successionFormat = 1

// A Succession leads from a publisher's first key to the present one. Each key signs for the next.
type Succession struct {
	Format int        `json:"format"`
	Steps  []Handover `json:"steps"`
}

// A Handover is the statement, signed by Old, that New replaces it.
type Handover struct {
	Old       Key    `json:"old"`
	New       Key    `json:"new"`
	Signature string `json:"signature"`
}

// statement cannot be taken for a SHA256SUMS, which is all else that a key signs.
func (h Handover) statement() []byte {
	return fmt.Appendf(nil, "mcprun: the key %s is replaced by %s\n", h.Old, h.New)
}

// HandOver returns s with one more step, from old to next.
func (s Succession) HandOver(old *SecretKey, next Key) Succession {
	h := Handover{Old: old.Public(), New: next}
	h.Signature = string(old.sign(h.statement(), "replaced by key "+next.ID()))
	return Succession{successionFormat, append(slices.Clone(s.Steps), h)}
}

// Encode returns the succession's file.
func (s Succession) Encode() []byte {
	data, _ := json.MarshalIndent(s, "", "  ") // of strings: cannot fail
	return append(data, '\n')
}

// ParseSuccession reads a succession, and checks that it leads unbroken to the key last.
func ParseSuccession(data []byte, last Key) (s Succession, _ error) {
	text, err := textfile.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), &s)
	}
	switch {
	case err != nil:
		return s, fmt.Errorf("the statement of a replaced key is damaged: %w", err)
	case s.Format != successionFormat:
		return s, fmt.Errorf("the statement of a replaced key has format %d, and this mcprun reads only format %d: upgrade mcprun", s.Format, successionFormat)
	}
	for _, h := range slices.Backward(s.Steps) {
		if old, err := ParseKey([]byte(h.Old)); err != nil || old != h.Old || !old.IsMinisign() || h.New != last {
			return s, fmt.Errorf("the statement of a replaced key does not lead to key %s", last.ID())
		}
		if h.Old.Verify(h.statement(), []byte(h.Signature)) != nil {
			return s, fmt.Errorf("key %s did not sign the statement that key %s replaces it", h.Old.ID(), h.New.ID())
		}
		last = h.Old
	}
	if len(s.Steps) == 0 {
		return s, errors.New("the statement of a replaced key is empty")
	}
	return s, nil
}

// Replaced returns the keys that have handed over to the package's publisher, oldest first.
func (p *Package) Replaced() (keys []Key, _ error) {
	data, ok := p.Files[SuccessionFile]
	if !ok || !p.Publisher.IsMinisign() {
		return nil, nil
	}
	s, err := ParseSuccession(data, p.Publisher)
	if err != nil {
		return nil, err
	}
	for _, h := range s.Steps {
		keys = append(keys, h.Old)
	}
	return keys, nil
}
