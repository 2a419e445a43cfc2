package author

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/mcprun/mcprun/internal/state/pack"
)

// maxSuccession holds a hundred replaced keys.
const maxSuccession = 64 << 10

// SuccessionPath returns the file, beside a secret key's, that says which keys it replaces.
func SuccessionPath(keyPath string) string { return strings.TrimSuffix(keyPath, ".key") + ".replaces" }

// ReadSuccession reads that file. It has no steps for a key that replaces none.
func ReadSuccession(keyPath string, key pack.Key) (pack.Succession, error) {
	data, err := pack.ReadFile(SuccessionPath(keyPath), maxSuccession)
	if errors.Is(err, fs.ErrNotExist) {
		return pack.Succession{}, nil
	} else if err != nil {
		return pack.Succession{}, err
	}
	s, err := pack.ParseSuccession(data, key)
	if err != nil {
		return s, fmt.Errorf("%s: %w", SuccessionPath(keyPath), err)
	}
	return s, nil
}
