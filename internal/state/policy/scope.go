package policy

import (
	"cmp"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/state/managed"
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

// By is store.Store.By for each store.
func (s Scope) By(frontEnd string) Scope {
	if s.User = s.User.By(frontEnd); s.Project != nil {
		s.Project = s.Project.By(frontEnd)
	}
	return s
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

// Settings are the layers that are files: config.toml, what the user has
// accepted of the project's .mcprun.toml, and the managed policy.
type Settings struct {
	User    *store.Config
	Project project.Accepted
	Managed managed.Policy
	// Broken, if set, is why the managed policy cannot be read. Nothing is then served.
	Broken error
}

// Settings reads the scope's settings. Even with an error, it returns what is known of the managed policy.
func (s Scope) Settings() (settings Settings, err error) {
	settings.Managed, settings.Broken = managed.Current()
	if settings.User, err = s.User.Config(); err == nil && s.Project != nil {
		var accepted *project.Accepted
		accepted, err = project.LoadAccepted(s.Project)
		settings.Project = *accepted
	}
	return settings, cmp.Or(settings.Broken, err)
}
