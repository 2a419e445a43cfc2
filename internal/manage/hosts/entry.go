package hosts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
)

// EntryName is mcprun's name in every host. It is short, because hosts count
// it towards the length of each tool's name, and has no "-" or "_", which some
// of them mishandle.
const EntryName = "mcprun"

// Executable returns the path by which a host should start this program. That
// is its place on the PATH if it has one, since a package manager's link there
// outlives an upgrade and the file behind it does not.
func Executable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find mcprun's own path: %w", err)
	}
	if onPath, err := exec.LookPath(EntryName); err == nil {
		a, errA := os.Stat(self)
		b, errB := os.Stat(onPath)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return filepath.Abs(onPath)
		}
	}
	if strings.HasPrefix(filepath.Base(filepath.Dir(filepath.Dir(filepath.Dir(self)))), "go-build") {
		return "", fmt.Errorf("%s is a temporary build that `go run` will delete; run `go install ./cmd/mcprun` and use that", self)
	}
	return self, nil
}

// UserArgs returns the arguments of a user-scope entry. Hosts strip the
// environment and start servers in any folder, so the home is spelled out and
// each path in serve's flags is made absolute.
func (f File) UserArgs(home string, flags []string) ([]string, error) {
	flags, err := mapPaths(flags, func(path string) (string, error) {
		return filepath.Abs(f.Machine.ExpandHome(path))
	})
	return append([]string{"serve", "--home", home}, flags...), err
}

// ProjectArgs returns the arguments of a project-scope entry. It will
// be committed, so it has no path that is particular to this machine.
func (f File) ProjectArgs(flags []string) ([]string, error) {
	h := f.Host
	args := []string{"serve"}
	if h.workspace != "" {
		args = append(args, "--project", h.workspace)
	}
	flags, err := mapPaths(flags, func(path string) (string, error) {
		if strings.HasPrefix(path, "~") {
			return path, nil
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		inside, err := filepath.Rel(f.Project, absolute)
		if err != nil || !filepath.IsLocal(inside) {
			return "", fmt.Errorf("%s is outside the project, so a teammate would not have it; use --scope user", path)
		}
		return filepath.ToSlash(filepath.Join(h.workspace, inside)), nil
	})
	return append(args, flags...), err
}

// MissingPaths returns the absolute paths that args grant and that do not exist.
func (f File) MissingPaths(args []string) []string {
	var missing []string
	for i := 1; i < len(args); i++ {
		path, _, _ := strings.Cut(args[i], "::")
		if (args[i-1] == "--read" || args[i-1] == "--write") && filepath.IsAbs(path) && !f.Machine.Exists(path) {
			missing = append(missing, path)
		}
	}
	return missing
}

// mapPaths rewrites the paths in serve's flags, each given as --name=value.
// A path that starts with one of the host's variables is the host's to resolve.
func mapPaths(flags []string, rewrite func(string) (string, error)) ([]string, error) {
	var args []string
	for _, flag := range flags {
		name, value, hasValue := strings.Cut(flag, "=")
		if (name == "--read" || name == "--write" || name == "--project") && !strings.HasPrefix(value, "${") {
			path, _, _ := strings.Cut(value, "::")
			rewritten, err := rewrite(path)
			if err != nil {
				return nil, err
			}
			value = rewritten + value[len(path):]
		}
		if !hasValue || value == "true" || value == "false" {
			args = append(args, flag)
		} else {
			args = append(args, name, value)
		}
	}
	return args, nil
}

// IsMcprun reports whether the entry starts mcprun, under whatever name.
func (s Server) IsMcprun() bool {
	return s.Name == EntryName || ProgramName(s.Command) == EntryName
}

// ProgramName returns a command without its folder or Windows' extensions.
func ProgramName(command string) string {
	name := strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// Home splits the arguments of mcprun's entry into the value of --home, which
// is "" if they have none, and the rest of serve's flags.
func (s Server) Home() (home string, flags []string) {
	for i := 0; i < len(s.Args); i++ {
		switch name, value, joined := strings.Cut(s.Args[i], "="); {
		case name == "--home" && joined:
			home = value
		case name == "--home" && i+1 < len(s.Args):
			i++
			home = s.Args[i]
		case name != "serve" || len(flags) > 0:
			flags = append(flags, s.Args[i])
		}
	}
	return home, flags
}

// Command returns the command line with which verb, such as connect, acts on f.
func (f File) Command(verb string, rest ...string) string {
	args := []string{verb, f.Host.Name}
	if f.Project != "" {
		args = append(args, "--scope", "project")
	}
	return term.Command(append(args, rest...)...)
}

// Starts reports whether the entry's command is a program on this machine.
func (s Server) Starts() bool {
	_, err := exec.LookPath(s.Command)
	return err == nil
}
