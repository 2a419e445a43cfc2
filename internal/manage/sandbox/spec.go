// Package sandbox turns a stored plugin into one that the runtime can run, for a
// server and for the checks that come before an install.
package sandbox

import (
	"context"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// Spec returns what the runtime needs to run p with the given access.
func Spec(p *store.Plugin, access *manifest.Access) runtime.Spec {
	return runtime.Spec{
		Name: p.Name, Manifest: p.Runnable(), Access: access, Limits: policy.LimitsOf(p).Limits,
		Module: runtime.Module{Digest: p.ModuleDigest, Read: p.ReadModule},
		Assets: p.AssetsDir, Storage: p.StorageDir, Secrets: p.Store.Secrets(p), Verify: p.CheckAssets,
		Login: oauth.NewSource(p), Catalog: p.Catalog,
	}
}

// GivenSecrets offers values that are not stored, such as an author's for one run,
// to the origins that access sends them to.
func GivenSecrets(access *manifest.Access, values map[string]string) hostfuncs.SecretSource {
	given := givenSecrets{}
	for key, value := range values {
		given[key] = hostfuncs.Secret{Value: value, Origins: hostfuncs.SecretOrigins(access, key)}
	}
	return given
}

// WithGiven puts secrets that are about to be stored before those that are.
func WithGiven(stored hostfuncs.SecretSource, access *manifest.Access, given map[string]store.SecretValue) hostfuncs.SecretSource {
	values := map[string]string{}
	for key, secret := range given {
		values[key] = secret.Present()
	}
	return layeredSecrets{GivenSecrets(access, values), stored}
}

type layeredSecrets struct{ first, then hostfuncs.SecretSource }

func (l layeredSecrets) Secret(ctx context.Context, key string) (hostfuncs.Secret, error) {
	if secret, err := l.first.Secret(ctx, key); err == nil {
		return secret, nil
	}
	return l.then.Secret(ctx, key)
}

type givenSecrets map[string]hostfuncs.Secret

func (g givenSecrets) Secret(_ context.Context, key string) (hostfuncs.Secret, error) {
	secret, ok := g[key]
	if !ok {
		return secret, hostfuncs.ErrNoSecret
	}
	return secret, nil
}
