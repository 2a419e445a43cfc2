package systems

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheReadmesFirstCommandOnArm64(t *testing.T) {
	t.Parallel()
	qemu := testkit.Program(t, "qemu-aarch64")
	readme := testkit.ReadFile(t, filepath.Join(testkit.Root(), "README.md"))
	command := strings.Fields(regexp.MustCompile(`(?m)^go run \./cmd/mcprun (.*)`).FindStringSubmatch(readme)[1])
	here, emulated := testkit.NewHome(t), testkit.NewHome(t)
	here.Work, emulated.Work = testkit.Root(), testkit.Root()
	emulated.Launcher = []string{qemu, testkit.BinaryFor(t, "linux", "arm64")}
	check(t, os.Remove(filepath.Join(emulated.Dir, "cache"))) // so that it compiles too
	want := here.MustRun(command...).Stdout
	testkit.Contains(t, want, " occurrences on ")
	if got := emulated.MustRun(command...).Stdout; got != want {
		t.Errorf("on arm64:\n%s\nhere:\n%s", got, want)
	}
}
