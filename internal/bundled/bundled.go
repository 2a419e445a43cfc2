package bundled

import (
	"archive/zip"
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

//go:embed builds
var builds embed.FS

// A Plugin is the build of one of plugins/.
type Plugin struct {
	Manifest, Catalog []byte
	// Digest is the module's SHA-256 in hex.
	Digest string
	// Module decompresses the module.
	Module func() ([]byte, error)
}

// Verifier is the build that checks Sigstore's signatures for mcprun itself.
const Verifier = "sigstore"

// Names returns the bundled plugins that users can run, sorted.
func Names() []string {
	manifests, _ := fs.Glob(builds, "builds/*/plugin.toml")
	names := make([]string, len(manifests))
	for i, file := range manifests {
		names[i] = path.Base(path.Dir(file))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == Verifier })
}

// Open returns a bundled plugin.
func Open(name string) (*Plugin, error) {
	dir := "builds/" + name + "/"
	manifest, err := builds.ReadFile(dir + "plugin.toml")
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a bundled plugin: use one of %s", name, strings.Join(Names(), ", "))
	}
	catalog, catalogErr := builds.ReadFile(dir + "catalog.json")
	digest, digestErr := builds.ReadFile(dir + "module.sha256")
	module := func() ([]byte, error) { return decompress(dir + "plugin.wasm.zst") }
	return &Plugin{manifest, catalog, strings.TrimSpace(string(digest)), module}, errors.Join(catalogErr, digestErr)
}

func decompress(name string) ([]byte, error) {
	packed, err := builds.ReadFile(name)
	if err != nil {
		return nil, err
	}
	dec, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer dec.Close()
	return dec.DecodeAll(packed, nil)
}

// SDK returns the tree of sdk-guest/, without its tests. It is embedded as an
// archive because go:embed refuses a folder that has its own go.mod.
func SDK() (fs.FS, error) {
	archive, err := builds.ReadFile("builds/sdk-guest/source.zip")
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}
