package testkit

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// release is the commit of the last release, as in .ci/checks/api.sh.
const release = "477f7e38479e8c1835b6cbfc6ab0febd746a7541"

// releasedBinary returns the path of the last release, built from the repository's history.
func releasedBinary(t T) string {
	t.Helper()
	dir := filepath.Join(cacheDir, "released", release)
	binary := filepath.Join(dir, "mcprun.exe") // a name that runs on every system
	if _, err := os.Stat(binary); err == nil {
		return binary
	}
	archive, err := exec.Command(Program(t, "git"), "-C", Root(), "archive", "--format=zip", "-0", release).Output()
	if err != nil {
		t.Skipf("this checkout lacks the last release, commit %s", release)
	}
	source, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	check(t, err)
	check(t, once(dir, func() error {
		tree := t.TempDir()
		if err := os.CopyFS(tree, source); err != nil {
			return err
		}
		if _, err := goCommand(tree, nil, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary+".new", "./cmd/mcprun"); err != nil {
			return err
		}
		return os.Rename(binary+".new", binary)
	}))
	return binary
}

// MustRunReleased is MustRun with the last release in place of this checkout.
func (h *Home) MustRunReleased(args ...string) {
	h.t.Helper()
	cmd := h.Command(args...)
	cmd.Path = releasedBinary(h.t)
	if output, err := cmd.CombinedOutput(); err != nil {
		h.t.Fatalf("the released mcprun %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}
