package main

import (
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestSearchModes(t *testing.T) {
	f := newFolder(t, "a.md", "AI and AI\nnone\nRAIN\n", "d/b.txt", "AI\r\n", "c.md", "nothing", "x.bin", "\x01\x02\x00AI")
	const total, binary = "4 occurrences on 3 lines in 2 of 4 files\n", "\nSkipped 1 binary file that would match (x.bin)."
	f.answers("search_content", args{"path": ".", "pattern": "AI"}, total+"a.md:1:AI and AI\na.md:3:RAIN\nd/b.txt:1:AI"+binary)
	f.answers("search_content", args{"path": ".", "pattern": "AI", "mode": "files"}, total+"a.md: 3\nd/b.txt: 1"+binary)
	f.answers("search_content", args{"path": ".", "pattern": "AI", "limit": 1},
		total+"a.md:1:AI and AI\n2 more lines not shown. Raise limit, or narrow the search."+binary)
	f.answers("search_content", args{"path": ".", "pattern": `(?i)\bai\b`, "mode": "count", "include": "*.md"},
		"2 occurrences on 1 line in 1 of 2 files\na.md: 2")
	f.refuses("search_content", args{"path": ".", "pattern": "a(?=b)"}, "RE2")
	f.refuses("search_content", args{"path": ".", "pattern": `a\nb`}, "line break")
	f.refuses("search_content", args{"path": "nowhere", "pattern": "a"}, "no such file")
}

func TestSearchNeverGarblesALine(t *testing.T) {
	f := newFolder(t, "latin", "caf\xe9 x\n", "long", strings.Repeat("é", 5000)+"x"+strings.Repeat("é", 5000))
	got := f.call("search_content", args{"path": ".", "pattern": "x"})
	if !strings.Contains(got, `"caf\xe9 x" (not UTF-8)`) || !strings.Contains(got, "long:1:…é") || !strings.HasSuffix(got, "é…") || len(got) > 500 {
		t.Errorf("got %s", got)
	}
	if got := f.call("search_content", args{"path": ".", "pattern": "café"}); !strings.Contains(got, "not UTF-8 (latin)") {
		t.Errorf("a file that could not be searched for é goes unmentioned: %s", got)
	}
}

// checkMatcher compares the matcher's shortcuts with package regexp on each line.
func checkMatcher(t *testing.T, pattern, text string) {
	m, err := newMatcher(pattern)
	if err != nil || strings.ContainsAny(text, "\u017f\u212a") { // (?i) leaves out the long s and the Kelvin sign
		return
	}
	plain := matcher{re: regexp.MustCompile(pattern)}
	var got, want []lineHit
	m.eachLine([]byte(text), func(hit lineHit) bool { got = append(got, hit); return true })
	start := 0
	for whole := range strings.Lines(text) {
		line, ended := strings.CutSuffix(whole, "\n")
		if ended {
			line = strings.TrimSuffix(line, "\r")
		}
		if first, n := plain.count([]byte(line)); first >= 0 {
			want = append(want, lineHit{start, start + len(line), start + first, n})
		}
		start += len(whole)
	}
	if !slices.EqualFunc(got, want, func(a, b lineHit) bool {
		if a.end-a.start <= maxExcerpt && m.word == nil {
			a.first = b.first
		}
		return a == b
	}) {
		t.Fatalf("%q in %q: got %v, want %v", pattern, text, got, want)
	}
}

func TestMatcherAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		pattern := randomText(r, 5, "a", "ab", "B", "é", " ", `\b`, "^", "$", ".", "*", "+", "?", "|", "(?i)", "(a|b)", `\s`, "[^a]", `\B`, "@", "*?", "(a*)", "(|a)", `\w`, "{2}")
		checkMatcher(t, pattern, randomText(r, 40, strings.Repeat("-", r.IntN(200)), "a", "b", "A", "B", "ab", "é", "É", " ", "\n", "\r\n", "\xff", "`", "@"))
	}
}

func TestAPatternWithTooManyStatesStillMatches(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	checkMatcher(t, "a[ab]{14}c", randomText(r, 200_000, "a", "b", "a", "b", "a", "b", "a", "b", "a", "b", "a", "b", "a", "b", "a", "b", "c\n"))
}

func FuzzMatcher(f *testing.F) {
	f.Add(`(?i)\bab\b`, "AB ab\r\nabab")
	f.Add(`^\d+x?$`, "12\n\nx")
	f.Fuzz(checkMatcher)
}

var ignoreCases = []string{
	".gitignore", "\xef\xbb\xbf# note\r\n*.log\r\n!keep.log\r\n/top\r\nbuild/\r\ndocs/**/tmp\r\ncache/**\r\n{a,b}\r\n\\#x\r\n",
	"a.log", "", "keep.log", "", "top", "", "src/top", "", "src/b.log", "", "build/x", "", "src/build", "",
	"docs/a/b/tmp", "", "docs/a/kept", "", "cache/x", "", "{a,b}", "", "a", "", "#x", "",
	"src/.gitignore", "!b.log\n*.go\n", "src/main.go", "", "main.go", "",
}

const notIgnored = ".gitignore\na\ndocs/a/kept\nkeep.log\nmain.go\nsrc/.gitignore\nsrc/b.log\nsrc/build\nsrc/top\n"

func TestWalkSkipsWhatGitIgnores(t *testing.T) {
	f := newFolder(t, ignoreCases...)
	if git, err := exec.LookPath("git"); err == nil {
		_ = exec.Command(git, "init", "-q").Run()
		if out, _ := exec.Command(git, "-c", "core.excludesFile=", "ls-files", "--others", "--exclude-standard").Output(); string(out) != notIgnored {
			t.Fatalf("git itself keeps:\n%s", out)
		}
	}
	var got strings.Builder
	w := walk{visit: func(f found) bool {
		if f.Type.IsRegular() {
			got.WriteString(f.relative + "\n")
		}
		return true
	}}
	if err := w.run(f.dir); err != nil || got.String() != notIgnored {
		t.Errorf("the walk kept (%v):\n%s", err, &got)
	}
}

func TestIgnoreRulesComeFromAboveAndCanBeLifted(t *testing.T) {
	f := newFolder(t, ".gitignore", "*.log\nout\n", ".git/info/exclude", "mine", "d/a.log", "", "d/mine", "", "d/b", "", "out/c.log", "")
	f.answers("search_files", args{"path": "d", "pattern": "*"},
		"d/b\nSkipped 2 paths that git ignores (a.log, mine). Set includeIgnored to include them.")
	f.answers("search_files", args{"path": "d", "pattern": "*", "includeIgnored": true}, "d/a.log\nd/b\nd/mine")
	f.answers("search_files", args{"path": "out", "pattern": "*"}, "out/c.log")
	f.refuses("search_files", args{"path": "d", "pattern": "[a"}, "not a valid glob")
}

func FuzzIgnoreRule(f *testing.F) {
	f.Add(`!/a/**/b\ `, "a/b ")
	f.Fuzz(func(t *testing.T, line, name string) {
		rule, ok := parseIgnoreRule(line)
		if ok && len(line) < 40 && rule.keeps && (ignoreRules{rule}).ignore(name, true) {
			t.Errorf("%q ignores %q", line, name)
		}
	})
}
