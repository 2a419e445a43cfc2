package main

import (
	"fmt"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
)

// stores returns the stores whose plugins are in reach: the user's, then the
// current project's, if there is one.
func (a *app) stores() []*store.Store {
	stores := []*store.Store{a.store()}
	if dir, _ := project.Find(""); dir != "" {
		stores = append(stores, a.store().Project(dir))
	}
	return stores
}

// storeFor returns the store that a command about the installed plugin name
// acts on. As in serve, a project's plugin hides the user's of the same name.
func (a *app) storeFor(name string) *store.Store {
	if stores := a.stores(); stores[len(stores)-1].Has(name) {
		return stores[len(stores)-1]
	}
	return a.store()
}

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
