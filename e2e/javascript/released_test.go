package javascript

import (
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A module holds its own platform, so an old one asks the host for the old operations.
func TestWhatTheLastReleaseBuiltAndInstalledStillRuns(t *testing.T) {
	t.Parallel()
	address := site(t)
	granted, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	h := newHome(t)
	dir := project(t, "released", filepath.Join(h.Work, "released"))
	h.MustRunReleased("build", dir)
	h.MustRunReleased("install", dir, "--unsigned", "--yes", "--write", granted, "--http", address)
	node := onNode(t, nil, filepath.Join(dir, "index.mjs"))
	want := answer(t, node, "survey", args{"dir": granted, "site": address})
	testkit.Contains(t, want, "written", "200")
	for range 2 { // from its source, and from an image
		s := h.Connect(testkit.ClientOptions{})
		same(t, "the answer", answer(t, s.ClientSession, "old_survey", args{"dir": granted, "site": address}), want)
		s.MustFail("old_fail", nil, "Error: as planned", lineOf(t, "released", "index.mjs", "as planned"))
		check(t, s.Close())
	}
}
