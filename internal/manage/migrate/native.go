package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/manifest"
)

// Choices are the user's flags about confinement.
type Choices struct {
	// Native runs Node servers as processes, without trying Wasm first.
	Native bool
	// Unconfined moves, with no sandbox, the servers that nothing here can confine.
	Unconfined bool
}

// python reads what follows uvx, `uv tool run` or `pipx run`.
func (l launch) python(runner string, args []string) (launch, error) {
	var o native.UVOptions
	args, err := o.Read(runner, args)
	if err != nil {
		return l, err
	} else if len(args) == 0 || args[0] == "" {
		return l, fmt.Errorf("its command names no package for %s", runner)
	}
	l.options = map[string][]string{"with": o.With}
	if o.Python != "" {
		l.options["python"] = []string{o.Python}
	}
	if o.From != "" {
		l.options["command"] = args[:1]
	}
	l.registry, l.args = "pypi", args[1:]
	l.spec = strings.Replace(strings.TrimSuffix(cmp.Or(o.From, args[0]), "@latest"), "@", "==", 1)
	for _, text := range append(o.With, l.spec) {
		if l.name, err = native.CheckRequirement(text); err != nil {
			return l, errors.New("its package is a folder or an address, not a name on PyPI")
		}
	}
	return l, nil
}

// indexVariable matches those that say where uv or pip finds packages.
var indexVariable = lazy.Regexp(`^(UV|PIP)_(.*INDEX.*|FIND_LINKS|CONFIG_FILE)$`)

// keepNative is keepServer for a server that will be a process.
func (l launch) keepNative(source string) (Move, error) {
	for _, name := range lists.Keys(l.env) {
		if indexVariable().MatchString(name) && os.Getenv(name) != l.env[name] {
			return Move{}, fmt.Errorf("it has its own %s, and another index could have other code under the same name: set that here too", name)
		} else if strings.HasPrefix(name, "UV_") || strings.HasPrefix(name, "PIP_") || name == "VIRTUAL_ENV" {
			delete(l.env, name)
		}
	}
	m, err := l.keepServer(source)
	m.Options, m.Confinement = l.options, "os"
	// A repository's .git is hidden unless its grant names it.
	for _, p := range m.Grant.Paths {
		if git := filepath.Join(p.Path, ".git"); slices.Contains(strings.Split(l.name, "-"), "git") && l.file.Machine.Exists(git) {
			m.Grant.Paths = append(m.Grant.Paths, manifest.PathGrant{Path: git, Write: p.Write})
		}
	}
	return m, err
}

// moveProgram keeps a server that is a program on this machine, or a container.
func (l launch) moveProgram() (Move, error) {
	dir := cmp.Or(l.file.Machine.ExpandHome(l.dir), l.file.Project)
	if path := l.env["PYTHONPATH"]; dir == "" && filepath.IsAbs(path) && l.file.Machine.Exists(path) {
		dir = path
		delete(l.env, "PYTHONPATH")
	}
	nowhere := !filepath.IsAbs(dir)
	if nowhere { // as a desktop starts its apps
		dir, _ = filepath.Abs(string(filepath.Separator))
	}
	program, err := native.FindProgram(l.spec, dir)
	if err != nil {
		return Move{}, err
	}
	line := l.args
	c, unclear := native.ParseCommand(program, line, dir)
	if errors.Is(unclear, native.ErrContainer) {
		line = l.liftVariables(line)
		l.args = line
	} else if unclear != nil {
		return Move{}, unclear
	} else if l.name, l.args = c.Name(), c.Args(); c.LoadsEnvFile() {
		return Move{}, errors.New("it has settings in a .env file, which would be lost; `mcprun install exec:PROGRAM` takes them as --env and --secret")
	} else if lacks := c.LeftBeside(); lacks != nil {
		unclear = lacks
	}
	if slices.ContainsFunc(line[:len(line)-len(l.args)], credential.InText) {
		return Move{}, errCredentialInArguments
	}
	m, err := l.keepNative("exec:" + program)
	m.Args, m.Options, m.cannotConfine = line, map[string][]string{source.OptionDir: {dir}}, unclear
	if unclear == nil {
		m.addNote("runs from a copy, which `mcprun update` renews")
	}
	return m, err
}

// liftVariables takes the credentials out of a container's -e NAME=VALUE. The
// container gets them all the same, from the environment of the command that starts it.
func (l launch) liftVariables(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args); i++ {
		name, value, ok := strings.Cut(args[i], "=")
		if ok && (args[i-1] == "-e" || args[i-1] == "--env") && (credential.Named(name) || credential.InURL(value)) {
			l.env[name], args[i] = value, name
		}
	}
	return args
}

// confine gives m the strongest confinement that can work on this machine, or says why none can.
func (c Choices) confine(m *Move, file hosts.File) error {
	isNode := strings.HasPrefix(m.Source, "npm:") || jsbuild.IsScript(m.Source) && m.Confinement == "" && m.Package != ""
	if _, err := exec.LookPath("npm"); err != nil && strings.HasPrefix(m.Source, "npm:") {
		return errors.New("npm is not on PATH, and is needed to fetch it")
	} else if _, err := native.FindUV(); err != nil && strings.HasPrefix(m.Source, "pypi:") {
		return err
	}
	switch {
	case strings.HasPrefix(m.Source, "remote:"):
		m.Confinement = "remote"
		return nil
	case isNode && (c.Native || native.IsBrowser(m.Package)):
		m.goNative()
	case m.Confinement == "":
		m.Confinement, m.mayGoNative = "wasm", isNode && m.sandboxWorks() == nil
		return nil
	}
	err := cmp.Or(m.cannotConfine, m.sandboxWorks())
	if err == nil {
		return nil
	} else if !c.Unconfined || file.Project != "" {
		reason := strings.Join(strings.Fields(err.Error()), " ")
		if file.Project == "" && !strings.Contains(reason, "--unconfined") {
			reason += ". With --unconfined it moves, and has no sandbox"
		}
		return errors.New(reason)
	}
	m.Confinement, m.Grant.Paths, m.Note = "none", nil, "keeps all of your rights, and sees its secrets"
	return nil
}

func (m *Move) sandboxWorks() error { return native.Available(len(m.Grant.Paths) > 0) }

// goNative has a Node server run as a process, which sees the system's programs with no grant.
func (m *Move) goNative() {
	m.Confinement, m.mayGoNative, m.Options = "os", false, map[string][]string{source.OptionNative: {"true"}}
}

// Wall says which confinement the server gets. Whether it runs in Wasm shows only when that is tried.
func (m Move) Wall() string {
	if m.mayGoNative {
		return "wasm, else os"
	}
	return m.Confinement
}
