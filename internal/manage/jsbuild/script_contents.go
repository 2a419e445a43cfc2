package jsbuild

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
)

var (
	locates     = lazy.Regexp(`__dirname|import\.meta`)
	pathPhrase  = lazy.Regexp(`\b(?:join|resolve|URL)\((?:[^();]|\([^()]*(?:\([^()]*\))?\)){1,200}|(?:__dirname|import\.meta\.dir\w*)\s*[+}][^,;)\n]*`)
	pathLiteral = lazy.Regexp("[\"'`}]([\\w./@ -]+)[\"'`$]")
)

// namedPaths returns what code seems to look for beside itself, as in join(__dirname, "data", name).
func namedPaths(code []byte) (names []string) {
	if !locates().Match(code) {
		return nil
	}
	for _, phrase := range pathPhrase().FindAll(code, -1) {
		name := "."
		for _, literal := range pathLiteral().FindAllSubmatch(phrase, -1) {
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
