package migrate

import (
	"errors"
	"maps"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Whether a server starts in the sandbox shows only when it is tried. So a move that
// failed is remembered, and a dry run or doctor does not offer it as if it would work.

// key names a move, and changes with the entry that it came from.
func (m Move) key(path string) string {
	return pack.Sum([]byte(strings.Join(append([]string{path, m.Server, m.Source, m.Carries()}, m.Args...), "\x00")))
}

// remember records how the moves that were tried went.
func (im *Importer) remember(moves []Move, result Result) {
	const maxReason = 300
	st := im.Installer.Store
	j, err := readJournal(st)
	if err != nil {
		return
	}
	failed := map[string]string{}
	maps.Copy(failed, j.Failed)
	for _, m := range moves {
		if cause := result.Failed[m.Server]; cause != nil && !errors.Is(cause, consent.ErrDeclined) && !strings.Contains(cause.Error(), "add --unsigned") {
			first, _, _ := strings.Cut(cause.Error(), "\n")
			failed[m.key(im.Config.Path)] = term.Shorten(first, maxReason)
		} else if result.Moved[m.Server] != "" {
			delete(failed, m.key(im.Config.Path))
		}
	}
	if !maps.Equal(failed, j.Failed) {
		_ = updateJournal(st, func(j *journal) { j.Failed = failed }) // it is only advice
	}
}

// LastFailure returns why the same move from the file at path failed when it was last tried, or "".
func (m Move) LastFailure(st *store.Store, path string) string {
	j, _ := readJournal(st)
	return j.Failed[m.key(path)]
}
