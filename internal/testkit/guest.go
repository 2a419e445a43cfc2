package testkit

import (
	"os"
	"path/filepath"
	"regexp"
)

// Guest returns a new folder that holds the plugin in testdata/guests/name,
// built from source: its plugin.toml, any assets, and plugin.wasm. The test
// may change the folder.
func Guest(t T, name string) string {
	t.Helper()
	source := filepath.Join(Root(), "testdata", "guests", name)
	dir := filepath.Join(t.TempDir(), name)
	check(t, os.CopyFS(dir, os.DirFS(source)))
	check(t, os.WriteFile(filepath.Join(dir, "plugin.wasm"), GuestModule(t, name), 0o666))
	return dir
}

// GuestModule returns the module of testdata/guests/name: a WASI program if
// its manifest says abi "command" or "stdio", else a library.
func GuestModule(t T, name string) []byte {
	t.Helper()
	source := filepath.Join(Root(), "testdata", "guests", name)
	dir := workspace("guests", name)
	module := filepath.Join(dir, "plugin.wasm")
	check(t, once(dir, func() error {
		DependOn(filepath.Join("testdata", "guests", name), filepath.Join("testdata", "guests", "internal"), filepath.Join("sdk-guest", "go"))
		text, err := os.ReadFile(filepath.Join(source, "plugin.toml"))
		if err != nil {
			return err
		}
		mode := "-buildmode=c-shared"
		if regexp.MustCompile(`(?m)^abi *= *"(command|stdio)"`).Match(text) {
			mode = "-buildmode=exe"
		}
		_, err = goCommand(source, []string{"GOOS=wasip1", "GOARCH=wasm"}, "build", mode, "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", module, ".")
		return err
	}))
	wasm, err := os.ReadFile(module)
	check(t, err)
	return wasm
}
