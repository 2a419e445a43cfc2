package linediff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func randomLines(random *rand.Rand, n, variety int) (lines []string) {
	for range n {
		words := []string{"", "", "}", "else", fmt.Sprint("f", random.IntN(variety))}
		lines = append(lines, []string{"", "\t", "\t\t", "  "}[random.IntN(4)]+words[random.IntN(len(words))]+"\n")
	}
	return lines
}

// Texts with few distinct lines have many correct differences, and the long ones pass the search's budget.
func TestHunksAreGits(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	texts := map[string][2]string{}
	for i := range 300 {
		size := []int{3, 30, 100, 300, 30, 3000}[i%6]
		old := randomLines(random, 1+random.IntN(size), 1+random.IntN(size))
		new := slices.Clone(old)
		for range 1 + random.IntN(1+size/10) {
			at := random.IntN(len(new) + 1)
			put := randomLines(random, random.IntN(8), 10*size)
			if random.IntN(2) == 0 {
				put = slices.Clone(new[max(at-random.IntN(8), 0):at])
			}
			new = slices.Replace(new, at, min(at+random.IntN(4), len(new)), put...)
		}
		pair := [2]string{strings.Join(old, ""), strings.Join(new, "") + []string{"", "", "end"}[random.IntN(3)]}
		texts[fmt.Sprint(i)] = pair
		for side, text := range pair {
			name := filepath.Join(dir, fmt.Sprint(side), fmt.Sprint(i))
			if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil || os.WriteFile(name, []byte(text), 0o666) != nil {
				t.Fatal("cannot write", name)
			}
		}
	}
	for _, context := range []int{0, 3} {
		cmd := exec.Command("git", "diff", "--no-index", fmt.Sprint("-U", context), "0", "1")
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, _ := cmd.Output() // it exits with 1 if there are differences
		files := strings.Split(string(out), "diff --git ")[1:]
		if len(files) < 250 {
			t.Fatalf("git found %d files that differ", len(files))
		}
		for _, file := range files {
			_, file, _ = strings.Cut(file, "+++ b/1/")
			name, want, _ := strings.Cut(file, "\n")
			var got strings.Builder
			if WriteHunks(&got, texts[name][0], texts[name][1], context); got.String() != want {
				t.Errorf("case %s, with %d lines of context:\n%.600s\ngit has:\n%.600s", name, context, &got, want)
			}
		}
	}
}

func FuzzEdits(f *testing.F) {
	f.Add("a\nb\na\n", "b\na\n\nb")
	f.Fuzz(func(t *testing.T, old, new string) {
		a, b := Lines(old), Lines(new)
		for _, e := range slices.Backward(Edits(a, b)) {
			a = slices.Replace(a, e.Old, e.OldEnd, b[e.New:e.NewEnd]...)
		}
		if got := strings.Join(a, ""); got != new {
			t.Errorf("the edits make %q", got)
		}
	})
}
