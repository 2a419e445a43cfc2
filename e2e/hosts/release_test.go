package hosts

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// nativeOnly stands in for the go command. Six builds would take most of a CI
// run, so it makes this machine's, with fresh bundled plugins, and writes a
// placeholder for each of the others.
const nativeOnly = `#!/bin/sh
[ "$1" = build ] || exec "$REAL_GO" "$@"
shift
if [ "$GOOS/$GOARCH" = "$NATIVE" ]; then
	cd "$CHECKOUT" && exec "$REAL_GO" build -overlay "$OVERLAY" "$@"
fi
while [ "$1" != -o ]; do shift; done
mkdir -p "$(dirname "$2")" && echo placeholder >"$2"
`

// release runs goreleaser, on its real configuration, in a copy of the checkout.
func release(t *testing.T) (dist string) {
	goreleaser, git := testkit.Program(t, "goreleaser"), testkit.Program(t, "git")
	realGo, err := exec.LookPath("go")
	check(t, err)
	dir := t.TempDir()
	entries, err := os.ReadDir(testkit.Root())
	check(t, err)
	for _, entry := range entries {
		if name := entry.Name(); name != ".git" && name != "dist" {
			run(t, testkit.Root(), "cp", "-R", name, dir)
		}
	}
	run(t, dir, git, "init", "-q")
	run(t, dir, git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-q", "--allow-empty", "-m", "Release")
	run(t, dir, git, "remote", "add", "origin", "https://github.com/mcprun/mcprun")
	run(t, dir, git, "tag", "v1.2.3")

	shim := testkit.WriteFile(t, filepath.Join(t.TempDir(), "go"), nativeOnly)
	check(t, os.Chmod(shim, 0o755))
	cmd := exec.Command(goreleaser, "release", "--skip=publish,announce,validate")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(shim)+":"+os.Getenv("PATH"), "REAL_GO="+realGo, "NATIVE=linux/"+runtime.GOARCH,
		"CHECKOUT="+testkit.Root(), "OVERLAY="+filepath.Dir(testkit.Binary(t))+".overlay.json")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(dir, "dist")
}

func TestTheReleaseRunsTheMainJobWithNoGo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("releases are made on Linux")
	}
	dpkg := testkit.Program(t, "dpkg-deb")
	dist := release(t)

	checked := run(t, dist, "sha256sum", "-c", "checksums.txt")
	for _, arch := range []string{"amd64", "arm64"} {
		for _, file := range []string{"linux_%s.tar.gz", "linux_%s.deb", "darwin_%s.tar.gz", "darwin_%s.mcpb", "windows_%s.zip", "windows_%s.mcpb"} {
			testkit.Contains(t, checked, "mcprun_1.2.3_"+fmt.Sprintf(file, arch)+": OK")
		}
		testkit.Contains(t, testkit.ReadFile(t, filepath.Join(dist, "homebrew/Casks/mcprun.rb")), "darwin_"+arch+".tar.gz")
		testkit.Contains(t, testkit.ReadFile(t, filepath.Join(dist, "scoop/mcprun.json")), "windows_"+arch+".zip")
	}
	windows := addBundle(t, filepath.Join(dist, "mcprun_1.2.3_windows_amd64.mcpb"))
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(windows, "manifest.json")), `"win32"`, `/server/mcprun.exe"`, `"1.2.3"`)

	archive, deb := t.TempDir(), t.TempDir()
	native := filepath.Join(dist, "mcprun_1.2.3_linux_"+runtime.GOARCH)
	run(t, archive, "tar", "-xzf", native+".tar.gz")
	run(t, "", dpkg, "--extract", native+".deb", deb)
	run(t, "", dpkg, "--control", native+".deb", filepath.Join(deb, "DEBIAN"))
	hasAppArmorProfile(t, deb)
	check(t, os.RemoveAll(dist))
	for binary, licences := range map[string]string{
		filepath.Join(archive, "mcprun"):     archive,
		filepath.Join(deb, "usr/bin/mcprun"): filepath.Join(deb, "usr/share/doc/mcprun"),
	} {
		testkit.Contains(t, testkit.ReadFile(t, filepath.Join(licences, "THIRD-PARTY-LICENSES")), "github.com/tetratelabs/wazero", "The Go Authors")
		testkit.Contains(t, run(t, "", binary, "version"), "1.2.3")
		image, err := elf.Open(binary)
		check(t, err)
		if libraries, _ := image.ImportedLibraries(); len(libraries) > 0 {
			t.Errorf("%s is not static: it needs %s", binary, strings.Join(libraries, ", "))
		}
		check(t, image.Close())

		h := testkit.NewHome(t)
		testkit.WriteFile(t, filepath.Join(h.User, "notes", "a.md"), "tea, tea and milk")
		host := start(t, h, binary, []string{"--home", h.Dir, "--read", "~/notes"})
		testkit.Contains(t, host.call("fs_search_files", map[string]any{"path": ".", "pattern": "*.md"}), "a.md")
		testkit.Contains(t, host.call("fs_read_text_file", map[string]any{"path": "a.md"}), "tea, tea and milk")
	}
}

// hasAppArmorProfile runs the scripts of a .deb that is unpacked in root, as dpkg --root would.
func hasAppArmorProfile(t *testing.T, root string) {
	profile := filepath.Join(root, "etc/apparmor.d/mcprun")
	inPlaceAfter := func(script, action string) bool {
		run(t, root, "env", "DPKG_ROOT="+root, "DEBIAN/"+script, action)
		_, err := os.Lstat(profile)
		return err == nil
	}
	if inPlaceAfter("postinst", "configure") {
		t.Error("an AppArmor that cannot read the profile was given it")
	}
	testkit.WriteFile(t, filepath.Join(root, "etc/apparmor.d/abi/4.0"), "")
	inPlaceAfter("postinst", "configure")
	testkit.Contains(t, testkit.ReadFile(t, profile), "/usr/bin/mcprun", "userns,")
	if !inPlaceAfter("prerm", "upgrade") || inPlaceAfter("prerm", "remove") {
		t.Error("the profile must outlast an upgrade, and go with the package")
	}
}
