package native

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// source is the folder of a draft that holds a local server's own code.
const source = "src"

// InPlace returns a program that runs unconfined where it is. Only its catalog is pinned.
func InPlace(program string, args []string, dir string) *Server {
	p := manifest.Process{Command: []string{program}, Dir: dir, Unconfined: true}
	return &Server{
		About: jsbuild.Package{Name: programName(program)}, Args: args, Program: &store.Program{Process: p},
		Notes: []string{"it runs where it is, so its tools are pinned and its code is not."},
	}
}

// A local is a server of the user's own, being copied.
type local struct {
	*Builder
	*Command
	copier
	server  *Server
	process manifest.Process
	// copied names what was, and origin is the folder that source is a copy of, or of a part of.
	copied []string
	origin string
}

// Local prepares a copy of the server that c runs.
func (b *Builder) Local(ctx context.Context, c *Command) (_ *Server, err error) {
	s := &Server{About: jsbuild.Package{Name: c.Name()}, Args: c.args}
	l := &local{Builder: b, Command: c, server: s, copier: copier{hidden: b.Store.Hidden()}, process: newProcess()}
	var py *python
	var e *environment
	if c.wants != nil {
		if e, err = b.newEnvironment(ctx, *c.wants); err == nil {
			l.draft, py, l.process, s.Lock, err = e.draft, e.python, e.process(s), e.lock, e.install(ctx)
		}
	} else if l.draft, err = b.Drafts.New(); err == nil {
		py, err = l.findRuntime(ctx)
	}
	if err != nil {
		return nil, err
	}
	done := b.Working("Copying " + c.Name())
	if err = l.copyCode(ctx); err == nil && c.venv != "" {
		err = l.copyVenv(ctx, py)
	}
	if done(); err != nil {
		return nil, err
	}
	pinned := l.draft
	if e != nil {
		pinned = filepath.Join(l.draft, source)
	}
	digest, err := store.TreeDigest(pinned)
	if s.Lock += digest + "\n"; err != nil {
		return nil, err
	}
	if err := l.setCommand(py != nil); err != nil {
		return nil, err
	}
	if py != nil {
		if err := b.compile(ctx, py, l.draft); err != nil {
			return nil, err
		}
	}
	l.describe()
	return s, b.seal(s, l.draft, l.process)
}

// findRuntime sets how the interpreter is run, and returns it if it is Python.
func (l *local) findRuntime(ctx context.Context) (py *python, err error) {
	program, err := l.runtime()
	if err != nil || program == "" {
		return nil, err
	}
	// Python and Node are run outside the sandbox to ask where their parts are. So the
	// server's own files, such as a pyvenv.cfg or a #! line, must not supply one.
	for _, own := range []string{l.project, filepath.Dir(l.venv), filepath.Dir(l.script)} {
		if program != l.Program && filepath.IsAbs(own) && !holdsHome(own) && !InSystem(own+"/x") && within(l.resolve(program), own) {
			return nil, fmt.Errorf("its interpreter %s is among its own files: use one of the system's, or name that one yourself, as in exec:INTERPRETER -- SCRIPT", program)
		}
	}
	switch name := programName(program); {
	case isPython(name):
		if py, err = askPython(ctx, l.Dir, program); err != nil {
			return nil, err
		} else if l.process = py.inVenv(); l.venv == "" {
			l.process = py.process()
			if show(&l.process, py.UserSite); exists(py.UserSite) {
				l.process.Env["PYTHONUSERBASE"] = py.UserBase
			}
			l.server.Notes = append(l.server.Notes, "it has no virtual environment, so the packages that it imports are your Python's, and are not pinned.")
		}
	case name == "node" || name == "nodejs":
		l.process, err = nodeProcess(ctx, l.Dir, program)
	default:
		program = l.resolve(program)
		l.process.Command = []string{program}
		show(&l.process, append(ownLibraries(program), program)...)
		// Java and Ruby keep the rest of themselves beside bin.
		if prefix := filepath.Dir(filepath.Dir(program)); !holdsHome(prefix) && (exists(prefix, "lib", "modules") || exists(prefix, "lib", "ruby")) {
			show(&l.process, filepath.Join(prefix, "lib"), filepath.Join(prefix, "conf"))
		}
	}
	return py, err
}

// copyCode copies a project whole. Of a folder that is no project, it takes
// only the program, and the files that it could import.
func (l *local) copyCode(ctx context.Context) (err error) {
	if err := os.Mkdir(filepath.Join(l.draft, source), 0o700); err != nil {
		return err
	}
	var files []string
	switch top, _, _ := strings.Cut(l.module, "."); {
	case l.project != "" && (l.script == "" || within(l.script, l.project) || within(l.script, l.venv)):
		l.origin, l.copied = l.project, []string{l.project}
		if outer, _, hoisted := strings.Cut(l.project, "/node_modules/"); hoisted && !exists(l.project, "node_modules") {
			l.origin, l.copied = outer, []string{outer + "/node_modules"}
			return l.tree(ctx, outer+"/node_modules", source+"/node_modules", true)
		}
		return l.tree(ctx, l.project, source, false)
	case l.interpreter == "":
		l.script = l.resolve(l.Program)
		l.origin, files = filepath.Dir(l.script), []string{l.script}
		for _, library := range ownLibraries(l.script) {
			l.process.Env["LD_LIBRARY_PATH"], l.copied = app+"/lib", append(l.copied, library)
			err = errors.Join(err, l.file(library, "lib/"+filepath.Base(library)))
		}
	case l.module != "" && (exists(l.Dir, top) || exists(l.Dir, top+".py")):
		l.origin = l.resolve(l.Dir)
		files = importable(l.origin, ".py", top)
	case l.script != "" && !within(l.script, l.venv):
		l.origin = filepath.Dir(l.script)
		files = importable(l.origin, filepath.Ext(l.script), filepath.Base(l.script))
	}
	if note := leftBeside(l.origin, files); note != "" && l.interpreter != "" {
		l.server.Notes = append(l.server.Notes, note)
	}
	for _, file := range files {
		if l.copied = append(l.copied, file); isFile(file) {
			err = errors.Join(err, l.file(file, filepath.Join(source, filepath.Base(file))))
		} else {
			err = errors.Join(err, l.tree(ctx, file, filepath.Join(source, filepath.Base(file)), filepath.Base(file) == "node_modules"))
		}
	}
	return err
}

// copyVenv copies a virtual environment to the top of the draft, and points what
// is installed there as editable at the copy of the project.
func (l *local) copyVenv(ctx context.Context, py *python) error {
	if !within(l.venv, l.project) {
		l.copied = append(l.copied, l.venv)
	}
	for _, dir := range []string{"lib", "bin", "share"} {
		if exists(l.venv, dir) {
			if err := l.tree(ctx, filepath.Join(l.venv, dir), dir, true); err != nil {
				return err
			}
		}
	}
	root, err := os.OpenRoot(l.draft)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range pathFiles(l.draft, l.project) {
		name := file[len(l.draft)+1:]
		err = errors.Join(err, root.WriteFile(name, bytes.ReplaceAll(readIn(root, name), []byte(l.project), []byte(app+"/"+source)), 0o600))
	}
	config, _ := os.ReadFile(filepath.Join(l.venv, "pyvenv.cfg"))
	return errors.Join(err, root.Symlink("lib", "lib64"), py.adopt(l.draft, bytes.Contains(config, []byte("include-system-site-packages = true"))))
}

// pathFiles returns the files by which a virtual environment imports from a project.
func pathFiles(venv, project string) (found []string) {
	sites, _ := os.ReadDir(filepath.Join(venv, "lib"))
	for _, site := range sites {
		dir := filepath.Join(venv, "lib", site.Name(), "site-packages")
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); project != "" && entry.Type().IsRegular() && (strings.HasSuffix(name, ".pth") || strings.HasPrefix(name, "__editable__")) {
				if text, _ := os.ReadFile(filepath.Join(dir, name)); bytes.Contains(text, []byte(project)) {
					found = append(found, filepath.Join(dir, name))
				}
			}
		}
	}
	return found
}

// guest returns where the sandbox has the copy of a file.
func (l *local) guest(file string) string {
	base, dir := l.origin, app+"/"+source
	if within(file, l.venv) {
		base, dir = l.venv, app
	}
	inner, _ := filepath.Rel(base, file)
	return path.Join(dir, filepath.ToSlash(inner))
}

func (l *local) setCommand(isPython bool) error {
	p := &l.process
	if l.entryCode != "" {
		p.Command = append(p.Command, "-c", l.entryCode)
	} else if file := filepath.Join(l.draft, "bin", l.entry); l.entry != "" && !isFile(file) {
		return fmt.Errorf("its environment has no program named %.40q", l.entry)
	} else if l.entry != "" {
		if isELF(file) {
			p.Command = nil
		}
		p.Command = append(p.Command, app+"/bin/"+l.entry)
	}
	if p.Command = append(p.Command, l.options...); l.module != "" {
		p.Command = append(p.Command, "-m", l.module)
	} else if l.script != "" {
		p.Command = append(p.Command, l.guest(l.script))
	}
	if isPython && (l.module != "" || l.wants != nil) {
		p.Env["PYTHONPATH"] = app + "/" + source + ":" + app + "/" + source + "/src"
	}
	if l.project != "" && within(l.resolve(l.Dir), l.project) && exists(l.draft, strings.TrimPrefix(l.guest(l.resolve(l.Dir)), app)) {
		p.Dir = l.guest(l.resolve(l.Dir))
	}
	return nil
}

func (l *local) describe() {
	s := l.server
	code, readme := readSource(filepath.Join(l.draft, source))
	s.Survey = jsbuild.SurveyText(code, readme, l.Name())
	if !s.Browser && IsBrowser(string(code)) {
		s.Browser = true
		l.showBrowsers(&l.process)
	}
	const enough = 6
	names := func(all []string) string {
		if len(all) > enough {
			all = append(all[:enough:enough], fmt.Sprintf("and %d more", len(all)-enough))
		}
		return strings.Join(all, ", ")
	}
	if len(l.copied) > 0 {
		s.Notes = slices.Insert(s.Notes, 0, fmt.Sprintf("it runs from, and can read, a copy of %s (%s, %s). A change takes effect with `mcprun update`.",
			names(l.copied), term.Count(l.files, "file"), humanize.Bytes(uint64(l.size))))
	}
	if len(l.leftOut) > 0 {
		s.Notes = append(s.Notes, "the copy has no hidden files or keys, such as "+names(lists.Union(l.leftOut, nil))+". Give it such values with --env or --secret.")
	}
}
