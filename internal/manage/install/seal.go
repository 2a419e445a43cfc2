package install

import (
	"context"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/scan"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Seal readies an author's package for publishing, and signs it unless key is
// nil. What an install would refuse or warn of, the author hears first.
func (in *Installer) Seal(ctx context.Context, pkg *pack.Package, key *pack.SecretKey) error {
	if err := in.Complete(ctx, pkg); err != nil {
		return err
	}
	if err := RefuseHidden(pkg.Manifest, pkg.Catalog); err != nil {
		return err
	}
	for _, f := range scan.Plugin(pkg.Manifest, pkg.Catalog) {
		in.UI.Warn("users will be told that %s. %s", f, f.Fix)
	}
	for _, name := range lists.Keys(pkg.Files) {
		if pack.IsSecretKey(pkg.Files[name]) {
			return fmt.Errorf("%s is a secret signing key, and would be published: move it out of the assets", name)
		}
	}
	if err := in.Check(ctx, in.Store.Unstored(store.Record{Name: pkg.Manifest.Name}, pkg, ""), pkg); err != nil {
		return err
	}
	if key != nil {
		pkg.Sign(key)
	}
	return nil
}
