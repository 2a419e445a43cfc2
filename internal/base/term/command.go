package term

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Command returns an mcprun command line that the user can paste into a shell.
// It starts with the binary's full path when "mcprun" on the PATH is not this
// binary, as when a host's bundle installed it.
func Command(args ...string) string {
	words := append([]string{program()}, args...)
	if dir := home.Load(); dir != nil {
		end := slices.Index(words, "--")
		if end < 0 {
			end = len(words)
		}
		words = slices.Insert(words, end, "--home", *dir)
	}
	return Quote(words...)
}

var home atomic.Pointer[string]

// UseHome makes every later Command name dir with --home, so that it changes the
// home that this process uses.
func UseHome(dir string) { home.Store(&dir) }

var program = sync.OnceValue(func() string {
	const name = "mcprun"
	self, err := os.Executable()
	if err != nil {
		return name
	}
	if found, err := exec.LookPath(name); err == nil && sameFile(found, self) {
		return name
	}
	return self
})

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// Quote joins words into a command line for this system's shell, quoting those
// that the shell would split or expand.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(Clean(word), runtime.GOOS == "windows")
	}
	return strings.Join(quoted, " ")
}

func quote(word string, windows bool) string {
	special := func(r rune) bool {
		plain := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' ||
			strings.ContainsRune("-_./:=+,@", r) || windows && r == '\\'
		return !plain
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, special) && word[0] != '=' && (word[0] != '@' || !windows):
		return word
	case !windows:
		// Backslashes go outside the quotes, where fish reads them as sh does.
		return "'" + strings.NewReplacer("'", `'\''`, `\`, `'\\'`).Replace(word) + "'"
	case strings.ContainsAny(word, "$`\"%“”„"):
		return "'" + inSingleQuotes.Replace(word) + "'"
	default:
		// Backslashes before a quote would escape it.
		return `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
	}
}

// inSingleQuotes spells a word that PowerShell would expand in double quotes.
// The line may be pasted into cmd.exe, to which single quotes mean nothing. No
// spelling of its operators is safe in both shells, so they are left unspelled.
var inSingleQuotes = strings.NewReplacer(
	"'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛",
	"&", "\ufffd", "|", "\ufffd", "<", "\ufffd", ">", "\ufffd", `"`, "\ufffd",
)
