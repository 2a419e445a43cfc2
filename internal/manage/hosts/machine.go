package hosts

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/mcprun/mcprun/internal/base/places"
)

// A Machine is what decides where hosts keep their files.
type Machine places.Machine

// ThisMachine describes the machine that the process runs on.
func ThisMachine() (Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, fmt.Errorf("cannot find the hosts' config files: %w", err)
	}
	return Machine{OS: runtime.GOOS, Home: home, Getenv: os.Getenv, Exists: exists}, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A File is where one host keeps servers, in one scope. It need not exist.
type File struct {
	Host    Host
	Machine Machine
	Path    string
	// Project is the project's folder, or "" for the user's own file.
	Project string
}

// UserFile returns the file that holds the servers that h starts in every
// project.
func (h Host) UserFile(m Machine) File {
	return File{Host: h, Machine: m, Path: firstExisting(h.userFiles(m), m.Exists)}
}

// ProjectFile returns the file that holds the servers that h starts in the
// project at dir, or false if h has no such file.
func (h Host) ProjectFile(m Machine, dir string) (File, bool) {
	names := h.projectFiles()
	if names == nil {
		return File{}, false
	}
	return File{Host: h, Machine: m, Path: firstExisting(m.files(dir, names...), m.Exists), Project: dir}, true
}

// Found reports whether h has left its config file or folder on m.
func (h Host) Found(m Machine) bool {
	for _, file := range h.userFiles(m) {
		folder := file[:strings.LastIndex(file, m.separator())]
		if folder == strings.TrimRight(m.Home, "/"+m.separator()) {
			// The user's folder is no evidence; the host's own one beside the file is.
			folder = strings.TrimSuffix(file, ".json")
		}
		if m.Exists(file) || m.Exists(folder) {
			return true
		}
	}
	return false
}

func firstExisting(paths []string, exists func(string) bool) string {
	for _, path := range paths {
		if exists(path) {
			return path
		}
	}
	return paths[0]
}

// ExpandHome replaces a leading ~ in path.
func (m Machine) ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "~"+m.separator()) {
		return m.Home + path[1:]
	}
	return path
}

func (h Host) userFiles(m Machine) []string { return places.Hosts[h.Name].User(places.Machine(m)) }

func (h Host) projectFiles() []string { return places.Hosts[h.Name].Project }

func (m Machine) dir(variable, fallback string) string {
	return places.Machine(m).Dir(variable, fallback)
}

func (m Machine) files(dir string, names ...string) []string {
	return places.Machine(m).Join(dir, names...)
}

func (m Machine) separator() string { return places.Machine(m).Separator() }
