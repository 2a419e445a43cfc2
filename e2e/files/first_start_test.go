package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheVeryFirstCallsNeedNoCompiledCodeAndMeetTheSameGate(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	must(t, os.RemoveAll(filepath.Join(h.Dir, "cache")))
	note := testkit.WriteFile(t, filepath.Join(h.Work, "note"), "hello")
	secret := testkit.WriteFile(t, filepath.Join(h.Work, ".env"), "KEY=1")
	s := h.Connect(testkit.ClientOptions{}, "--write", h.Work, "--only", "fs")
	equal(t, s.MustCall("fs_read_text_file", args{"path": note}), "hello")
	s.MustFail("fs_read_text_file", args{"path": secret}, "may not read")
	s.MustCall("fs_write_file", args{"path": note, "content": "compiled"})
	equal(t, s.MustCall("fs_read_text_file", args{"path": note}), "compiled")
	testkit.Contains(t, h.MustRun("log", "--denied").Stdout, ".env")
}
