package author

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/manifest"
)

// SDKFolder is where a plugin's folder keeps its copy of the SDK.
const SDKFolder = "mcprun-sdk"

// A Language is what new and build need to know about one toolchain.
type Language struct {
	// Markers are globs. A folder in which one matches is in this language,
	// unless its manifest's build.lang says otherwise.
	Markers []string
	// Templates holds templates/NAME/**.tmpl, which are text/templates over a
	// scaffold. They are laid over those that all languages share.
	Templates fs.FS
	// SDK is the folder of the SDK tree that is copied to SDKFolder, if any.
	SDK string
	// Source is the template's main file, and UnitTest the command that runs its
	// native tests, if any.
	Source, UnitTest string
	// Setup is shell commands that install the toolchain on an Ubuntu CI runner.
	Setup []string
	// Ignore lists what the toolchain leaves in the folder, as lines of .gitignore.
	Ignore []string
	// Generated, if set, names further paths that Compile writes in the folder.
	// Like those in Ignore, they never start a rebuild.
	Generated func(*manifest.Manifest) []string
	// Interpreted is set if Compile does not look at the code, so that even a
	// syntax error shows only when the module first runs.
	Interpreted bool
	// Compile writes the module to the job's Output.
	Compile func(context.Context, *Job) error
}

var languages = map[string]*Language{}

// Register adds a language. Call it from init.
func Register(name string, l *Language) { languages[name] = l }

// Languages returns the names of the languages, sorted.
func Languages() []string { return slices.Sorted(maps.Keys(languages)) }

// LanguageNamed finds a language by any usual spelling of its name.
func LanguageNamed(name string) (*Language, error) {
	name = strings.ToLower(name)
	short := map[string]string{"golang": "go", "rs": "rust", "typescript": "ts", "javascript": "js", "py": "python", "python3": "python"}[name]
	for _, known := range []string{name, short} {
		if l := languages[known]; l != nil {
			return l, nil
		}
	}
	return nil, textfile.Unknown("language", name, Languages())
}

// languageOf returns nil for a folder with no source, whose module was built elsewhere.
func languageOf(dir string, m *manifest.Manifest) (*Language, error) {
	switch lang := m.Build.Lang; {
	case lang == "none" || m.Module == "":
		return nil, nil
	case lang != "":
		l, err := LanguageNamed(lang)
		if err != nil {
			return nil, fmt.Errorf("%s: build.lang: %w", manifest.FileName, err)
		}
		return l, nil
	}
	// C comes last, since a project in any language may hold some. A script is
	// a plugin's source only if the manifest asks for the JavaScript engine.
	candidates := []string{"rust", "go", "zig", "c"}
	if m.ABI.Traits().Script {
		candidates = []string{"ts", "js"}
	} else if m.ABI == manifest.ABIComponent && exists(dir, SDKFolder, "mcprun") { // other Python is built by its author's own recipe
		candidates = []string{"python"}
	} else if m.ABI == manifest.ABIComponent {
		candidates = nil
	}
	for _, name := range candidates {
		if l := languages[name]; l != nil && len(matching(dir, l.Markers...)) > 0 {
			return l, nil
		}
	}
	return nil, nil
}

// matching returns the paths in dir that match any of the globs.
func matching(dir string, globs ...string) []string {
	var paths []string
	for _, glob := range globs {
		matches, _ := fs.Glob(os.DirFS(dir), glob) // a malformed glob matches nothing
		paths = append(paths, matches...)
	}
	return paths
}

// A Job is one run of a toolchain.
type Job struct {
	// Dir is the plugin's folder and Output the module to write, both absolute.
	// Output is temporary: it replaces the folder's module once it is checked.
	Dir, Output string
	Manifest    *manifest.Manifest
	// SDK is the tree of SDK sources.
	SDK fs.FS
	// CacheDir may keep downloads between builds.
	CacheDir string
	// Log takes the toolchain's messages.
	Log io.Writer
}

// Command returns a command that runs in the plugin's folder and prints to Log.
func (j *Job) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := term.NoShell(exec.CommandContext(ctx, program, args...))
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.Dir, j.Log, j.Log
	cmd.Env = cmd.Environ()
	cmd.WaitDelay = stopDelay
	return cmd
}

// isLibrary reports whether the host calls the module's exports, not its main.
func (j *Job) isLibrary() bool { return j.Manifest.ABI.Traits().Library }

// A ToolchainError says that a program failed, having printed why.
type ToolchainError struct {
	Program string
	Err     error
}

func (e *ToolchainError) Error() string { return fmt.Sprintf("%s failed: %v", e.Program, e.Err) }
func (e *ToolchainError) Unwrap() error { return e.Err }

func run(cmd *exec.Cmd) error {
	if err := cmd.Run(); err != nil {
		return &ToolchainError{filepath.Base(cmd.Path), err}
	}
	return nil
}

// everyOnPath returns each program of that name on the PATH, in order.
func everyOnPath(name string) []string {
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			found = append(found, path)
		}
	}
	return found
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
