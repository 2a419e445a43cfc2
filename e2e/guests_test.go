// Package e2e holds the tests that go through the built binary, in a package for
// each area, and here those of the repository as a whole.
package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// Guest code is in modules of its own, which `go test ./...` does not enter.
func TestGuestModules(t *testing.T) {
	modules, _ := fs.Glob(os.DirFS(testkit.Root()), "plugins/*/go.mod")
	if len(modules) == 0 {
		t.Fatal("found no plugins")
	}
	testkit.DependOn("plugins", "sdk-guest/go")
	for _, module := range append(modules, "sdk-guest/go/go.mod") {
		t.Run(path.Dir(module), func(t *testing.T) {
			t.Parallel()
			// .ci/run vets them. Here it would analyse every dependency too.
			cmd := exec.Command("go", "test", "-vet=off", "./...")
			cmd.Dir = filepath.Join(testkit.Root(), path.Dir(module))
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
