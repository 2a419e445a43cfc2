package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Missing skips the test for want of something, or fails it in CI.
func Missing(t T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing, and CI must have it: see .ci/install", what)
	}
	t.Skipf("%s is missing: .ci/install installs it", what)
}

// Program returns the path of another program that the test needs: the one
// that .ci/install took from conda-forge, else the one on PATH.
func Program(t T, name string) string {
	t.Helper()
	for _, candidate := range []string{filepath.Join(condaBin(), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name)
	return ""
}

func condaBin() string { return filepath.Join(cacheDir, "conda", "bin") }

// Node returns the path of Node.js.
func Node(t T) string {
	t.Helper()
	return Program(t, "node")
}

// WindowsNode returns the folder of Node.js and npm as built for Windows.
func WindowsNode(t T) string {
	t.Helper()
	dir := filepath.Join(cacheDir, "conda-windows")
	if _, err := os.Stat(filepath.Join(dir, "node.exe")); err != nil {
		Missing(t, "Node.js for Windows")
	}
	return dir
}

// NodeModule returns the folder of a package of testdata/node/package.json.
// A script finds such packages if it is saved under NodeDir.
func NodeModule(t T, pkg string) string {
	t.Helper()
	dir := filepath.Join(cacheDir, "node", "node_modules", filepath.FromSlash(pkg))
	if _, err := os.Stat(filepath.Join(dir, "package.json")); err != nil {
		Missing(t, "the npm package "+pkg)
	}
	return dir
}

// NodeDir returns a new folder in which scripts can import the packages of
// testdata/node/package.json.
func NodeDir(t T) string {
	t.Helper()
	NodeModule(t, "@modelcontextprotocol/sdk")
	dir := t.TempDir()
	check(t, os.Symlink(filepath.Join(cacheDir, "node", "node_modules"), filepath.Join(dir, "node_modules")))
	return dir
}

func runQuietly(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Env = startEnv
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, output)
	}
	return nil
}
