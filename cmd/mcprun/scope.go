package main

import (
	"fmt"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
)

// installStore returns the store that install writes to.
func (a *app) installStore(inProject bool) (*store.Store, error) {
	if !inProject {
		return a.store(), nil
	}
	dir, err := project.Root()
	if err == nil {
		// A file that cannot be edited must stop the install before it starts.
		_, err = project.Load(dir)
	}
	return a.store().Project(dir), err
}

// afterInstall follows every successful change to a plugin, its removal included.
func (a *app) afterInstall(st *store.Store, name string) error {
	if st.ProjectDir() == "" {
		return nil
	}
	outcome, err := project.Record(st, name)
	for _, warning := range outcome.Warnings {
		a.ui.Warn("%s", warning)
	}
	if outcome.Written && err == nil {
		a.ui.Printf("Updated %s. Commit it, and teammates get the same with: mcprun sync\n",
			term.Clean(filepath.Join(st.ProjectDir(), project.FileName)))
	}
	if err != nil {
		return fmt.Errorf("%w\nThe change to %s holds for you, but is not in %s", err, name, project.FileName)
	}
	return nil
}

func (a *app) scope() policy.Scope {
	dir, _ := project.Find("")
	return policy.NewScope(a.store(), dir)
}

func (a *app) stores() []*store.Store { return a.scope().Stores() }

func (a *app) storeFor(name string) *store.Store { return a.scope().StoreOf(name) }
