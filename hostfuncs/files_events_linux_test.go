package hostfuncs

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcprun/mcprun/manifest"
)

func TestANewLinkCountsAtOnceInAServerThatHasSettled(t *testing.T) {
	for name, steps := range map[string][]func(b *fileBench) error{
		"in the home": {func(b *fileBench) error { return os.Symlink(b.abs("@/a/keys"), b.abs("@/users/ana/.ssh")) }},
		"in a folder that was missing": {
			func(b *fileBench) error { return os.Mkdir(b.abs("@/users/ana/.config"), 0o777) },
			func(b *fileBench) error { return os.Symlink(b.abs("@/a/keys"), b.abs("@/users/ana/.config/gh")) },
		},
		"in a home that took the place of the first": {func(b *fileBench) error {
			b.must(os.Rename(b.abs("@/users"), b.abs("@/old")))
			return os.Rename(b.abs("@/other"), b.abs("@/users"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newFileBench(t, "a/keys/f", "users/ana/", "other/ana/.ssh -> @/a/keys", "state/mcprun/data/")
			t.Setenv("HOME", b.abs("@/users/ana"))
			t.Setenv("XDG_CONFIG_HOME", "")
			b = b.grant("read @/a")
			for _, step := range steps {
				for _, dir := range []string{"users/ana", "users/ana/.config", "state/mcprun", "state", "."} {
					_ = os.Chtimes(filepath.Join(b.base, dir), time.Time{}, time.Now().Add(-time.Hour)) // a new folder is never trusted
				}
				for range 2 * looksBeforeWatching {
					b.begin(manifest.RiskRead)
					b.expect("before the link", b.rights("@/a/keys/f"), "r")
				}
				b.must(step(b))
			}
			b.begin(manifest.RiskRead)
			b.expect("after the link", b.rights("@/a/keys/f"), "")
		})
	}
}
