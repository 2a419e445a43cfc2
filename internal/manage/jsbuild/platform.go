package jsbuild

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/bundled"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// engineSum is the SHA-256 of quickjs.wasm in the release of quickjs-wasi that
// sdk-guest/js/package.json names.
const engineSum = "4dc2ff0d041a35fa89e2b08158c4fd4b625aafd134a297eb8da33a99f776ee21"

// platformRecipe changes whenever bundlePlatform would make something else of
// the same source.
const platformRecipe = "3"

// A platform is what every module starts from.
type platform struct{ engine, script, notices []byte }

// loadPlatform returns the engine and the bundled platform, from the cache if it can.
func loadPlatform(ctx context.Context, cacheDir string) (*platform, error) {
	sdk, err := bundled.SDK()
	if err == nil {
		sdk, err = fs.Sub(sdk, "js")
	}
	if err != nil {
		return nil, err
	}
	key, err := hashTree(sdk)
	if err != nil {
		return nil, err
	}
	cached := filepath.Join(cacheDir, "js", "platform-"+key+".wasm")
	if data, err := os.ReadFile(cached); err == nil && cacheDir != "" {
		if p, err := decodePlatform(data); err == nil {
			return p, nil
		}
	}
	p, err := makePlatform(ctx, sdk)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the JavaScript engine: %w", err)
	}
	data, err := jspack.Join(p.engine, map[string][]byte{jspack.PlatformFile: p.script, jspack.NoticesFile: p.notices})
	if err == nil && cacheDir != "" && os.MkdirAll(filepath.Dir(cached), 0o700) == nil {
		_ = atomicfile.Write(cached, data, 0o600) // without a cache, the next build is only slower
	}
	return p, err
}

func decodePlatform(data []byte) (*platform, error) {
	module, err := jspack.Open(data)
	if err != nil {
		return nil, err
	}
	p := &platform{engine: module.Engine}
	if p.script, err = module.Read(jspack.PlatformFile); err != nil {
		return nil, err
	}
	if p.notices, err = module.Read(jspack.NoticesFile); err != nil {
		return nil, err
	}
	return p, checkEngine(p.engine)
}

func checkEngine(engine []byte) error {
	if sum := sha256.Sum256(engine); hex.EncodeToString(sum[:]) != engineSum {
		return fmt.Errorf("quickjs.wasm has SHA-256 %x, not the pinned %s: check npm's registry setting", sum, engineSum)
	}
	return nil
}

// walkSource visits the platform's files, leaving out what npm put beside them.
func walkSource(sdk fs.FS, visit func(name string, data []byte) error) error {
	return fs.WalkDir(sdk, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		data, err := fs.ReadFile(sdk, name)
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}

func hashTree(sdk fs.FS) (string, error) {
	h := sha256.New()
	fmt.Fprintln(h, platformRecipe)
	err := walkSource(sdk, func(name string, data []byte) error {
		_, err := fmt.Fprintf(h, "%q %d\n%s", name, len(data), data)
		return err
	})
	return hex.EncodeToString(h.Sum(nil)[:12]), err
}

func makePlatform(ctx context.Context, sdk fs.FS) (*platform, error) {
	dir, err := scratchDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	err = walkSource(sdk, func(name string, data []byte) error {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		return os.WriteFile(name, data, 0o600)
	})
	if err != nil {
		return nil, err
	}
	if err := npm(ctx, dir, "ci", "--omit=dev", "--prefer-offline"); err != nil {
		return nil, err
	}
	enginePath := filepath.Join("node_modules", "quickjs-wasi", "quickjs.wasm")
	engine, err := os.ReadFile(filepath.Join(dir, enginePath))
	if err != nil {
		return nil, err
	}
	if err := checkEngine(engine); err != nil {
		return nil, err
	}
	script, inputs, err := bundlePlatform(dir)
	if err != nil {
		return nil, err
	}
	return &platform{engine, script, notices(dir, append(inputs, filepath.ToSlash(enginePath)))}, nil
}

// scratchDir returns a new temporary folder, by the path that esbuild will report.
func scratchDir() (string, error) {
	dir, err := os.MkdirTemp("", "mcprun-js-")
	if err != nil {
		return "", err
	}
	return places.EvalLinks(dir)
}
