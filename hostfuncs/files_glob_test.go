//go:build unix

package hostfuncs

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	experimental "github.com/tetratelabs/wazero/experimental/sys"
)

// checkReadings holds a glob to its two plainest readings: as doublestar's
// pattern at any depth, and as a path with just that spelling.
func checkReadings(t *testing.T, value, name string) {
	globs, err := parseDeny(value)
	if err != nil || path.Clean("/"+value) != "/"+value || path.Clean("/"+name) != "/"+name || name == "" || value == "" {
		return
	}
	const top = "/no such folder"
	s := currentSurvey(value, func(s *survey) {
		for _, g := range globs {
			s.deny(g, []*mount{{real: top, typed: top, guests: []string{top}}})
		}
	})
	hidden := func(name string) bool {
		p := policy{denied: s.denied, grants: []*mount{{real: top}}, named: []int{0}}
		return !p.judge(top + "/" + name).visible()
	}
	if !hidden(value) {
		t.Errorf("--deny %q leaves that very path visible", value)
	}
	// doublestar lets a class match a slash, which no shell does.
	if doublestar.MatchUnvalidated("**/"+value, name) && !hidden(name) && (!strings.Contains(value, "[") || !strings.Contains(name, "/")) {
		t.Errorf("--deny %q leaves %q visible", value, name)
	}
}

func TestADenyHidesItsPlainReadings(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	join := func(pieces ...string) (text string) {
		for range 1 + r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		return text
	}
	for range 20000 {
		checkReadings(t, join("a", "b", "É", "/", "/", "*", "**", "?", "[ab]", "[!a]", "[a,{}]", "{a,b}", "{a/b,*}", "{", "}", "[", "]", ",", `\*`), join("a", "b", "É", "/", ",", "*"))
	}
}

func FuzzDenyGlob(f *testing.F) {
	f.Add("app/[id]/{a,b/c}")
	f.Fuzz(func(t *testing.T, value string) {
		globs, _ := parseDeny(value)
		for _, g := range globs {
			if strings.Contains("/"+strings.Join(g.parts, "/")+"/", "/../") && !strings.Contains(value, "[") {
				t.Errorf("%q keeps a ..", value)
			}
			g.tails("/a/b")
			g.rootedTails("/a/b", true)
		}
	})
}

func TestACallMakesOnlySoManyNames(t *testing.T) {
	b := newFileBench(t, "f").grant("write @")
	b.current.used.names = maxNames - 1
	b.expect("the last", b.Mkdir(b.abs("@/a"), 0), noErrno)
	_, created := b.OpenFile(b.abs("@/b"), experimental.O_CREAT|experimental.O_WRONLY, 0)
	for _, errno := range []experimental.Errno{created, b.Mkdir(b.abs("@/b"), 0), b.Link(b.abs("@/f"), b.abs("@/b")), b.Symlink("f", b.abs("@/b")), errnoOf(b.Replace(b.abs("@/b"), nil))} {
		b.expect("one more", errno, experimental.EIO)
	}
	b.expect("the reason", b.current.Denials()[0].Reason, "one call may make at most 100,000 files, folders and links in the granted folders")
	b.must(b.Replace(b.abs("@/f"), nil))
}
