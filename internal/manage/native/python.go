package native

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// A python is one of the user's interpreters, outside any virtual environment.
type python struct {
	Program, Prefix string
	// Version is MAJOR.MINOR.
	Version string
	// UserSite is where pip puts packages for this user, below UserBase.
	UserBase, UserSite string
}

// With these options Python reads no .pth file, and so runs no package's code.
var isolated = []string{"-I", "-S"}

// askPython finds the interpreter behind a name, a shim or a virtual environment's link.
func askPython(ctx context.Context, dir, program string) (*python, error) {
	const question = `import json, os, site, sys
print(json.dumps({"Program": os.path.realpath(getattr(sys, "_base_executable", sys.executable)), "Prefix": os.path.realpath(sys.base_prefix),
  "Version": "%d.%d" % sys.version_info[:2], "UserBase": site.getuserbase(), "UserSite": site.getusersitepackages()}))`
	answer, err := output(ctx, dir, program, append(isolated, "-c", question)...)
	py := new(python)
	if err == nil {
		err = json.Unmarshal([]byte(answer), py)
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not work as Python 3: %w", program, err)
	}
	return py, nil
}

// venvHome returns the interpreter that a virtual environment was made from.
func venvHome(venv string) (string, error) {
	config, err := os.ReadFile(filepath.Join(venv, "pyvenv.cfg"))
	if err != nil {
		return "", err
	}
	home := regexp.MustCompile(`(?m)^home\s*=\s*(.*?)\s*$`).FindSubmatch(config)
	version := regexp.MustCompile(`(?m)^version(?:_info)?\s*=\s*(\d+\.\d+)`).FindSubmatch(config)
	if home != nil && version != nil {
		for _, name := range []string{"python" + string(version[1]), "python3", "python", "python.exe"} {
			if program := filepath.Join(string(home[1]), name); isFile(program) {
				return program, nil
			}
		}
	}
	return "", fmt.Errorf("the Python that %s was made with is gone: make that environment again", venv)
}

// process returns how to run py. It sees its whole prefix only if that is named for its
// version, as uv's and pyenv's are: ~/.local or conda's holds the user's own files too.
func (py *python) process() manifest.Process {
	p := newProcess()
	p.Command = []string{py.Program}
	p.Env["PYTHONUNBUFFERED"], p.Env["PYTHONDONTWRITEBYTECODE"] = "1", "1"
	if strings.Contains(filepath.Base(py.Prefix), py.Version+".") && within(py.Program, py.Prefix) && !exists(py.Prefix, "conda-meta") {
		show(&p, py.Prefix)
	} else {
		show(&p, py.Program, filepath.Join(py.Prefix, "lib"), filepath.Join(py.Prefix, "lib64"), filepath.Join(py.Prefix, "share", "zoneinfo"))
	}
	return p
}

// scriptsDir is the folder of a virtual environment that holds its programs.
func scriptsDir() string {
	if runtime.GOOS == "windows" {
		return "Scripts"
	}
	return "bin"
}

// inVenv returns how to run py in the virtual environment at the top of a draft.
func (py *python) inVenv() manifest.Process {
	p, bin := py.process(), app+"/"+scriptsDir()
	if p.Command = []string{bin + "/python"}; runtime.GOOS == "windows" {
		p.Command[0] += ".exe"
	}
	p.Env["PATH"], p.Env["VIRTUAL_ENV"] = bin+":"+systemPath, app
	return p
}

// adopt points a virtual environment straight at py, past links that the sandbox lacks.
func (py *python) adopt(venv string, systemPackages bool) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	config := fmt.Sprintf("home = %s\nversion_info = %s\ninclude-system-site-packages = %t\nrelocatable = true\n", filepath.Dir(py.Program), py.Version, systemPackages)
	root, err := os.OpenRoot(venv) // a build may have left links in it
	if err != nil {
		return err
	}
	defer root.Close()
	err = errors.Join(root.MkdirAll("bin", 0o700), root.WriteFile("pyvenv.cfg", []byte(config), 0o600))
	for _, name := range []string{"bin/python", "bin/python3", "bin/python" + py.Version} {
		err = errors.Join(err, root.RemoveAll(name), root.Symlink(py.Program, name))
	}
	return err
}

// compile writes the bytecode of a draft, which is read-only when it runs. It is
// made in the sandbox where there is one, since it writes wherever a link leads.
func (b *Builder) compile(ctx context.Context, py *python, draft string) error {
	defer b.Working("Compiling its Python")()
	// Packages hold files for other versions of Python, and so the status says nothing.
	command := func(dir string) []string {
		const script = `import compileall, py_compile, re, sys
compileall.compile_dir(sys.argv[1], quiet=2, workers=0, rx=re.compile(r"[/\\]tests[/\\]"), ddir=sys.argv[2],
  invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)`
		return append(isolated, "-W", "ignore", "-c", script, dir, app)
	}
	if Available(false) != nil {
		_, err := output(ctx, filepath.Dir(draft), py.Program, command(draft)...)
		return err
	}
	p := py.process()
	p.Command = append(p.Command, command(jobHome)...)
	return b.job(ctx, p, draft, nil)
}

// entryCode returns the Python that runs an entry point such as "pkg.cli:main".
func entryCode(name, entry string) (string, error) {
	match := regexp.MustCompile(`^([\w.]+)\s*:\s*([\w.]+)\s*(\[.*\])?$`).FindStringSubmatch(strings.TrimSpace(entry))
	if match == nil {
		return "", fmt.Errorf("its command %.40q has the entry point %.80q, which is not MODULE:FUNCTION", name, entry)
	}
	first, _, _ := strings.Cut(match[2], ".")
	// With -c, Python would look for modules in the working folder first.
	return fmt.Sprintf("import sys; sys.path[:] = filter(None, sys.path); sys.argv[0] = %+q; from %s import %s; sys.exit(%s())", name, match[1], first, match[2]), nil
}
