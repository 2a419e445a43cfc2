package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

type id = objects.ID

// A repo is one repository, as one call finds it. Its folders have no links in
// them, and paths inside it are relative to root, as git stores them.
type repo struct {
	root      string // "" if it is bare
	gitDir    string // holds HEAD and the index
	commonDir string // holds the rest, and differs from gitDir in a linked work tree
	// typed is repo_path as the caller spelled it, and prefix where that is in root, with a final slash.
	typed, prefix string
	// homes are the work trees in which a hidden path hides this history.
	homes   []string
	config  *config
	objects *objects.Store
	shallow map[id]bool
	// notes follow the result, and say where it is not all that git would give.
	notes []string

	// These are filled as they are needed.
	index      *staged
	packed     map[string]id
	nodes      map[id]*node
	listings   map[string]*listing
	attributes map[string]glob.Attributes
	overrides  glob.Attributes // those of info/attributes
	arriving   map[string]id   // the attribute files that a checkout is about to change
	pathsOf    map[id][]string
}

func (r *repo) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// discover opens the repository that holds a folder.
func discover(typed string) (*repo, error) {
	if _, err := mcprun.FileMode(typed); err != nil {
		return nil, explain(err)
	}
	start, err := filepath.EvalSymlinks(typed)
	if err != nil {
		return nil, explain(err)
	} else if info, err := os.Stat(start); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: repo_path is the repository's folder", typed)
	}
	from := start
	if at := strings.Index(strings.ToLower(start)+"/", "/.git/"); at >= 0 {
		start = path.Clean(start[:at+1])
		from = start
	}
	for dir := start; visible(dir); dir = path.Dir(dir) {
		r, err := open(dir)
		if r == nil && err == nil && isFile(dir+"/HEAD") && exists(dir+"/objects") && exists(dir+"/refs") {
			r = &repo{gitDir: dir}
			err = r.load()
		}
		if err != nil {
			return nil, explain(err)
		} else if r != nil {
			if r.typed = typed; r.root != "" && from != dir {
				r.prefix = strings.TrimPrefix(from[len(dir):], "/") + "/"
			}
			return r, nil
		} else if dir == "/" {
			break
		}
	}
	return nil, fmt.Errorf("%s is not in a git repository, or the repository's top folder is not granted", typed)
}

// open returns the repository whose work tree is dir, or nil if dir has no .git.
func open(dir string) (*repo, error) {
	r := &repo{root: dir, gitDir: path.Join(dir, ".git")}
	info, err := os.Stat(r.gitDir)
	if absent(err) || err == nil && info.IsDir() && !exists(r.gitDir+"/HEAD") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !info.IsDir() { // a linked work tree, or a submodule
		text, err := readText(r.gitDir)
		target, ok := strings.CutPrefix(text, "gitdir: ")
		if err != nil || !ok {
			return nil, fmt.Errorf("%s is neither a folder nor a file that names one", r.gitDir)
		}
		r.gitDir = from(dir, target)
	}
	if r.gitDir, err = realFolder(r.gitDir); err != nil {
		return nil, err
	}
	return r, r.load()
}

func (r *repo) load() (err error) {
	r.commonDir = r.gitDir
	if common, err := readText(r.gitDir + "/commondir"); err == nil {
		if r.commonDir, err = realFolder(from(r.gitDir, common)); err != nil {
			return err
		}
	}
	if err := r.readConfig(); err != nil {
		return err
	}
	folders, err := objectFolders(r.commonDir+"/objects", nil)
	if err != nil {
		return err
	}
	if r.root != "" {
		r.homes = []string{r.root}
	}
	for _, folder := range folders {
		home, inside, ok := strings.Cut(folder, "/.git/")
		if ok && inside == "objects" && !slices.Contains(r.homes, home) && visible(home) {
			r.homes = append(r.homes, home)
		} else if ok && r.root == "" { // anyone who can write a folder can make such a repository
			return fmt.Errorf("%s takes its objects from %s: open that repository by its own folder", r.gitDir, folder)
		}
	}
	r.objects, r.shallow = objects.NewStore(folders), map[id]bool{}
	r.nodes, r.listings, r.attributes = map[id]*node{}, map[string]*listing{}, map[string]glob.Attributes{}
	cut, _ := readText(r.commonDir + "/shallow")
	for _, hex := range strings.Fields(cut) {
		commit, _ := objects.ParseID(hex)
		r.shallow[commit] = true
	}
	if exists(r.commonDir + "/info/grafts") {
		r.note("info/grafts is not followed. To convert it: git replace --convert-graft-file")
	}
	return r.readReplacements()
}

// objectFolders adds folder, and those from which it borrows, to found.
func objectFolders(folder string, found []string) ([]string, error) {
	const maxAlternates = 32
	folder, err := realFolder(folder)
	if err != nil || slices.Contains(found, folder) || len(found) > maxAlternates {
		return found, err
	}
	found = append(found, folder)
	text, _ := readText(folder + "/info/alternates")
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			if found, err = objectFolders(from(folder, line), found); err != nil && !absent(err) {
				return nil, err
			}
		}
	}
	return found, nil
}

// realFolder asks for the whole path first, so that a denial names it and not one of its parents.
func realFolder(name string) (string, error) {
	if _, err := mcprun.FileMode(name); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

// from resolves a path that git wrote, on any system, in a file of the folder dir.
func from(dir, name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~/") || len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\') {
		return mcprun.Path(name)
	}
	return path.Join(dir, name)
}

func (r *repo) onDisk(name string) string { return path.Join(r.root, name) }

func (r *repo) needWorkTree() error {
	if r.root == "" {
		return fmt.Errorf("%s is a bare repository, which has no working tree", r.gitDir)
	}
	return nil
}

// maxTextFile bounds git's own text files. It admits packed-refs with 400,000 refs.
const maxTextFile = 32 << 20

// readFile reads a whole file that is likely small.
func readFile(name string, limit int) ([]byte, error) {
	for buf := make([]byte, 256); ; {
		size, err := mcprun.ReadFile(name, buf)
		if err != nil || size <= len(buf) {
			return buf[:min(size, len(buf))], err
		} else if size > limit {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
		}
		buf = make([]byte, size)
	}
}

// readText reads one of git's files, without the line end that closes it.
func readText(name string) (string, error) {
	data, err := readFile(name, maxTextFile)
	return strings.TrimRight(string(data), "\r\n"), err
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// explain words a failure to read as the gate does, so that mcprun does not say it twice.
func explain(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", failure.Path, failure.Err)
	}
	return err
}
