//go:build unix

package places

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// A junction reads as a link does, so links stand in for them here.
func TestLinksAreFollowedAsTheStandardLibraryDoes(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 50 {
		base, _ := filepath.EvalSymlinks(t.TempDir())
		path := func() (p string) {
			for range 1 + random.IntN(3) {
				p = filepath.Join(p, string("abxy"[random.IntN(4)]))
			}
			return p
		}
		for _, dir := range []string{"a/a", "a/b", "b/a", "b/b"} {
			_ = os.MkdirAll(filepath.Join(base, dir), 0o777)
		}
		for _, link := range []string{"x", "y", "a/x", "a/y", "b/x", "b/y"} {
			_ = os.Symlink(filepath.Join([]string{base, ""}[random.IntN(2)], path()), filepath.Join(base, link))
		}
		for range 20 {
			name, links := filepath.Join(base, path()), 63
			got := followLinks(name, &links) // which has to end at a loop too
			if want, err := filepath.EvalSymlinks(name); err == nil && want != name {
				if compared++; got != want {
					t.Errorf("%s gave %s, want %s", name, got, want)
				}
			}
		}
	}
	if compared < 50 {
		t.Errorf("only %d paths led through a link", compared)
	}
}
