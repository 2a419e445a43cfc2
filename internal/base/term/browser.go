package term

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// OpenBrowser shows url in the user's browser, and returns when the program
// that opens it ends, which may be when the browser does. That program's output
// is discarded, since it may repeat the address.
func OpenBrowser(url string) error {
	command := []string{"xdg-open"}
	switch chosen := strings.TrimSpace(os.Getenv("BROWSER")); {
	case chosen != "":
		command = browserCommand(chosen)
	case runtime.GOOS == "darwin":
		command = []string{"/usr/bin/open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	return NoShell(exec.Command(command[0], append(command[1:], url)...)).Run()
}

// browserCommand reads $BROWSER: a program, whose path may hold spaces, or a
// program and its arguments.
func browserCommand(chosen string) []string {
	if _, err := exec.LookPath(chosen); err == nil {
		return []string{chosen}
	}
	return strings.Fields(strings.TrimSuffix(chosen, " %s"))
}
