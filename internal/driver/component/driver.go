// Package component drives Component Model binaries, the "component" ABI. What
// one exports decides how it is run:
//
//   - functions, each of which is a tool, as in Wassette;
//   - wasi:cli/run, as a command for each tool of the manifest, or else as an MCP server on stdio;
//   - the server of our own world, mcprun:plugin.
//
// Package wasip2 is the WASI that all of them import.
package component

import (
	"context"
	"slices"
	"sync"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/component/wasip2"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// host is all that a component may import.
var host = sync.OnceValue(func() component.Host {
	all := wasip2.Host()
	addWorld(all)
	return all
})

// New returns the driver of a component.
func New(c driver.Config) driver.Driver {
	return &plugin{Module: component.NewModule(c.Engine, c.Source), box: c.Sandbox}
}

type plugin struct {
	component.Module
	box *sandbox.Sandbox

	choosing sync.Once
	// open starts a session of the component's shape, unless it is unfit for any.
	open  func(context.Context) (driver.Session, error)
	unfit error
	// gone is wasip2.Options.Gone.
	gone func(string) bool
}

func (p *plugin) Compile(ctx context.Context) error {
	c, err := p.Component(ctx)
	if err != nil {
		return err
	}
	p.choosing.Do(func() {
		if slices.ContainsFunc(c.ExportedFuncs(), isPythonInit) {
			p.gone = isPythonBuildFolder
		}
		if p.unfit = checkImports(c); p.unfit == nil {
			p.open, p.unfit = p.chooseShape(c)
		}
	})
	return p.unfit
}

func (p *plugin) Open(ctx context.Context) (driver.Session, error) {
	if err := p.Compile(ctx); err != nil {
		return nil, err
	}
	return p.open(ctx)
}

func (p *plugin) chooseShape(c *component.Component) (func(context.Context) (driver.Session, error), error) {
	m := p.box.Manifest
	switch shape := shapeOf(c); {
	case len(m.Tools) > 0:
	case shape == World:
		return p.openWorld, nil
	case shape == Program, len(m.Args) > 0 && exports(c, runInterface):
		return p.openServer, nil
	}
	tools, err := newToolbox(c, m)
	return func(context.Context) (driver.Session, error) { return &toolSession{plugin: p, toolbox: tools}, nil }, err
}

// An instance is one instantiation, with its WASI.
type instance struct {
	*component.Instance
	wasi *wasip2.State
}

func (p *plugin) instantiate(ctx context.Context, options wasip2.Options) (in *instance, err error) {
	in, options.Gone = new(instance), p.gone
	in.Instance, err = p.Instantiate(ctx, p.box, host(), func(made *component.Instance) error {
		in.wasi = wasip2.NewState(made.Instance, options)
		made.State = in.wasi
		return nil
	})
	if err != nil {
		return nil, err
	}
	return in, nil
}

// Leave ends the call that Enter began.
func (in *instance) Leave() {
	in.wasi.Flush()
	in.Instance.Leave()
}
