package jsbuild

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/state/credential"
)

// A script is a server's file on the user's disk. Its author may be a stranger, and
// what the builder copies passes no gate, so it gets only what its project holds.
type script struct {
	// project is the outermost folder around it that has a package.json or a
	// repository and is not the user's home, or else its own.
	project string
	// folder is its own, which may be a hidden one, as in .cursor/server.js.
	folder string
	// inHome is set if that is the home itself, whose folders are not the script's.
	inHome bool
	// private is mcprun's own folder.
	private string
	// scratch is where the packages that are not installed beside it are fetched to.
	scratch string
}

// IsScript reports whether a file's name is that of a program in JavaScript or TypeScript.
func IsScript(name string) bool { return isCode(strings.ToLower(name)) }

// OpenScript returns the server whose main file that is. Nothing in the folder
// private is taken for it. Close the result.
func OpenScript(file, private string) (*Fetched, error) {
	real, err := places.EvalLinks(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist", file)
	} else if err != nil {
		return nil, err
	}
	folder := filepath.Dir(real)
	home, _ := os.UserHomeDir()
	home, _ = places.EvalLinks(home)
	private, _ = places.EvalLinks(private)
	holdsHome := func(dir string) bool {
		_, ok := below(slashed(dir), slashed(home))
		return ok || dir == filepath.Dir(dir)
	}
	f := &Fetched{Server: Server{Loose: true, script: &script{project: folder, folder: folder, inHome: holdsHome(folder), private: private}}, Package: new(Package)}
	for dir := folder; !holdsHome(dir); dir = filepath.Dir(dir) {
		if exists(dir, PackageFile) || exists(dir, "deno.json") || exists(dir, "deno.jsonc") {
			f.script.project, f.Dir = dir, cmp.Or(f.Dir, dir)
		} else if exists(dir, ".git") {
			f.script.project = dir
		}
	}
	f.Dir = cmp.Or(f.Dir, folder)
	f.Entry, _ = filepath.Rel(f.Dir, real)
	if p, err := ReadPackage(f.Dir); err == nil {
		main, _ := FindEntry(f.Dir)
		isMain := func(name string) bool { return filepath.Join(f.Dir, name) == real }
		if slices.ContainsFunc([]string{main, p.Program(), p.Main}, isMain) {
			f.Package, f.Loose = p, false
		}
	} else if !os.IsNotExist(err) {
		return nil, err
	}
	f.Package.Name = cmp.Or(f.Package.Name, scriptName(real))
	f.script.scratch, err = scratchDir()
	return f, err
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// scriptName returns the last name in a path that says more than "server" or "src" does.
func scriptName(file string) string {
	name := strings.TrimSuffix(file, filepath.Ext(file))
	for slices.Contains(strings.Fields("index server main cli mcp mcp-server stdio app src dist build lib bin out"), filepath.Base(name)) && name != filepath.Dir(name) {
		name = filepath.Dir(name)
	}
	return filepath.Base(name)
}

// refusal says why a file or folder whose links are resolved is not copied, or is "".
func (s *script) refusal(file string) string {
	file = slashed(file)
	relative, inside := below(slashed(s.project), file)
	if _, isPrivate := below(slashed(s.private), file); isPrivate && s.private != "" {
		return "it belongs to mcprun"
	}
	switch extension := path.Ext(file); {
	case strings.Contains(file+"/", "/node_modules/"):
		return ""
	case !inside || s.inHome && strings.Contains(relative, "/"):
		return "it is outside the script's project"
	case s.isHidden(file):
		return "it is hidden"
	case extension != "" && !isCode(file) && (extension == ".pem" || credential.Named(path.Base(file))):
		return "it may hold a credential"
	}
	return ""
}

// isHidden reports whether the way from the script to a file leads through a hidden name.
func (s *script) isHidden(file string) bool {
	way, _ := filepath.Rel(s.folder, native(file))
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(way), "/"), func(name string) bool { return strings.Trim(name, ".") != "" && name[0] == '.' })
}
