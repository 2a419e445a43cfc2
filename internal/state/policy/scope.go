package policy

import (
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A Scope is the stores that a process sees. Project is nil outside a project.
type Scope struct{ User, Project *store.Store }

// NewScope returns the scope of the project in dir, or with "" the user's alone.
func NewScope(user *store.Store, dir string) Scope {
	if dir == "" {
		return Scope{User: user}
	}
	return Scope{user, user.Project(dir)}
}

// Stores returns the user's store, then the project's.
func (s Scope) Stores() []*store.Store {
	if s.Project == nil {
		return []*store.Store{s.User}
	}
	return []*store.Store{s.User, s.Project}
}

// StoreOf returns the store that a plugin's name refers to. A project's plugin
// hides the user's of the same name, even while it is damaged or disabled.
func (s Scope) StoreOf(name string) *store.Store {
	if s.Project != nil && s.Project.Has(name) {
		return s.Project
	}
	return s.User
}

// Plugins loads the installed plugin that each name refers to.
func (s Scope) Plugins() (plugins []*store.Plugin, problems []store.Problem) {
	for _, st := range s.Stores() {
		loaded, failed := st.Plugins()
		plugins = append(plugins, lists.Filter(loaded, func(p *store.Plugin) bool { return s.StoreOf(p.Name) == st })...)
		problems = append(problems, lists.Filter(failed, func(p store.Problem) bool { return st != s.User || s.StoreOf(p.Name) == st })...)
	}
	return plugins, problems
}

// Settings are the layers that are files: config.toml, and what the user has
// accepted of the project's .mcprun.toml.
type Settings struct {
	User    *store.Config
	Project project.Accepted
}

// Settings reads the scope's settings.
func (s Scope) Settings() (Settings, error) {
	config, err := s.User.Config()
	if err != nil || s.Project == nil {
		return Settings{User: config}, err
	}
	accepted, err := project.LoadAccepted(s.Project)
	return Settings{config, *accepted}, err
}
