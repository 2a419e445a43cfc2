package manage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/state/journal"
)

// Journal returns the home's journal, under the limits of config.toml.
func (m *Manager) Journal() (*journal.Journal, error) {
	config, err := m.User.Config()
	if err != nil {
		return nil, err
	}
	return journal.Open(m.User.Home(), config.Undo.Limits()), nil
}

// UndoOptions say what to take back: the entry with an ID, else all calls since
// a time, else the newest call that has not been undone.
type UndoOptions struct {
	ID    string
	Since time.Time
	// Force overwrites what was changed afterwards, and Yes skips the question.
	DryRun, Force, Yes bool
}

// ErrNothingToUndo is the error when no call is left to take back.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// Undo shows what it would take back, asks, and does it. It returns the plan
// whenever it has one. An error for conflicts wraps journal.ErrConflict.
func (m *Manager) Undo(ctx context.Context, o UndoOptions) (*journal.Plan, error) {
	j, err := m.Journal()
	if err != nil {
		return nil, err
	}
	defer j.Close()
	ids, err := chooseEntries(j, o)
	if err != nil {
		return nil, err
	}
	options := journal.Options{Force: o.Force, Unkept: func(ctx context.Context, path string, cause error) error {
		m.UI.Warn("what %s holds now cannot be kept, so this undo cannot be undone in full: %v", path, cause)
		if o.Force {
			return nil
		}
		return consent.Ask(ctx, m.UI, "Go on?", errors.New("to go on all the same, add --force"))
	}}
	plan, err := j.Plan(ids, options)
	if err != nil {
		return nil, err
	}
	m.showPlan(plan)
	if plan.Blocked(o.Force) {
		return plan, conflictError(plan)
	} else if o.DryRun {
		return plan, nil
	}
	if !o.Yes {
		question := "Undo?"
		if len(plan.Conflicts) > 0 {
			question = "Undo, and overwrite what has changed since?"
		}
		if err := consent.Ask(ctx, m.UI, question, errors.New("there is no terminal to ask on: to undo that, add --yes")); err != nil {
			return plan, err
		}
	}
	if plan, err = j.Undo(ctx, ids, options); errors.Is(err, journal.ErrConflict) {
		m.showConflicts(plan) // which have come up while the user thought about it
		err = conflictError(plan)
	} else if err != nil { // some of it may have been done
		m.User.Log("undo", "", append(ids, "failed: "+err.Error())...)
	} else {
		m.User.Log("undo", "", ids...)
	}
	return plan, err
}

func chooseEntries(j *journal.Journal, o UndoOptions) (ids []string, err error) {
	if o.ID != "" {
		return []string{o.ID}, nil
	}
	q := journal.Query{Since: o.Since, Pending: true}
	if o.Since.IsZero() {
		q.Limit = 1
	}
	entries, err := j.List(q)
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	if err == nil && len(ids) == 0 {
		err = ErrNothingToUndo
	}
	return ids, err
}

// maxShown keeps the question on the same screen as what it is about.
const maxShown = 20

func (m *Manager) showPlan(plan *journal.Plan) {
	for _, e := range plan.Entries[:min(len(plan.Entries), maxShown)] {
		var files []string
		for _, file := range e.Files[:min(len(e.Files), max(maxShown/len(plan.Entries), 3))] {
			files = append(files, file.String())
		}
		if more := len(e.Files) - len(files); more > 0 {
			files = append(files, fmt.Sprintf("and %d more", more))
		}
		m.UI.ShowList(fmt.Sprintf("%s %s, at %s", e.ID, e.Tool, e.Time.Local().Format(time.DateTime)), files...)
	}
	if more := len(plan.Entries) - maxShown; more > 0 {
		m.UI.Printf("and %s\n", term.Count(more, "earlier call"))
	}
	m.showConflicts(plan)
}

func (m *Manager) showConflicts(plan *journal.Plan) {
	var lines []string
	for _, c := range plan.Conflicts {
		lines = append(lines, string(c.Path)+" "+c.Reason)
	}
	if len(lines) > 0 {
		m.UI.ShowList(term.Count(len(lines), "conflict"), lines...)
	}
}

func conflictError(plan *journal.Plan) error {
	if plan.Blocked(true) {
		return fmt.Errorf("%w.\nAn undo follows no link, even with --force: put the folders back first", journal.ErrConflict)
	}
	return fmt.Errorf("%w.\nUndo any later calls first, or add --force. What that overwrites is kept, and can be brought back", journal.ErrConflict)
}

// forgetStorage deletes the journal's copies of storage that has been purged.
func (m *Manager) forgetStorage(dirs []string) {
	j, err := m.Journal()
	if err == nil {
		err = j.Forget(dirs)
	}
	if err != nil {
		m.UI.Warn("the journal may still hold copies of its storage: %v", err)
	}
}
