package lineup

import (
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// Spec returns what the runtime needs to run p under its record's grant.
func Spec(p *store.Plugin) (runtime.Spec, error) {
	access, err := manifest.Intersect(p.Manifest, p.Grant)
	if err != nil {
		return runtime.Spec{}, err
	}
	return runtime.Spec{
		Name: p.Name, Manifest: p.Manifest, Access: access, Limits: p.Limits,
		Module: runtime.Module{Digest: p.ModuleDigest, Read: p.ReadModule},
		Assets: p.AssetsDir, Storage: p.StorageDir, Secrets: p.Store.Secrets(p), Verify: p.CheckAssets,
		Login: oauth.NewSource(p), Catalog: p.Catalog,
	}, nil
}
