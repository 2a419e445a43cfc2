package jsbuild

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/state/credential"
)

// A script is a server's file on the user's disk. Its author may be a stranger, and
// what the builder copies passes no gate, so it gets only what its project holds.
type script struct {
	// project is the outermost folder around it that has a package.json or a
	// repository and is not the user's home, or else its own.
	project string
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
	f := &Fetched{Server: Server{Loose: true, script: &script{project: folder, inHome: holdsHome(folder), private: private}}, Package: new(Package)}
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
	case isHidden(relative):
		return "it is hidden"
	case extension != "" && !isCode(file) && (extension == ".pem" || credential.Named(path.Base(file))):
		return "it may hold a credential"
	}
	return ""
}

var (
	locates     = regexp.MustCompile(`__dirname|import\.meta`)
	pathPhrase  = regexp.MustCompile(`\b(?:join|resolve|URL)\((?:[^();]|\([^()]*(?:\([^()]*\))?\)){1,200}|(?:__dirname|import\.meta\.dir\w*)\s*[+}][^,;)\n]*`)
	pathLiteral = regexp.MustCompile("[\"'`}]([\\w./@ -]+)[\"'`$]")
)

// namedPaths returns what code seems to look for beside itself, as in join(__dirname, "data", name).
func namedPaths(code []byte) (names []string) {
	if !locates.Match(code) {
		return nil
	}
	for _, phrase := range pathPhrase.FindAll(code, -1) {
		name := "."
		for _, literal := range pathLiteral.FindAllSubmatch(phrase, -1) {
			if name = path.Join(name, string(literal[1])); strings.Trim(name, "./") != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// addNamed adds the data that a script's own code names. The rest of its folder may be private.
func (c *contents) addNamed(u *unit) {
	names := namedPaths(u.content)
	for i, name := range names {
		for _, dir := range []string{path.Dir(u.path), c.dir} {
			file := path.Join(dir, name)
			info, err := os.Lstat(native(file))
			_, inside := below(c.base, file)
			switch real, _ := places.EvalLinks(native(file)); {
			case err != nil || !inside || real != native(file) || c.dependencyOf(file+"/") != "":
			case info.Mode().IsRegular():
				c.add(file, info)
			case i+1 == len(names) || !strings.HasPrefix(names[i+1], name+"/") || !exists(native(dir), names[i+1]):
				c.walk(file, c.add)
			}
		}
	}
}

// carry notes one of a script's own files, and reports whether it may be copied.
func (c *contents) carry(file string) bool {
	if c.script == nil || !c.isAuthors(file) {
		return true
	} else if why := c.script.refusal(native(file)); why != "" {
		c.leftOut = append(c.leftOut, fmt.Sprintf("%.200s (%s)", c.label(file), why))
		return false
	}
	if !isCode(file) && !isDeclaration(file) && path.Base(file) != PackageFile {
		c.carried = append(c.carried, c.label(file))
	}
	return true
}

// otherRuntime returns the code that gives a file the common parts of Deno's or
// Bun's global. A file that asks which runtime it is on gets the true answer.
func otherRuntime(code []byte) (prelude string) {
	for _, name := range []string{"Deno", "Bun"} {
		if !strings.Contains(string(code), name+".") {
			continue
		}
		compact := jsload.Compact(jsload.Source(slices.Clone(code)))
		uses, asks := `(^|[^\w$.'"/ ]|(await|return|of|new) )`+name+`\.\w`, `(typeof |globalThis\.|const |let |var |import |as )`+name+`\b`
		if regexp.MustCompile(uses).Match(compact) && !regexp.MustCompile(asks).Match(compact) {
			prelude += fmt.Sprintf("var %s = mcprunGuest.otherRuntime(%[1]q);", name)
		}
	}
	return prelude
}
