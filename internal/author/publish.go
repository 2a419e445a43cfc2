package author

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/manage/scan"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Seal readies an author's package for publishing, and signs it unless key is
// nil. What an install would refuse or warn of, the author hears first.
func Seal(ctx context.Context, in *sandbox.Probe, pkg *pack.Package, key *pack.SecretKey) error {
	if err := in.Complete(ctx, pkg); err != nil {
		return err
	}
	if err := consent.RefuseHidden(pkg.Manifest, pkg.Catalog); err != nil {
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

// WritePackage writes pkg to output, which may be a folder or "", and returns the file.
func WritePackage(pkg *pack.Package, output string) (string, error) {
	if info, err := os.Stat(cmp.Or(output, ".")); err == nil && info.IsDir() {
		output = filepath.Join(output, pkg.FileName())
	}
	if holdsOtherData(output) {
		return "", fmt.Errorf("%s exists and is not a package, so it was left as it is: give -o another name", output)
	}
	data, err := pkg.Zip()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(output), 0o777)
	}
	if err != nil {
		return "", err
	}
	return output, atomicfile.Write(output, data, 0o644)
}

// holdsOtherData keeps a slip in -o from replacing a file such as the signing key.
func holdsOtherData(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return true
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4)) // what cannot be read is no package
	return !pack.IsZip(start)
}

// ReadPackage returns a package file, checked against the key inside it, and its bytes.
func ReadPackage(path string) (*pack.Package, []byte, error) {
	data, err := pack.ReadFile(path, pack.MaxSize)
	if err != nil {
		return nil, nil, err
	}
	pkg, err := pack.Read(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s is refused: %w", path, err)
	}
	return pkg, data, nil
}
