package doctor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/state/store"
)

// nativeServer checks that the system can confine a native server, and still has its runtime.
func nativeServer(p *store.Plugin) []Finding {
	if !p.Manifest.ABI.Traits().Native {
		return nil
	}
	f, process := findings{subject: p.Name}, p.Manifest.Process
	if process.Unconfined {
		f.add(Warning, "to confine it, install it again without --unconfined", "it is unconfined: it runs with all of your rights")
	} else if err := native.Available(len(p.Grant.Paths) > 0); err != nil {
		message, fix, _ := strings.Cut(err.Error(), "\nTo mend that: ")
		f.list = append(f.list, Finding{p.Name, Problem, message, fix})
	}
	var needed []string
	for _, guest := range lists.Keys(process.Mounts) {
		needed = append(needed, process.Mounts[guest])
	}
	if len(process.Command) > 0 && p.Program != nil {
		// A virtual environment's python is a link to the user's.
		needed = append(needed, strings.Replace(process.Command[0], store.ProgramPath, p.Store.ProgramDir(p.Program), 1))
	}
	for _, path := range needed {
		if _, err := os.Stat(path); err != nil && filepath.IsAbs(path) {
			f.add(Problem, term.Command("update", p.Name, "--accept-changes"), "a part of its runtime is gone: %s", path)
			break
		}
	}
	return f.list
}
