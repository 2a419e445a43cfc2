package pybuild

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/pack"
)

const (
	// Componentize is the release that builds are made with. The SDK relies on its CPython's inner workings.
	Componentize = "componentize-py==0.25.1"
	// fetchedUV is installed for an author who has pip and no uv.
	fetchedUV = "uv==0.12.21"
	// keptSnapshots, of some 30 MB each, cover the plugins that one person works on.
	keptSnapshots = 8
	// stopDelay is how long an interrupted tool's children may hold its output open.
	stopDelay = 2 * time.Second
)

// A plan tells the guest what to do before the snapshot is taken.
type plan struct {
	Imports  []string          `json:"imports"`
	Compiled map[string]string `json:"compiled"`
	Filler   string            `json:"filler"`
	Fillers  int               `json:"fillers"`
}

// snapshot returns a component that lacks only the author's files.
func (b *Build) snapshot(ctx context.Context, installed *packages, imports []string, room int) ([]byte, error) {
	p := plan{Imports: imports, Compiled: installed.compiled, Filler: filler, Fillers: room / len(filler)}
	stage := tree{"python/plan.json": encode(p), "python/packages.zip": installed.files.zip(), "wit/deps/plugin.wit": b.World}
	err := fs.WalkDir(b.SDK, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(name, "mcprun/") && path.Ext(name) == ".py" {
			stage["python/"+name], err = fs.ReadFile(b.SDK, name)
		} else if err == nil && path.Ext(name) == ".wit" {
			stage[name], err = fs.ReadFile(b.SDK, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return b.cached(ctx, stage)
}

func (b *Build) cached(ctx context.Context, stage tree) ([]byte, error) {
	dir := filepath.Join(b.CacheDir, "python")
	if b.CacheDir == "" || os.MkdirAll(dir, 0o700) != nil {
		return b.componentize(ctx, stage)
	}
	key := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(stage)) {
		_, _ = fmt.Fprintf(key, "%s %q %x\n", Componentize, name, sha256.Sum256(stage[name]))
	}
	file := filepath.Join(dir, fmt.Sprintf("%x.wasm", key.Sum(nil)[:16]))
	lock := flock.New(file + ".lock") // it only saves work, so a failure to take it stops nothing
	_, _ = lock.TryLockContext(ctx, 100*time.Millisecond)
	defer lock.Close()
	// A digest goes before the component, so that a damaged file is made again.
	if data, err := os.ReadFile(file); err == nil && len(data) > sha256.Size && sha256.Sum256(data[sha256.Size:]) == [sha256.Size]byte(data) {
		_ = os.Chtimes(file, time.Time{}, time.Now())
		return data[sha256.Size:], nil
	}
	component, err := b.componentize(ctx, stage)
	if sum := sha256.Sum256(component); err == nil && atomicfile.Write(file, append(sum[:], component...), 0o600) == nil {
		prune(dir)
	} else {
		_ = os.Remove(file + ".lock")
	}
	return component, err
}

func prune(dir string) {
	var snapshots []fs.FileInfo
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && path.Ext(entry.Name()) == ".wasm" {
			snapshots = append(snapshots, info)
		}
	}
	slices.SortFunc(snapshots, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range snapshots[min(len(snapshots), keptSnapshots):] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
		_ = os.Remove(filepath.Join(dir, old.Name()+".lock"))
	}
}

func (b *Build) componentize(ctx context.Context, stage tree) ([]byte, error) {
	b.say("Making a snapshot of Python and the imported packages. Later builds reuse it.")
	dir := filepath.Join(b.scratch, "stage")
	// componentize-py lets the code that it imports write to the site-packages that it finds, so it is given an empty one.
	stage["venv/lib/site-packages/.keep"] = nil
	for name, data := range stage {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600)); err != nil {
			return nil, err
		}
	}
	err := b.runUV(ctx, dir, []string{"VIRTUAL_ENV=" + filepath.Join(dir, "venv"), "RUST_BACKTRACE=0"},
		"tool", "run", "--from="+Componentize, "componentize-py", "--quiet", "--wit-path=wit", "--world=mcprun:python/python",
		"componentize", "mcprun._guest.app", "--python-path=python", "--output=plugin.wasm")
	if err == nil {
		return pack.ReadFile(filepath.Join(dir, "plugin.wasm"), pack.MaxModuleSize)
	}
	var failed struct{ Import, Package string }
	if data, _ := pack.ReadFile(filepath.Join(dir, "python", "compiled.json"), maxProjectFile); json.Unmarshal(data, &failed) == nil {
		cause := fmt.Sprintf("importing %s needs the compiled code of the package %s, which cannot run in WebAssembly", failed.Import, failed.Package)
		return nil, &compiledError{module: failed.Import, cause: cause}
	}
	return nil, fmt.Errorf("running %s: %w", Componentize, err)
}

// runUV runs uv in dir. What it prints is only of use if it fails.
func (b *Build) runUV(ctx context.Context, dir string, env []string, args ...string) error {
	if err := b.findUV(ctx); err != nil {
		return err
	}
	return run(ctx, dir, env, b.uv, append([]string{"--quiet", "--color=never"}, args...)...)
}

func run(ctx context.Context, dir string, env []string, program string, args ...string) error {
	cmd := term.NoShell(exec.CommandContext(ctx, program, args...))
	cmd.Dir, cmd.WaitDelay = dir, stopDelay
	cmd.Env = append(cmd.Environ(), env...)
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s failed: %w\n%s", filepath.Base(program), err, strings.TrimSpace(string(said)))
	}
	return nil
}

// findUV takes the PATH's uv, or else has pip put one in the cache.
func (b *Build) findUV(ctx context.Context) (err error) {
	if b.uv, err = exec.LookPath("uv"); err == nil {
		return nil
	}
	dir := filepath.Join(b.scratch, "uv")
	if b.CacheDir != "" {
		dir = filepath.Join(b.CacheDir, "python", fetchedUV)
	}
	for _, python := range []string{"python3", "python", ""} {
		if b.uv, err = exec.LookPath(filepath.Join(dir, "bin", "uv")); err == nil {
			return nil
		} else if python != "" {
			_ = run(ctx, b.scratch, nil, python, "-m", "pip", "install", "--quiet", "--upgrade", "--only-binary=:all:", "--target="+dir, fetchedUV)
		}
	}
	return errors.New("the Python toolchain is missing: uv is not on the PATH, and no pip could fetch it. Get it from https://docs.astral.sh/uv/")
}
