package manage

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Install installs a plugin for the user, or for the project of the working directory.
func (m *Manager) Install(ctx context.Context, r source.Request, inProject bool) error {
	st := m.User
	if inProject {
		dir, err := project.Root()
		if err == nil {
			_, err = project.Load(dir) // A file that cannot be edited must stop the install before it starts.
		}
		if err != nil {
			return err
		}
		st = st.Project(dir)
	}
	return m.open(st, func(in session) error { return m.install(ctx, in, r) })
}

func (m *Manager) install(ctx context.Context, in session, r source.Request) error {
	return m.change(in.Store, func() ([]string, error) {
		plan, err := in.Plan(ctx, r)
		if err == nil {
			err = plan.Run(ctx)
		}
		if err != nil {
			return nil, err
		}
		if plan.Plugin.Unlisted() && !r.Yes && m.UI.Interactive() {
			in.offerSignIn(ctx, plan.Plugin)
		} else {
			plan.Report()
		}
		return []string{plan.Plugin.Name}, nil
	})
}

// Update updates the one plugin that only names, or with none every plugin. r holds
// the user's answers. If checked is set, it gets each plan, and nothing is changed.
func (m *Manager) Update(ctx context.Context, only []string, r source.Request, checked func(*install.Plan) error) error {
	if len(only) > 0 {
		return m.update(ctx, m.StoreOf(only[0]), only[0], r, checked)
	}
	var total, failed int
	for _, st := range m.Stores() {
		names, err := st.Names()
		if err != nil {
			return err
		}
		total += len(names)
		for _, name := range names {
			if err := m.update(ctx, st, name, r, checked); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil { // One plugin must not hold up the rest.
				failed++
				m.UI.Printf("%s: %s\n", name, term.CleanLines(err.Error()))
			}
		}
	}
	if total == 0 {
		m.UI.Printf("No plugins are installed.\n")
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed, and stayed as before", failed, term.Count(total, "plugin"))
	}
	return nil
}

func (m *Manager) update(ctx context.Context, st *store.Store, name string, r source.Request, checked func(*install.Plan) error) error {
	return m.open(st, func(in session) (err error) {
		if r, err = in.UpdateRequest(name, r); err != nil {
			return err
		}
		if r.Entry != nil {
			r.Source = registry.Prefix + r.Entry.Name
		}
		if checked == nil {
			return m.install(ctx, in, r)
		}
		r.Yes, r.Checking = true, true // a source asks nothing, since nothing will be done
		plan, err := in.Plan(ctx, r)
		if err != nil {
			return err
		}
		plan.Show()
		return checked(plan)
	})
}

// Rollback returns a plugin to the release before its last update.
func (m *Manager) Rollback(name string) error {
	st := m.StoreOf(name)
	if st.OnlyBundled(name) {
		return fmt.Errorf("%s is not installed, so there is nothing to roll back", name)
	}
	return m.change(st, func() ([]string, error) {
		from, to, changes, err := install.Rollback(st, name)
		if err == nil {
			m.UI.ShowChanges(changes)
			m.UI.Printf("Rolled %s back from %s to %s.\n", name, from, to)
		}
		return []string{name}, err
	})
}

// Remove uninstalls a plugin and deletes its secrets, and with purge its storage.
func (m *Manager) Remove(name string, purge bool) error {
	st := m.StoreOf(name)
	// What a project's removed plugin left must not be mistaken for the user's own.
	if purge && m.Project != nil && len(m.Project.Storage(name)) > 0 {
		st = m.Project
	}
	storage := st.Storage(name)
	if err := st.Remove(name); err == nil {
		m.UI.Printf("Removed %s.\n", name)
	} else if !errors.Is(err, store.ErrNotInstalled) || !purge || len(storage) == 0 {
		return err
	}
	// The plugin is gone, so the file must follow even if something of it is left.
	err := errors.Join(st.ClearSecrets(name), st.ChangeBundledSites(name, func([]string) []string { return nil }),
		m.change(st.Urgent(), func() ([]string, error) { return []string{name}, nil }))
	if len(storage) > 0 && !purge {
		m.UI.Printf("Its storage is kept. To delete it: %s\n", term.Command("remove", name, "--purge"))
		return err
	}
	for _, dir := range storage {
		err = errors.Join(err, atomicfile.RemoveTree(dir))
	}
	if err == nil && len(storage) > 0 {
		m.forgetStorage(storage)
		m.UI.Printf("Deleted the storage of %s.\n", name)
	}
	return err
}

// Storage returns the folder of a plugin's stored data, which it creates.
func (m *Manager) Storage(name string) (string, error) {
	p, err := m.Plugin(name)
	if err != nil {
		return "", err
	} else if p.StorageDir == "" {
		return "", fmt.Errorf("%s stores nothing: its manifest does not declare storage", p.Name)
	}
	return p.StorageDir, os.MkdirAll(p.StorageDir, 0o700)
}
