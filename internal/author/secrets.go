package author

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/manifest"
)

// CheckSecrets reports a key of values that the manifest does not declare.
func CheckSecrets(m *manifest.Manifest, values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if _, ok := m.Secrets[key]; !ok {
			return fmt.Errorf("%w (secrets are declared under [secrets.KEY] in %s)",
				textfile.Unknown("secret", key, slices.Sorted(maps.Keys(m.Secrets))), manifest.FileName)
		}
	}
	return nil
}

// BindSecrets offers values that an author hands to one run, and that are never
// stored, to the origins that access sends them to.
func BindSecrets(access *manifest.Access, values map[string]string) hostfuncs.SecretSource {
	given := givenSecrets{}
	for key, value := range values {
		given[key] = hostfuncs.Secret{Value: value, Origins: hostfuncs.SecretOrigins(access, key)}
	}
	return given
}

type givenSecrets map[string]hostfuncs.Secret

func (g givenSecrets) Secret(_ context.Context, key string) (hostfuncs.Secret, error) {
	secret, ok := g[key]
	if !ok {
		return secret, hostfuncs.ErrNoSecret
	}
	return secret, nil
}
