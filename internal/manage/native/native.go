package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/driver/process"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// app is where a server has its draft, and jobHome where a job has the folder that it writes.
	app, jobHome = store.ProgramPath, "/.mcprun/data"
	systemPath   = "/usr/local/bin:/usr/bin:/bin"
	// jobTime is enough to compile a large extension.
	jobTime = 15 * time.Minute
)

// A Server is one that is ready to be described by a manifest.
type Server struct {
	// About holds its name, version and description.
	About jsbuild.Package
	// Args is what is left of the user's command line.
	Args    []string
	Program *store.Program
	// Lock pins all of its code, in a form that is the same on a teammate's machine.
	Lock   string
	Survey jsbuild.Survey
	// Browser is set if it drives one.
	Browser bool
	// Notes are for the consent screen.
	Notes []string
}

// A Builder prepares one server.
type Builder struct {
	Store      *store.Store
	Drafts     *store.Drafts
	Working    func(label string) (done func())
	Unconfined bool
	// Network carries a job's requests, and HTTP holds the rules that the user gave the server.
	Network *hostfuncs.Network
	HTTP    []string
	// Installed and its InstalledLock, if set, spare the work of making the same files again.
	Installed     *store.Program
	InstalledLock string
	// Vet, if set, can refuse a package of PyPI once its version is chosen.
	Vet func(Locked) error
}

// Available reports why a native server cannot be confined here, or with folders, be given any.
func Available(folders bool) error { return process.Available(folders) }

// InSystem reports whether a path is among the programs and libraries that every sandbox sees.
func InSystem(path string) bool {
	for _, dir := range []string{"/usr/", "/bin/", "/sbin/", "/lib/", "/lib64/", "/nix/store/", "/gnu/store/", "/opt/google/chrome", "/opt/microsoft/msedge"} {
		if strings.HasPrefix(filepath.Clean(path), dir) {
			return true
		}
	}
	return false
}

func newProcess() manifest.Process {
	return manifest.Process{Env: map[string]string{}, Mounts: map[string]string{}}
}

// show lets p read each of a runtime's paths that exists, at the same place.
func show(p *manifest.Process, paths ...string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && !InSystem(path) {
			p.Mounts[path] = target
		}
	}
}

// seal gives s its program.
func (b *Builder) seal(s *Server, draft string, p manifest.Process) (err error) {
	s.Program, err = store.Seal(draft, b.finish(p))
	return err
}

func (b *Builder) finish(p manifest.Process) manifest.Process {
	if p.Unconfined = b.Unconfined; b.Unconfined {
		p.Mounts = nil
		delete(p.Env, "PATH") // it has the user's
	}
	return p
}

// job runs a command in the sandbox, where it can write to home alone.
func (b *Builder) job(ctx context.Context, p manifest.Process, home string, rules []string) error {
	if Available(false) != nil {
		return errors.New("this system has no sandbox")
	}
	ctx, cancel := context.WithTimeout(ctx, jobTime)
	defer cancel()
	var output tailWriter
	if err := (process.Job{Process: p, Home: home, HTTP: rules, Network: b.Network, Output: &output}).Run(ctx); err != nil {
		return fmt.Errorf("%w\n%s", err, lastLines(output.Take()))
	}
	return nil
}

type tailWriter struct{ sandbox.Tail }

func (w *tailWriter) Write(p []byte) (int, error) {
	w.Add("", "", strings.TrimSuffix(string(p), "\n"))
	return len(p), nil
}

// lastLines returns as much of a program's output as explains a failure, indented.
func lastLines(output string) string {
	const enough = 12
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return term.CleanLines("  " + strings.Join(lines[max(0, len(lines)-enough):], "\n  "))
}

// A toolError is a failure of one of the user's own programs, with all that it said.
type toolError struct{ name, said string }

func (e *toolError) Error() string { return e.name + " failed:\n" + lastLines(e.said) }

// output runs one of the user's own programs in dir, and returns what it printed.
func output(ctx context.Context, dir, program string, args ...string) (string, error) {
	cmd := term.NoShell(exec.CommandContext(ctx, program, args...))
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &stderr, time.Second
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if errors.As(err, new(*exec.ExitError)) {
		err = &toolError{filepath.Base(program), stderr.String()}
	}
	return strings.TrimSpace(string(out)), err
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func isFile(path ...string) bool {
	info, err := os.Stat(filepath.Join(path...))
	return err == nil && info.Mode().IsRegular()
}
