package native

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// UVOptions are those of `uv run`, uvx and `pipx run` that matter to a server.
type UVOptions struct {
	With                             []string
	From, Python, Directory, Project string
	NoProject, Module                bool
}

// Read takes the options off the front of args.
func (o *UVOptions) Read(runner string, args []string) (rest []string, _ error) {
	harmless := regexp.MustCompile(`^(-[qvns]+|--(quiet|verbose|frozen|locked|no-sync|no-dev|script|refresh|no-cache|offline|isolated|native-tls|system-certs|no-progress|no-env-file|active))$`)
	var with, ignored string
	valued := map[string]*string{
		"--with": &with, "-w": &with, "--from": &o.From, "--spec": &o.From, "--python": &o.Python, "-p": &o.Python,
		"--directory": &o.Directory, "--project": &o.Project, "--refresh-package": &ignored, "--link-mode": &ignored, "--color": &ignored,
	}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option, value, joined := strings.Cut(args[0], "=")
		switch args = args[1:]; {
		case option == "--":
			return args, nil
		case option == "--no-project":
			o.NoProject = true
		case option == "-m" || option == "--module":
			o.Module = true
		case valued[option] != nil && (joined || len(args) > 0):
			if !joined {
				value, args = args[0], args[1:]
			}
			if *valued[option] = value; valued[option] == &with && strings.ContainsAny(value, "<>=[") {
				o.With = append(o.With, value)
			} else if valued[option] == &with {
				o.With = append(o.With, strings.Split(value, ",")...)
			}
		case !harmless.MatchString(option):
			return nil, fmt.Errorf("it gives %s the option %s, which mcprun cannot follow", runner, option)
		}
	}
	return args, nil
}

// pythonNeeds is what a project or a script says that it needs.
type pythonNeeds struct {
	Python       string            `toml:"requires-python"`
	Dependencies []string          `toml:"dependencies"`
	Scripts      map[string]string `toml:"scripts"`
}

// readUV reads the arguments of `uv run`. A project's own environment is taken if
// it has all that is asked for; otherwise one is made, as uv would.
func (c *Command) readUV(args []string) (err error) {
	var o UVOptions
	if args, err = o.Read("uv", args); err != nil {
		return err
	} else if len(args) == 0 || args[0] != "run" {
		return errors.New("of uv's commands, only `uv run` starts a local server: for a package, install pypi:PACKAGE")
	}
	if args, err = o.Read("uv run", args[1:]); err != nil {
		return err
	} else if len(args) == 0 {
		return errors.New("it names nothing for `uv run` to run")
	}
	c.Dir = c.resolve(o.Directory)
	for dir := c.resolve(o.Project); c.project == "" && !o.NoProject && !holdsHome(dir); dir = filepath.Dir(dir) {
		if exists(dir, "pyproject.toml") {
			c.project = dir
		}
	}
	switch {
	case o.Module:
		err = c.readInterpreter("python", append([]string{"-m"}, args...))
	case isPython(args[0]):
		err = c.readInterpreter("python", args[1:])
	case strings.HasSuffix(args[0], ".py") || filepath.Base(args[0]) != args[0]:
		err = c.readInterpreter("python", args)
	default:
		c.interpreter, c.entry, c.args = "python", args[0], args[1:]
		// As in `mcp run server.py`.
		if at := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasSuffix(arg, ".py") && isFile(c.resolve(arg)) }); at >= 0 {
			c.script, c.options, c.args = c.resolve(c.args[at]), c.args[:at], c.args[at+1:]
		}
	}
	if err != nil {
		return err
	}
	return c.chooseEnvironment(o)
}

func (c *Command) chooseEnvironment(o UVOptions) error {
	needs, inline, err := scriptNeeds(c.script)
	if err != nil {
		return err
	}
	c.wants = &Wants{}
	if !inline && c.project != "" {
		if venv := filepath.Join(c.project, ".venv"); len(o.With) == 0 && exists(venv, "pyvenv.cfg") && (c.entry == "" || isFile(venv, "bin", c.entry)) {
			c.venv, c.wants = c.resolve(venv), nil
			return nil
		}
		if needs, c.wants.Constraints, err = projectNeeds(c.project); err != nil {
			return err
		}
	}
	c.wants.Python, c.wants.Requirements = cmp.Or(o.Python, needs.Python), slices.Concat(needs.Dependencies, o.With)
	for _, text := range c.wants.Requirements {
		if _, err := CheckRequirement(text); err != nil {
			return fmt.Errorf("%w. To use what uv itself installs, first run `uv sync` in its project", err)
		}
	}
	if entry := needs.Scripts[c.entry]; entry != "" {
		c.entryCode, err = entryCode(c.entry, entry)
	}
	if err == nil {
		_, err = FindUV()
	}
	return err
}

// scriptNeeds reads the block in which a script names its dependencies (PEP 723).
func scriptNeeds(script string) (needs pythonNeeds, found bool, _ error) {
	if script == "" {
		return needs, false, nil
	}
	text, err := readText(script)
	block := regexp.MustCompile(`(?m)^# /// script\n((?:#(?: .*)?\n)+?)# ///$`).FindStringSubmatch(text)
	if err != nil || block == nil {
		return needs, false, err
	}
	if _, err := toml.Decode(regexp.MustCompile(`(?m)^# ?`).ReplaceAllString(block[1], ""), &needs); err != nil {
		return needs, false, fmt.Errorf("the script block of %s: %w", script, err)
	}
	return needs, true, nil
}

// projectNeeds reads pyproject.toml, which uv would run code to do, and the versions in uv.lock.
func projectNeeds(dir string) (_ pythonNeeds, constraints []string, _ error) {
	var project struct {
		Project pythonNeeds
		Tool    struct {
			UV struct{ Sources map[string]any }
		}
	}
	var lock struct {
		Package []struct {
			Name, Version string
			Source        struct{ Registry string }
		}
	}
	for name, into := range map[string]any{"pyproject.toml": &project, "uv.lock": &lock} {
		text, err := readText(filepath.Join(dir, name))
		if err == nil {
			_, err = toml.Decode(text, into)
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return pythonNeeds{}, nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
	}
	if len(project.Tool.UV.Sources) > 0 { // a package of the same name on PyPI would be someone else's
		return pythonNeeds{}, nil, fmt.Errorf("its project takes packages from other places than an index: first run `uv sync` in %s", dir)
	}
	versions := map[string]int{}
	for _, p := range lock.Package {
		versions[p.Name]++
	}
	for _, p := range lock.Package {
		if versions[p.Name] == 1 && p.Source.Registry != "" {
			constraints = append(constraints, p.Name+"=="+p.Version)
		}
	}
	return project.Project, constraints, nil
}

func readText(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}
