package main

import (
	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// runtimeOptions returns the options that the home and its config.toml give.
func (a *app) runtimeOptions() (runtime.Options, error) {
	st := a.store()
	config, err := st.Config()
	if err != nil {
		return runtime.Options{}, err
	}
	return runtime.Options{
		CacheDir: st.CacheDir(), CompileCommand: compileCommand(), Hidden: st.Hidden(),
		Network: &hostfuncs.Network{Proxy: config.HTTP.Proxy, CAFile: config.HTTP.CAFile},
	}, nil
}

// runtime returns a runtime with runtimeOptions.
func (a *app) runtime() (*runtime.Runtime, error) {
	options, err := a.runtimeOptions()
	if err != nil {
		return nil, err
	}
	return runtime.New(options), nil
}

// installer returns an installer for st. It may download from a private
// address, since every source is one that the user chose.
func (a *app) installer(st *store.Store) (*install.Installer, error) {
	options, err := a.runtimeOptions()
	if err != nil {
		return nil, err
	}
	return &install.Installer{Store: st, UI: a.ui, Runtime: runtime.New(options), Transport: options.Network.RoundTripper(true), Network: options.Network}, nil
}
