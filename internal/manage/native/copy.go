package native

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// These admit a project with a scientific stack, and stop a copy of something else by mistake.
	maxCopied, maxCopiedFiles = 4 << 30, 300_000
	// maxSurveyed is as much code as is searched for variables and sites.
	maxSurveyed = 8 << 20
)

// keyFile matches the names, other than hidden ones, under which people keep credentials beside code.
var keyFile = lazy.Regexp(`(?i)(\.(env|pem|key|p12|pfx|jks|keystore|tfstate|tfvars)$|^id_(rsa|dsa|ecdsa|ed25519)|` +
	`(credentials?|secrets?|tokens?|service[-_]?account|oauth\.keys)[\w.-]*\.(json|ya?ml|toml|ini|txt|pickle)$|^credentials$)`)

// A copier fills a draft with a local server's own files.
type copier struct {
	draft string
	// hidden are mcprun's homes.
	hidden []string
	files  int
	size   int64
	// leftOut names the files that may hold a credential.
	leftOut []string
}

// tree copies the folder from to the draft's folder to. Hidden files and keys stay
// behind, except among dependencies, where they are parts of libraries.
func (c *copier) tree(ctx context.Context, from, to string, dependencies bool) error {
	return filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		inner, _ := filepath.Rel(from, name)
		if inner != "." && c.leaves(name, entry, dependencies || strings.Contains("/"+filepath.Dir(inner)+"/", "/node_modules/")) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		target := filepath.Join(to, inner)
		switch {
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(c.draft, target), 0o700)
		case entry.Type().IsRegular():
			return c.file(name, target)
		case entry.Type() == fs.ModeSymlink: // it stays a link, which the sandbox resolves
			link, err := os.Readlink(name)
			if err == nil && filepath.IsAbs(link) && within(link, from) {
				link, err = filepath.Rel(filepath.Dir(name), link)
			}
			return cmp.Or(err, os.Symlink(link, filepath.Join(c.draft, target)))
		}
		return nil
	})
}

func (c *copier) leaves(path string, entry fs.DirEntry, dependency bool) bool {
	name := entry.Name()
	switch {
	case name == "__pycache__" || name == ".git" || len(lists.Filter(c.hidden, func(home string) bool { return within(path, home) })) > 0:
		return true
	case name == ".env" || strings.HasPrefix(name, ".env.") || !dependency && !entry.IsDir() && keyFile().MatchString(name):
		if !dependency && !entry.IsDir() {
			c.leftOut = append(c.leftOut, name)
		}
		return true
	}
	return !dependency && (strings.HasPrefix(name, ".") || entry.IsDir() && exists(path, "pyvenv.cfg"))
}

func (c *copier) file(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if c.files, c.size = c.files+1, c.size+info.Size(); c.files > maxCopiedFiles || c.size > maxCopied {
		return fmt.Errorf("it is too large to copy: the limit is %s in %d files, and %s passes that", manifest.Size(maxCopied), maxCopiedFiles, from)
	}
	to = filepath.Join(c.draft, to)
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}

func within(path, dir string) bool {
	inner, err := filepath.Rel(dir, path)
	return err == nil && dir != "" && filepath.IsLocal(inner)
}

// head returns the first bytes of a file, or "".
func head(file string) string {
	if !isFile(file) {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 512))
	return string(start)
}

// readIn returns the start of a file that is inside root, or nil.
func readIn(root *os.Root, name string) []byte {
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := root.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxSurveyed)) // a part of it serves as well
	return data
}

// readCode joins files, as far as a survey reads them.
func readCode(root *os.Root, files []string) (code []byte) {
	for _, file := range files {
		if len(code) < maxSurveyed && !strings.Contains("/"+file, "/test") {
			code = append(append(code, readIn(root, file)...), '\n')
		}
	}
	return code
}

// readSource returns the code and the README of a server's folder, without its dependencies.
func readSource(dir string) (code, readme []byte) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil
	}
	defer root.Close()
	var files []string
	isCode := regexp.MustCompile(`\.(py|[cm]?[jt]s)$`).MatchString
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name()[0] == '.' || exists(dir, name, "pyvenv.cfg")) {
			return fs.SkipDir
		} else if isCode(name) {
			files = append(files, name)
		}
		return nil
	})
	return readCode(root, files), readIn(root, "README.md")
}
