package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Scripts runs each .txtar file in dir as a testscript with a home of its own
// and mcprun on PATH. `guest NAME [DIR]` builds a guest of testdata/guests
// into the folder DIR, by default NAME.
func Scripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, NewHome(env.T().(T)).Env...)
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"guest": func(ts *testscript.TestScript, _ bool, args []string) {
				built := Guest(ts.Value("t").(T), args[0])
				ts.Check(os.CopyFS(ts.MkAbs(args[len(args)-1]), os.DirFS(built)))
			},
		},
	})
}

// RunDoc runs a page's sh blocks in order, as one script, and returns what it
// printed. A page that ends in #ANCHOR is that section alone. replacements are
// pairs of old and new text, for what a test cannot do as the page says, such as
// reaching a real service.
func RunDoc(t T, h *Home, page string, replacements ...string) string {
	t.Helper()
	name, anchor, _ := strings.Cut(page, "#")
	script := strings.Join(ShellBlocks(Section(ReadFile(t, filepath.Join(Root(), name)), anchor)), "\n")
	if script == "" {
		t.Fatalf("%s has no sh block", page)
	}
	for i := 0; i < len(replacements); i += 2 {
		Contains(t, script, replacements[i])
	}
	cmd := exec.Command(Program(t, "bash"), "-e", "-o", "pipefail", "-c", strings.NewReplacer(replacements...).Replace(script))
	cmd.Dir, cmd.Env = h.Work, h.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the commands of %s: %v\n%s", page, err, output)
	}
	return string(output)
}

var (
	headingOrFence = regexp.MustCompile("(?ms)^ *```.*?^ *```|^(#+) ([^\n]*)")
	notInAnchor    = regexp.MustCompile(`[^\w -]`)
)

// Section returns the part of a Markdown page that a link to anchor leads to, with
// its subsections, or "" if there is none. An empty anchor is the whole page.
func Section(page, anchor string) string {
	if anchor == "" {
		return page
	}
	start, level := len(page), 0
	for _, at := range headingOrFence.FindAllStringSubmatchIndex(page, -1) {
		depth := at[3] - at[2]
		if depth == 0 {
			continue
		}
		if depth <= level {
			return page[start:at[0]]
		}
		title := notInAnchor.ReplaceAllString(strings.ToLower(page[at[4]:at[5]]), "")
		if level == 0 && strings.ReplaceAll(title, " ", "-") == anchor {
			start, level = at[0], depth
		}
	}
	return page[start:]
}

// ShellBlocks returns the content of a Markdown page's sh blocks.
func ShellBlocks(page string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^ *```sh\n(.*?)^ *```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}
