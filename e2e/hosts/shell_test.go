package hosts

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// script writes a program that notes its arguments and its package.json, and fails.
func script(t *testing.T, path string) (noted func() string) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	testkit.WriteFile(t, path, "#!/bin/sh\necho \"$@\" > \"$0.noted\"\ncat package.json >> \"$0.noted\"\nexit 1\n")
	check(t, os.Chmod(path, 0o700))
	return func() string {
		data, _ := os.ReadFile(path + ".noted")
		return string(data)
	}
}

func TestAPackagesNameAndVersionNeverReachNpmsCommandLine(t *testing.T) {
	h, bin := testkit.NewHome(t), t.TempDir()
	noted := script(t, filepath.Join(bin, "npm"))
	h.Env = append(h.Env, "PATH="+bin+":/usr/bin:/bin")
	h.MustFail([]string{"install", "npm:weather@1|word", "--unsigned", "--yes"}, "not a package on npm")
	if noted() != "" {
		t.Errorf("npm ran: %s", noted())
	}
	h.MustFail([]string{"install", "npm:weather@^1 || 2", "--unsigned", "--yes"}, "npm install failed")
	line, file, _ := strings.Cut(noted(), "\n")
	if testkit.Contains(t, file, `"weather":"^1 || 2"`); strings.Contains(line, "weather") || strings.ContainsAny(line, "^|") {
		t.Errorf("npm's arguments were %s", line)
	}
}

func TestABatchFileGetsNoArgumentThatItsShellWouldRun(t *testing.T) {
	h, shim := testkit.NewHome(t), filepath.Join(t.TempDir(), "mcprun.CMD")
	noted := script(t, shim)
	for _, c := range []struct{ argument, want string }{{"a&word", ""}, {"a-word", "serve a-word\n"}} {
		testkit.WriteFile(t, hostFile(t, h, "cursor").Path, `{"mcpServers": {"mcprun": {"command": "`+shim+`", "args": ["serve", "`+c.argument+`"]}}}`)
		if said := h.Run("doctor").Output(); noted() != c.want || strings.Contains(said, "batch file") != (c.want == "") {
			t.Errorf("%s: the file got %q\n%s", c.argument, noted(), said)
		}
	}
}
