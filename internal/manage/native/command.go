package native

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// A Command is a local server's command line, taken apart.
type Command struct {
	// Program is the full path of what the user named, and Dir where they would start it.
	Program, Dir string

	// interpreter runs script, or Python's module, with options. A binary has none.
	interpreter    string
	options        []string
	script, module string
	// args are the server's own.
	args []string
	// venv is the virtual environment that it runs in, and project the folder of its code.
	venv, project string
	// wants, if set, is the environment that uv would make for it.
	wants *Wants
	// entry is a program of the environment's that runs it. entryCode stands in for one that the project would install.
	entry, entryCode string
}

var (
	isPython      = regexp.MustCompile(`^(python|pypy)[\d.]*$`).MatchString
	isInterpreter = regexp.MustCompile(`^((python|pypy|ruby|perl|php|lua)[\d.]*|node|nodejs|bun|deno|java|dotnet|sh|bash|dash|zsh)$`).MatchString
)

func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

// ErrContainer is why a container cannot be confined.
var ErrContainer = errors.New("it runs in a container, which mcprun cannot look into or confine")

// FindProgram returns the full path of a program, looking on PATH for a bare name.
func FindProgram(program, dir string) (string, error) {
	if program == "" {
		return "", errors.New("exec: needs a program, as in exec:./server or exec:python3 -- server.py")
	}
	if strings.HasPrefix(program, "~") {
		located, err := manifest.ParsePathGrant(program, false)
		if err != nil {
			return "", err
		}
		program = located.Path
	} else if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(dir, program)
	}
	found, err := exec.LookPath(program)
	switch {
	case err == nil:
		return filepath.Abs(found)
	case !filepath.IsAbs(program):
		return "", fmt.Errorf("the program %s is not on PATH", program)
	case !exists(program):
		return "", fmt.Errorf("the program %s does not exist", program)
	}
	return "", fmt.Errorf("%s is not a program that you may run: make it executable, or name its interpreter, as in exec:python3 -- FILE", program)
}

// ParseCommand works out what a command line runs. It reads files, and runs nothing.
func ParseCommand(program string, args []string, dir string) (c *Command, err error) {
	c = &Command{Dir: dir, args: args}
	if c.Program, err = FindProgram(program, dir); err != nil {
		return nil, err
	}
	switch name := programName(c.Program); {
	case slices.Contains([]string{"docker", "podman", "nerdctl"}, name):
		return nil, ErrContainer
	case slices.Contains([]string{"uvx", "pipx"}, name):
		return nil, fmt.Errorf("%s fetches code each time it starts: install pypi:PACKAGE instead", name)
	case slices.Contains([]string{"npx", "bunx", "pnpx"}, name):
		return nil, fmt.Errorf("%s fetches code each time it starts: install npm:PACKAGE instead", name)
	case slices.Contains([]string{"go", "cargo", "npm", "pnpm", "yarn", "poetry", "pipenv", "pdm", "conda", "mvn", "gradle", "make", "env", "sudo", "ssh", "wsl"}, name):
		return nil, fmt.Errorf("%s only builds or starts another program: name that one instead", name)
	case name == "uv":
		err = c.readUV(args)
	case isInterpreter(name):
		err = c.readInterpreter(c.Program, args)
	default:
		err = c.readScript(c.Program)
	}
	if err == nil && c.project == "" {
		c.project = c.findProject()
	}
	return c, err
}

func (c *Command) resolve(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// venvOf returns the virtual environment that has a program, or "".
func venvOf(program string) string {
	if venv := filepath.Dir(filepath.Dir(program)); exists(venv, "pyvenv.cfg") {
		venv, _ = filepath.EvalSymlinks(venv)
		return venv
	}
	return ""
}

// readInterpreter finds the script or the module among an interpreter's arguments.
func (c *Command) readInterpreter(program string, args []string) error {
	name := programName(program)
	if c.interpreter = program; isPython(name) && c.venv == "" {
		c.venv = venvOf(program)
	}
	for i, arg := range args {
		switch c.options, c.args = args[:i], args[i+1:]; {
		case arg == "-m" && isPython(name) && i+1 < len(args):
			c.module, c.args = args[i+1], args[i+2:]
			return nil
		case arg == "-c" || arg == "-e" || arg == "--eval" || arg == "-lc":
			return fmt.Errorf("it gives %s its code on the command line, so nothing shows which files it needs: save that as a script", name)
		case strings.HasPrefix(arg, "--env-file"):
			return errors.New("it has settings in an --env-file, which would be lost: give them with --env and --secret")
		case strings.HasPrefix(arg, "-"):
		case isFile(c.resolve(arg)):
			c.script = c.resolve(arg)
			return nil
		case filepath.Ext(arg) != "" && (i == 0 || !strings.HasPrefix(args[i-1], "-") || i == len(args)-1):
			return fmt.Errorf("its script %s does not exist", c.resolve(arg))
		}
	}
	return fmt.Errorf("it names no script for %s: put that after --", name)
}

// readScript finds the interpreter of a program that starts with #!.
func (c *Command) readScript(program string) (err error) {
	program = c.resolve(program)
	start := head(program)
	line, isScript := strings.CutPrefix(strings.SplitN(start, "\n", 2)[0], "#!")
	words := strings.Fields(line)
	if len(words) > 0 && programName(words[0]) == "env" {
		words = slices.DeleteFunc(words[1:], func(word string) bool { return word == "-S" })
	}
	if venv := venvOf(program); venv != "" && isScript && strings.Contains(start, "python") {
		words = []string{filepath.Join(venv, "bin", "python")}
	}
	if !isScript || len(words) == 0 {
		return nil
	}
	if c.interpreter, err = FindProgram(words[0], c.Dir); err != nil {
		return fmt.Errorf("%s cannot be run: %w", program, err)
	} else if programName(c.interpreter) == "uv" {
		return c.readUV(slices.Concat(words[1:], []string{program}, c.args))
	} else if isPython(programName(c.interpreter)) {
		c.venv = venvOf(c.interpreter)
	}
	c.script, c.options = program, words[1:]
	return nil
}

// findProject returns the folder that holds all of the server's code, or "" if it is a loose file.
func (c *Command) findProject() string {
	var candidates []string
	switch top, _, _ := strings.Cut(c.module, "."); {
	case c.interpreter == "" || c.script+c.module == "":
	case c.module != "" && (exists(c.Dir, top) || exists(c.Dir, top+".py")):
		candidates = []string{c.resolve(c.Dir)}
	case c.module != "" || within(c.script, c.venv):
		if c.venv != "" && len(pathFiles(c.venv, filepath.Dir(c.venv))) > 0 { // it is installed there as editable
			candidates = []string{filepath.Dir(c.venv)}
		}
	default:
		dir := filepath.Dir(c.script)
		candidates = []string{dir, filepath.Dir(dir), filepath.Dir(filepath.Dir(dir))}
	}
	markers := []string{"Gemfile", "composer.json", "pyproject.toml", "setup.py", "requirements.txt", "package.json", "deno.json"}
	if c.script != "" && strings.HasSuffix(c.script, ".dll") {
		markers = []string{strings.TrimSuffix(filepath.Base(c.script), ".dll") + ".runtimeconfig.json"}
	}
	for _, dir := range candidates {
		if !holdsHome(dir) && slices.ContainsFunc(markers, func(marker string) bool { return exists(dir, marker) }) {
			return dir
		}
	}
	return ""
}

// holdsHome reports whether a folder is too wide to be one program's.
func holdsHome(dir string) bool {
	home, _ := os.UserHomeDir()
	if target, err := filepath.EvalSymlinks(home); err == nil {
		home = target
	}
	return within(home, dir) || filepath.Dir(filepath.Dir(dir)) == filepath.Dir(dir)
}

// Inside returns an error unless all that would be copied for c is in dir.
func (c *Command) Inside(dir string) error {
	own := []string{c.script, c.venv, c.project}
	if c.interpreter == "" {
		own = append(own, c.resolve(c.Program))
	} else if base, err := c.runtime(); err != nil {
		return err
	} else if onPath, _ := FindProgram(filepath.Base(base), ""); c.wants == nil && !InSystem(base) && c.resolve(onPath) != c.resolve(base) {
		// It is run outside the sandbox, to ask where its libraries are.
		return fmt.Errorf("its interpreter %s is neither the system's nor on your PATH, and a project's file may name no other", base)
	}
	if c.module != "" {
		own = append(own, c.resolve(c.Dir))
	}
	for _, path := range own {
		if path != "" && !within(path, dir) {
			return fmt.Errorf("%s is outside the project, whose file may name only its own programs", path)
		}
	}
	return nil
}

// runtime returns the interpreter that is outside any virtual environment.
func (c *Command) runtime() (string, error) {
	if c.venv != "" {
		return venvHome(c.venv)
	}
	return c.interpreter, nil
}

// Args returns the server's own arguments.
func (c *Command) Args() []string { return c.args }

// LoadsEnvFile reports whether the server seems to take settings from a .env, which its copy lacks.
func (c *Command) LoadsEnvFile() bool {
	dir := c.project
	if dir == "" && c.script != "" {
		dir = filepath.Dir(c.script)
	}
	if dir == "" || !isFile(dir, ".env") {
		return false
	}
	code, _ := os.ReadFile(c.script)
	if c.project != "" {
		code, _ = readSource(dir)
	}
	return regexp.MustCompile(`dotenv|env_file|\.env["']`).Match(code)
}

// Name returns what the server is called.
func (c *Command) Name() string {
	name := filepath.Base(c.Program)
	if c.module != "" {
		name, _, _ = strings.Cut(c.module, ".")
	} else if c.entry != "" || c.script != "" {
		name = filepath.Base(cmp.Or(c.script, c.entry))
	}
	name = strings.TrimSuffix(name, filepath.Ext(name))
	if c.script != "" && slices.Contains([]string{"server", "main", "index", "app", "cli", "run", "__main__"}, name) {
		if name = filepath.Base(filepath.Dir(c.script)); c.project != "" {
			name = filepath.Base(c.project)
		}
	}
	return name
}

// Identity names the server, whatever its arguments.
func (c *Command) Identity() string {
	if c.script != "" || c.interpreter == "" {
		return cmp.Or(c.script, c.Program)
	}
	return cmp.Or(c.project, c.venv, c.Program) + " " + c.module + c.entry
}
