package pack

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func testFolder(t *testing.T) string {
	dir := t.TempDir()
	must(0, os.Mkdir(filepath.Join(dir, "assets"), 0o777))
	built := time.Now().Add(-time.Hour)
	for name, data := range testFiles() {
		must(0, os.WriteFile(filepath.Join(dir, name), data, 0o666))
		must(0, os.Chtimes(filepath.Join(dir, name), built, built))
	}
	return dir
}

func TestAFolderGivesOnlyThePluginsFiles(t *testing.T) {
	dir := testFolder(t)
	must(0, os.WriteFile(filepath.Join(dir, "publisher.key"), []byte("secret"), 0o600))
	if got := slices.Sorted(maps.Keys(must(ReadDir(dir)).Files)); !slices.Equal(got, slices.Sorted(maps.Keys(testFiles()))) {
		t.Errorf("got %q", got)
	}
}

func TestACatalogOlderThanTheModuleIsLeftOut(t *testing.T) {
	dir := testFolder(t)
	must(0, os.WriteFile(filepath.Join(dir, "plugin.wasm"), []byte("rebuilt"), 0o666))
	if must(ReadDir(dir)).Catalog != nil {
		t.Error("a stale catalog was taken")
	}
}

func TestALinkCannotPullAFileIn(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private")
	must(0, os.WriteFile(outside, []byte("private"), 0o600))
	for _, name := range []string{"assets/a.txt", "plugin.wasm"} {
		dir := testFolder(t)
		must(0, os.Remove(filepath.Join(dir, name)))
		if err := os.Symlink(outside, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
		if _, err := ReadDir(dir); err == nil || !strings.Contains(err.Error(), name+" is a symbolic link") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
