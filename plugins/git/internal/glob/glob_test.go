package glob

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each random pattern sets an attribute of its own, so that one run of git judges them all.
func TestPatternsMatchAsInGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	compose := func(most int, pieces ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	var file, names string
	for i := range 1500 {
		pattern := compose(5, "a", "b", "/", "/", "*", "*", "/**/", "?", "[a-b]", "[!a]", "[]a]", "[[:digit:]-]", `\*`, "{a,b}", "[", "1")
		file += fmt.Sprintf("%s%s%s p%d\n", compose(1, "", "", "", "**/"), pattern, compose(1, "", "", "", "/**"), i)
	}
	for range 150 {
		names += compose(4, "a/", "b/", "a", "b", "ab/", "1") + compose(1, "a", "b", "1", "*", "]", "-", "{a,b}") + "\n"
	}
	file += "[attr]mine -text q=1\n*a mine\n\"a*\" binary !q\n"
	if err := os.WriteFile(filepath.Join(dir, ".gitattributes"), []byte(file), 0o666); err != nil {
		t.Fatal(err)
	}
	attributes, want := Attributes{}.With("", file, false), map[[2]string]string{}
	for _, args := range [][]string{{"init", "-q"}, {"-c", "core.ignoreCase=false", "check-attr", "--all", "--stdin"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env, cmd.Stdin = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}, strings.NewReader(names)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(out)) {
			fields := strings.Split(strings.TrimSpace(line), ": ")
			want[[2]string{fields[0], fields[1]}] = fields[2]
		}
	}
	lines := strings.Split(file, "\n")
	report := func(name, key, got string) {
		var n int
		if _, _ = fmt.Sscanf(key, "p%d", &n); strings.TrimSpace(got) != want[[2]string{name, key}] {
			t.Errorf("%s has %s=%q, and not so in git (%s)", name, key, got, lines[n])
		}
	}
	found := map[string]map[string]string{}
	for _, name := range strings.Fields(names) {
		found[name] = attributes.Of(name)
		for key, value := range found[name] {
			report(name, key, value)
		}
	}
	for key := range want {
		report(key[0], key[1], found[key[0]][key[1]])
	}
	if len(want) < 1000 {
		t.Errorf("only %d matches were compared", len(want))
	}
}

func TestManyStarsDoNotTakeForEver(t *testing.T) {
	if Match(strings.Repeat("*a", 40)+"b", strings.Repeat("a", 200)) || Match(strings.Repeat("**/a/", 30)+"b", strings.Repeat("a/", 100)+"c") {
		t.Error("a pattern matched a text without its last letter")
	}
}

func FuzzRules(f *testing.F) {
	f.Add("!a/**/[b-[:x:]\\ \n[attr]m m\n\"\\101\" m -x", "a/b")
	f.Fuzz(func(t *testing.T, text, name string) {
		Rules{}.With("", text, true).Match(name, true)
		Attributes{}.With("", text, false).Of(name)
		if !HasWildcard(name) && !Match(name, name) {
			t.Errorf("%q does not match itself", name)
		}
	})
}
