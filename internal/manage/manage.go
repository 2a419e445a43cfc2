// Package manage is the operations on what is installed, granted and trusted, for
// any front end. It reaches the user only through consent.User.
//
// Its subpackages hold the parts: source, sandbox, grants, consent and install for
// plugins, oauth for logins, and hosts, migrate and doctor for MCP hosts. They
// may import internal/state and the runtime, and neither author nor serve.
package manage

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// A Manager acts for one user, in one scope. A plugin's name means what it does to a server there.
type Manager struct {
	policy.Scope
	UI consent.User
	// CompileCommand is that of runtime.Options.
	CompileCommand []string
}

// RuntimeOptions returns the options that the home and its config.toml give.
func (m *Manager) RuntimeOptions() (runtime.Options, error) {
	config, err := m.User.Config()
	if err != nil {
		return runtime.Options{}, err
	}
	return runtime.Options{
		CacheDir: m.User.CacheDir(), CompileCommand: m.CompileCommand, Hidden: append(m.User.Hidden(), managed.Files()...),
		Network: &hostfuncs.Network{Proxy: config.HTTP.Proxy, CAFile: config.HTTP.CAFile, Refuse: managed.RefuseHost},
	}, nil
}

// A session is an operation on one store that runs plugins or uses the network.
// The others need none, and so work whatever is wrong with config.toml.
type session struct {
	*install.Installer
	network *hostfuncs.Network
}

// open runs op in a session on st. It may download from a private address,
// since every source is one that the user chose.
func (m *Manager) open(st *store.Store, op func(session) error) error {
	options, err := m.RuntimeOptions()
	if err != nil {
		return err
	}
	log := new(sandbox.Tail)
	options.Log = log.Add
	probe := sandbox.Probe{Store: st, UI: m.UI, Runtime: runtime.New(options), Log: log}
	defer probe.Runtime.Close()
	env := source.Env{Probe: probe, Transport: options.Network.RoundTripper(true), Drafts: st.Drafts(), Network: options.Network}
	defer env.Drafts.Close()
	return op(session{&install.Installer{Env: env}, options.Network})
}

// WithEnv lends an author's command what an install checks and downloads with.
func (m *Manager) WithEnv(op func(*source.Env) error) error {
	return m.open(m.User, func(in session) error { return op(&in.Env) })
}

// change is how every operation but Sync changes st's plugins: op returns those
// that it changed or removed, and a project's file is brought in line with each.
func (m *Manager) change(st *store.Store, op func() (changed []string, err error)) error {
	changed, err := op()
	if err != nil || st.ProjectDir() == "" {
		return err
	}
	for _, name := range changed {
		outcome, cause := project.Record(st, name)
		for _, warning := range outcome.Warnings {
			m.UI.Warn("%s", warning)
		}
		if cause != nil {
			err = errors.Join(err, fmt.Errorf("%w\nThe change to %s holds for you, but is not in %s", cause, name, project.FileName))
		} else if outcome.Written {
			m.UI.Printf("Updated %s. Commit it, and teammates get the same with: mcprun sync\n", term.Clean(filepath.Join(st.ProjectDir(), project.FileName)))
		}
	}
	return err
}

// Plugin finds an installed plugin, or else a bundled one, which `serve --with`
// runs without installing it.
func (m *Manager) Plugin(name string) (*store.Plugin, error) {
	if st := m.StoreOf(name); !st.OnlyBundled(name) {
		return st.Plugin(name)
	}
	return m.User.Bundled(name)
}
