package project

import (
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
)

// acceptedFile is in the project's store, where no repository or plugin reaches.
const acceptedFile = "accepted.json"

// Accepted is the part of a project's file that its user has agreed to.
type Accepted struct {
	Format  int              `json:"format"`
	Project string           `json:"project"`
	Guards  Guards           `json:"guards"`
	Entries map[string]Entry `json:"plugins"`
}

// LoadAccepted returns what has been accepted for st's project.
func LoadAccepted(st *store.Store) (*Accepted, error) {
	a := &Accepted{Entries: map[string]Entry{}}
	return a, st.ReadState(acceptedFile, a, &a.Format)
}

// Accept records a change to what has been accepted for st's project.
func Accept(st *store.Store, change func(*Accepted)) error {
	return update(st, func(a *Accepted) error {
		change(a)
		return nil
	})
}

// update runs change while no other command changes the home, or this project's file.
func update(st *store.Store, change func(*Accepted) error) error {
	a := &Accepted{Entries: map[string]Entry{}}
	return st.UpdateState(acceptedFile, a, &a.Format, func() error {
		a.Project = st.ProjectDir()
		return change(a)
	})
}

// Pending returns each way in which the file of st's project differs from what
// is served, with its remedy.
func Pending(st *store.Store) []store.Problem {
	file, err := Load(st.ProjectDir())
	accepted, errAccepted := LoadAccepted(st)
	if err := errors.Join(err, errAccepted); err != nil {
		return []store.Problem{{Name: FileName, Err: err}}
	}
	var problems []store.Problem
	needsSync := func(name, state string) {
		remedy := term.Command("sync", "--project", st.ProjectDir())
		problems = append(problems, store.Problem{Name: name, Err: fmt.Errorf("%s. To review it: %s", state, remedy)})
	}
	for _, name := range file.Names() {
		old, known := accepted.Entries[name]
		switch {
		case file.Bad[name] != nil:
			problems = append(problems, store.Problem{Name: name, Err: fmt.Errorf("%s: %w", FileName, file.Bad[name])})
		case !known || !st.Has(name):
			needsSync(name, "the project asks for this plugin, and you have not accepted it")
		case !file.Entries[name].Equal(old):
			needsSync(name, "its entry in "+FileName+" has changed, and the one that you accepted is served")
		}
	}
	for _, name := range accepted.Dropped(file) {
		needsSync(name, "it is no longer in "+FileName+", and is still served")
	}
	if file.Guards != accepted.Guards {
		needsSync(FileName, "the project's guards have changed, and those that you accepted apply")
	}
	return problems
}

// Dropped returns the accepted plugins that file no longer names, sorted.
func (a *Accepted) Dropped(file *File) []string {
	return lists.Minus((&File{Entries: a.Entries}).Names(), file.Names())
}
