package testkit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/bundled/sources"
)

// Binary returns the path of mcprun, built from this checkout, with the race
// detector if the test has it. A bundled plugin whose source has changed is
// built anew for it. MCPRUN_TEST_BUNDLE, a list of names, limits which.
func Binary(t T) string {
	t.Helper()
	return BinaryFor(t, runtime.GOOS, runtime.GOARCH)
}

// BinaryFor is Binary for any system.
func BinaryFor(t T, goos, goarch string) string {
	t.Helper()
	flags := []string{"-ldflags=-w"}
	variant := "bin-" + strings.ReplaceAll(os.Getenv("MCPRUN_TEST_BUNDLE"), ",", "-")
	if goos != runtime.GOOS || goarch != runtime.GOARCH {
		variant += "-" + goos + "-" + goarch
	} else if Race() {
		flags, variant = append(flags, "-race"), variant+"-race"
	}
	dir := workspace(variant)
	binary := filepath.Join(dir, "mcprun")
	if goos == "windows" {
		binary += ".exe"
	}
	check(t, once(dir, func() error {
		// The go command takes most of a second to find nothing to do, and every package of tests asks.
		files := survey("cmd", "internal", "runtime", "hostfuncs", "manifest", "plugins", sources.SDK, "go.mod")
		return unlessCurrent(binary, fmt.Sprintln(runtime.Version(), toolchainEnv(), files), func() error {
			overlay := dir + ".overlay.json"
			if err := writeOverlay(overlay); err != nil {
				return err
			}
			_, err := goCommand(Root(), []string{"GOOS=" + goos, "GOARCH=" + goarch}, slices.Concat([]string{"build", "-overlay", overlay, "-o", binary}, flags, []string{"./cmd/mcprun"})...)
			return err
		})
	}))
	return binary
}

// writeOverlay tells the go command to embed fresh builds in place of stale ones.
func writeOverlay(file string) error {
	root, only := Root(), os.Getenv("MCPRUN_TEST_BUNDLE")
	replace := map[string]string{}
	for _, name := range sources.Names(root) {
		if name != sources.SDK && only != "" && !slices.Contains(strings.Split(only, ","), name) {
			continue
		}
		hash, err := sources.Hash(root, name)
		if err != nil {
			return err
		}
		committed := filepath.Join(root, sources.Builds, name)
		if sources.Recorded(committed) == hash {
			continue
		}
		fresh, err := freshBuild(name, hash)
		if err != nil {
			return err
		}
		entries, err := os.ReadDir(fresh)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			replace[filepath.Join(committed, entry.Name())] = filepath.Join(fresh, entry.Name())
		}
	}
	data, _ := json.Marshal(map[string]any{"Replace": replace})
	return os.WriteFile(file, data, 0o666)
}

func freshBuild(name, hash string) (string, error) {
	out := filepath.Join(cacheDir, "bundled", hash)
	dir := filepath.Join(out, name)
	return dir, once(out, func() error {
		if sources.Recorded(dir) == hash {
			return nil
		}
		generate := workspace("generate.exe")
		err := once(workspace("generate"), func() error {
			_, err := goCommand(Root(), nil, "build", "-ldflags=-s -w", "-o", generate, "./internal/bundled/generate")
			return err
		})
		if err != nil {
			return err
		}
		return runQuietly(generate, "-root", Root(), "-out", out, "-cache", CompileCache(), name)
	})
}
