package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Answers are what the user agreed to before a sync. The first three mean what
// they do in a source.Request.
type Answers struct {
	Yes, AcceptChanges, Unsigned bool
	// Keys are publishers to trust, should the project name them.
	Keys []pack.Key
}

// Sync makes the plugins of the project at or above start what its file asks for,
// as far as the user agrees. It returns what it had to leave as it was.
func (m *Manager) Sync(ctx context.Context, start string, answers Answers) (skipped []store.Problem, err error) {
	dir, err := project.Find(start)
	if err != nil {
		return nil, err
	} else if dir == "" {
		return nil, fmt.Errorf("there is no %s in %s or above it. To start one: %s",
			project.FileName, cmp.Or(start, "this folder"), term.Command("install", "SOURCE", "--project"))
	}
	err = m.open(m.User.Project(dir), func(in session) (err error) {
		skipped, err = in.sync(ctx, answers)
		return err
	})
	return skipped, err
}

func (in session) sync(ctx context.Context, answers Answers) ([]store.Problem, error) {
	file, err := project.Load(in.Store.ProjectDir())
	accepted, errAccepted := project.LoadAccepted(in.Store)
	if err := errors.Join(err, errAccepted); err != nil {
		return nil, err
	}
	var skipped []store.Problem
	note := func(name string, err error) {
		if err != nil && ctx.Err() == nil {
			skipped = append(skipped, store.Problem{Name: name, Err: err})
		}
	}
	// Guards go first, so that no new plugin is ever served without them.
	note("guards", in.syncGuards(ctx, file.Guards, accepted.Guards, answers))
	for _, name := range accepted.Dropped(file) {
		note(name, in.drop(name))
	}
	if len(file.Names()) == 0 {
		in.UI.Printf("%s names no plugins.\n", project.FileName)
	}
	for _, name := range file.Names() {
		if ctx.Err() != nil {
			break
		}
		if bad := file.Bad[name]; bad != nil {
			note(name, fmt.Errorf("%s: %w", project.FileName, bad))
			continue
		}
		s := &entrySync{in: in, answers: answers, name: name, entry: file.Entries[name]}
		if old, known := accepted.Entries[name]; known && in.Store.Has(name) {
			s.old = &old
		}
		note(name, s.run(ctx))
	}
	return skipped, ctx.Err()
}

func (in session) syncGuards(ctx context.Context, guards, old project.Guards, answers Answers) error {
	if guards == old {
		return nil
	}
	if err := in.confirmMore(ctx, "the project", guards.Loosened(old), answers); err != nil {
		return err
	}
	err := project.Accept(in.Store, func(a *project.Accepted) { a.Guards = guards })
	if err == nil {
		in.UI.Printf("The guards in %s now apply.\n", project.FileName)
	}
	return err
}

func (in session) drop(name string) error {
	if err := in.Store.Remove(name); err != nil && !errors.Is(err, store.ErrNotInstalled) {
		return err
	}
	in.UI.Printf("Removed %s, which the project no longer names.\n", name)
	return project.Accept(in.Store.Urgent(), func(a *project.Accepted) { delete(a.Entries, name) })
}

// confirmMore gets consent for what goes beyond the last that was given.
func (in session) confirmMore(ctx context.Context, subject string, more []string, answers Answers) error {
	if len(more) == 0 {
		return nil
	}
	in.UI.ShowList("For "+subject+", "+project.FileName+" now asks for more:", slices.Compact(more)...)
	refusal := errors.New("it asks for more, so what you accepted before stays. To accept it, add --accept-changes")
	switch {
	case answers.AcceptChanges:
		return nil
	case answers.Yes:
		return refusal
	}
	return consent.Ask(ctx, in.UI, "Accept these changes?", refusal)
}
