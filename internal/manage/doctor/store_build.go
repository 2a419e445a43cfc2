package doctor

import (
	"os"
	"runtime"
	"strings"

	"github.com/mcprun/mcprun/internal/state/store"
)

// splitHome reports a home that Claude Desktop and a terminal would see differently.
func splitHome(home string) []Finding {
	if runtime.GOOS != "windows" {
		return nil
	}
	w, err := store.WindowsHomes()
	if err != nil || !w.StoreBuild || !strings.EqualFold(home, w.Usual) {
		return nil
	}
	f := findings{subject: "home"}
	const cause = "the Microsoft Store build of Claude Desktop keeps what mcprun writes under it in %s, so it and a terminal %s"
	if _, err := os.Stat(w.Redirected); err == nil {
		f.add(Problem, "quit Claude Desktop, copy "+w.Usual+" (if it exists) to "+w.Shared+", then copy "+w.Redirected+" over that",
			cause, w.Redirected, "see different plugins, grants and memories")
	} else {
		f.add(Warning, "move "+w.Usual+" to "+w.Shared, cause, w.Redirected, "will come to see different files")
	}
	return f.list
}
