package jsbuild

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

const (
	// maxText and maxBinary keep a module within the size of a package's: text
	// shrinks to a sixth or less, and other data may not shrink at all.
	maxText   = 384 << 20
	maxBinary = 64 << 20
	// maxTreeFiles leaves room for line tables, and for the platform.
	maxTreeFiles = jspack.MaxFiles - 10_000
	// textSuffix names the code that stands for a file which is imported as a string.
	textSuffix = ".text.cjs"
)

// contents is the tree that a module carries.
type contents struct {
	*layout
	// files holds the archive's files by name.
	files        map[string][]byte
	text, binary int
	// leftOut has a phrase for each file that did not fit.
	leftOut []string
	// carried names the data files of a script's own.
	carried []string
	// withTypes is set if the server may run TypeScript's compiler, to which declarations are data.
	withTypes bool
}

// gather takes what the trace reached, and then the rest of each package, since a
// server may load or read any of it by a name that it works out.
func gather(ctx context.Context, l *layout) (*contents, error) {
	c := &contents{layout: l, files: map[string][]byte{}}
	reached := map[string]bool{}
	for _, u := range l.units {
		name := l.nameOf(u.path)
		if len(name) > jspack.MaxNameLength-len(jspack.LinesFolder+textSuffix)-1 {
			return nil, fmt.Errorf("the path of %.100s… is too long", name)
		}
		if c.keep(name, u.content); u != l.units[0] {
			c.carry(u.path) // the trace reaches only what may be copied
		}
		if u.isText {
			c.keep(name+textSuffix, []byte("module.exports = "+quote(string(u.content))))
		} else if u.lines != nil {
			c.files[path.Join(jspack.LinesFolder, name)], _ = json.Marshal(u.lines) // numbers always have an encoding
		}
		reached[l.rootOf(u.path)], c.withTypes = true, c.withTypes || l.dependencyOf(u.path) == "typescript"
		if scope := nearest(u.path, func(dir string) bool { return l.disk.Kind(dir+"/"+PackageFile) == jsload.File }); scope != "" {
			c.addScope(scope, u)
		}
	}
	for _, u := range l.units {
		if l.script != nil && l.isAuthors(u.path) {
			c.addNamed(u)
		}
	}
	for _, wanted := range []bool{true, false} {
		for _, root := range l.roots {
			if reached[root] == wanted && ctx.Err() == nil {
				c.addPackage(root)
			}
		}
	}
	return c, ctx.Err()
}

func (c *contents) keep(name string, data []byte) {
	if data == nil {
		data = []byte{}
	}
	c.files[path.Join(jspack.AppFolder, name)] = data
	if isBinary(data) {
		c.binary += len(data)
	} else {
		c.text += len(data)
	}
}

// addScope adds the package.json that governs a file. One above the tree is cut down to what it says of loading.
func (c *contents) addScope(scope string, u *unit) {
	if c.rootOf(scope) != "" {
		if info, err := os.Lstat(native(scope + "/" + PackageFile)); err == nil && info.Mode().IsRegular() {
			c.add(scope+"/"+PackageFile, info)
		}
	} else if c.rootOf(u.path) == c.base && c.resolver.IsModuleScope(u.path) {
		c.keep(PackageFile, []byte(`{"type": "module"}`))
	}
}

func (c *contents) addPackage(root string) {
	isServer := root == c.base
	if isServer {
		root = c.dir
	}
	wanted := func(relative string) bool { return isServer || !c.isLitter(relative) }
	if c.isAuthors(root + "/" + PackageFile) {
		if wanted = c.published(root); wanted == nil {
			return
		}
	}
	c.walk(root, func(file string, info fs.FileInfo) {
		if relative, _ := below(root, file); wanted(relative) && !isSourceMap(relative) {
			c.add(file, info)
		}
	})
}

// published returns a test for the "files" of an author's package.json, or nil if
// it lists none. The rest of the folder may be private.
func (c *contents) published(root string) func(relative string) bool {
	var declared struct{ Files []string }
	data, _ := c.disk.Read(path.Join(root, PackageFile), jspack.MaxFileSize)
	if json.Unmarshal(jsload.Source(data), &declared) != nil || len(declared.Files) == 0 {
		return nil
	}
	return func(relative string) (listed bool) {
		for _, pattern := range declared.Files {
			pattern, negated := strings.CutPrefix(pattern, "!")
			if pattern = path.Clean("/" + pattern)[1:]; negated && !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}
			if doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative) {
				listed = !negated
			}
		}
		return listed && !isHidden(relative) && path.Base(relative) != "plugin.wasm"
	}
}

func isSourceMap(file string) bool {
	stem, ok := strings.CutSuffix(file, ".map")
	return ok && (isCode(stem) || isDeclaration(stem) || path.Ext(stem) == ".css")
}

var paperwork = lazy.Regexp(`(?i)^(readme|changelog|changes|history|contributing|security|code_of_conduct)\b[^/]*\.md$|^\.github/|\.tsbuildinfo$`)

// isLitter reports whether a file of a dependency is for people or for compilers. These are half of what npm installs.
func (c *contents) isLitter(relative string) bool {
	return needsTranslation(relative) && (!c.withTypes || !isDeclaration(relative)) || paperwork().MatchString(relative)
}

func (c *contents) add(file string, info fs.FileInfo) {
	name := c.nameOf(file)
	if c.files[path.Join(jspack.AppFolder, name)] != nil || !c.carry(file) {
		return
	}
	var data []byte
	var why string
	var err error
	switch {
	case path.Ext(file) == ".node" || isProgram(native(file), info):
		// It is there to be found, and cannot run.
	case info.Size() > jspack.MaxFileSize:
		why = fmt.Sprintf("over %d MiB", jspack.MaxFileSize>>20)
	default:
		if data, err = os.ReadFile(native(file)); err != nil {
			why = "unreadable"
		}
	}
	switch {
	case len(jspack.AppFolder)+1+len(name) > jspack.MaxNameLength:
		why = "its path is too long"
	case len(c.files) >= maxTreeFiles, isBinary(data) && c.binary+len(data) > maxBinary, c.text+len(data) > maxText:
		why = "the module is full"
	}
	if why != "" {
		c.leftOut = append(c.leftOut, fmt.Sprintf("%.200s (%s)", name, why))
		return
	}
	c.keep(name, adapt(file, data))
}

func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 1024)], 0) >= 0 }

// isProgram reports whether a large file is native code, for Linux, macOS or Windows.
func isProgram(file string, info fs.FileInfo) bool {
	if info.Size() < 64<<10 {
		return false
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	var magic [4]byte
	_, _ = f.Read(magic[:])
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "MZ\x90\x00", "MZx\x00"}, string(magic[:]))
}
