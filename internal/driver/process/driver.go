// Package process drives an MCP server that is a native program. On Linux it
// runs in a jail, whose only ways out are the gates: package gatefs serves it
// the granted folders, and gatenet is its whole network.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/stream"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// New returns the driver of a native program.
func New(c driver.Config) driver.Driver { return program{c} }

type program struct{ driver.Config }

func (program) Precompile(context.Context) error { return nil }
func (program) Compile(context.Context) error    { return nil }
func (program) Close()                           {}

func (p program) Open(context.Context) (driver.Session, error) {
	return stream.NewSession(p.Sandbox, p.launch), nil
}

// A start is all that a program is started with.
type start struct {
	box *sandbox.Sandbox
	// module is the program, for a manifest with no command.
	module []byte
	env    map[string]string
	stdio  stdio
}

// A child is a program that has been started, with all that it starts.
type child interface {
	// enter lends it the authority of the call in ctx, until leave.
	enter(ctx context.Context)
	leave()
	// wait returns why it ended, once it has. Its own children end with it.
	wait() error
	kill()
}

func (p program) launch(ctx context.Context, conn *stream.Conn) (_ stream.Server, err error) {
	box := p.Sandbox
	s := start{box: box, env: conn.StandIns()}
	if len(box.Manifest.Process.Command) == 0 {
		if s.module, err = p.Source.Read(); err != nil {
			return nil, err
		}
	}
	environ, err := box.Environ(ctx)
	if err != nil {
		return nil, err
	}
	maps.Copy(s.env, environ)
	return newServer(ctx, s, conn)
}

// environ lists variables: base, then what was set for the plugin, then the manifest's own.
func (s start) environ(base map[string]string) []string {
	maps.Copy(base, s.env)
	maps.Copy(base, s.box.Manifest.Process.Env)
	var list []string
	for _, name := range slices.Sorted(maps.Keys(base)) {
		list = append(list, name+"="+base[name])
	}
	return list
}

// A Job is a command that runs to its end in the jail, such as a package's build.
type Job struct {
	Process manifest.Process
	// Home is the host folder that it may write, which it has as HOME.
	Home string
	// HTTP holds the rules for its requests.
	HTTP    []string
	Network *hostfuncs.Network
	// Output takes its stdout and stderr.
	Output io.Writer
}

// jobMemory leaves room for a compiler.
const jobMemory = 4 << 30

// Run fails if the command does, with whatever the gates refused it.
func (j Job) Run(ctx context.Context) error {
	m := &manifest.Manifest{Name: "job", ABI: manifest.ABIProcess, Process: j.Process, Capabilities: manifest.Capabilities{HTTP: j.HTTP}}
	access, err := manifest.Intersect(m, manifest.Grant{HTTP: j.HTTP})
	if err != nil {
		return err
	}
	secrets := hostfuncs.NewSecrets(m.Name, access, nil)
	box := &sandbox.Sandbox{
		Name: m.Name, Manifest: m, Access: access, Limits: manifest.Limits{Memory: jobMemory},
		Files:   hostfuncs.FilesConfig{Access: access, Storage: j.Home},
		Network: j.Network, HTTP: hostfuncs.NewHTTP(access, secrets, j.Network), Secrets: secrets,
	}
	gates := &hostfuncs.Call{Risk: manifest.RiskWrite}
	ctx = sandbox.WithCall(ctx, &sandbox.Call{Sandbox: box, Gates: gates})
	r, err := run(ctx, start{box: box}, startConfined)
	if err != nil {
		return err
	}
	defer r.close()
	_ = r.stdin.Close()
	if err = r.copyUntil(ctx, func() bool { return false }, j.Output, j.Output); errors.Is(err, exitStatus(0)) {
		return nil
	}
	r.leave()
	for _, denial := range gates.Denials() {
		if denial.Action != "read" {
			err = fmt.Errorf("%w\nIt %w", err, denial)
		}
	}
	return err
}
