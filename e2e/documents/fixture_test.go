package documents

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/mcprun/mcprun/internal/testkit"
)

type args = map[string]any

func run(t *testing.T, dir, program string, arguments ...string) string {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, program), arguments...)
	var stderr testkit.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, arguments, err, stderr.String())
	}
	return string(output)
}

func source(name string) string {
	return filepath.Join(testkit.Root(), "e2e", "documents", "testdata", name)
}

// serve starts the plugin on a new folder.
func serve(t *testing.T, flags ...string) (s *testkit.Session, dir string) {
	h := testkit.NewHome(t)
	dir = filepath.Dir(testkit.WriteFile(t, filepath.Join(h.User, "papers", "notes.txt"), "plain text"))
	return h.Connect(testkit.ClientOptions{}, append([]string{"--read", dir, "--with", "documents"}, flags...)...), dir
}

// A word is a run of letters and digits, or one Chinese or Japanese character.
var word = regexp.MustCompile(`[\x{2e80}-\x{9fff}]|[^\x{2e80}-\x{9fff}\pP\pS\pZ\pC]+`)

// findsTheWords fails unless got has 98% of the words in want, each as often.
func findsTheWords(t *testing.T, name, got, want string) {
	t.Helper()
	words := func(text string) []string { return word.FindAllString(strings.ToLower(norm.NFKC.String(text)), -1) }
	have, wanted := map[string]int{}, words(want)
	for _, w := range words(got) {
		have[w]++
	}
	var missing []string
	for _, w := range wanted {
		if have[w]--; have[w] < 0 {
			missing = append(missing, w)
		}
	}
	if len(wanted) == 0 || 100*len(missing) > 2*len(wanted) {
		t.Errorf("%s: %d of %d words are missing: %.500s", name, len(missing), len(wanted), strings.Join(missing, " "))
	}
}

// inOrder fails unless text has each of want, one after the other.
func inOrder(t *testing.T, name, text string, want ...string) {
	t.Helper()
	rest := text
	for _, piece := range want {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			t.Errorf("%s: %q is missing or out of order in:\n%s", name, piece, text)
			return
		}
	}
}
