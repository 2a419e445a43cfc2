package testkit

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Tree describes all that is in a folder, a line for each name: its mode, its
// contents or its target, and the first name of the same file.
func Tree(t T, dir string) string {
	t.Helper()
	var b strings.Builder
	var seen []fs.FileInfo
	var names []string
	check(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target, _ := os.Readlink(name)
		var data []byte
		if info.Mode().IsRegular() {
			data, err = os.ReadFile(name)
		}
		seen, names = append(seen, info), append(names, name[len(dir):])
		first := slices.IndexFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(other, info) })
		fmt.Fprintf(&b, "%q %v %q %d %.4x =%q\n", name[len(dir):], info.Mode(), target, len(data), sha256.Sum256(data), names[first])
		return err
	}))
	return b.String()
}

// SameTree fails the test unless Tree gives want.
func SameTree(t T, dir, want string) {
	t.Helper()
	if got := Tree(t, dir); got != want {
		t.Fatalf("%s is not as it should be:\n%s", dir, udiff.Unified("want", "got", want, got))
	}
}
