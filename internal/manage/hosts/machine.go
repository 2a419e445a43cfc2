package hosts

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// A Machine is what decides where hosts keep their files. It is a value so
// that the locations for every system can be worked out on any one.
type Machine struct {
	OS     string // as in runtime.GOOS
	Home   string // the user's folder
	Getenv func(name string) string
	Exists func(path string) bool
}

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
	if h.projectFiles == nil {
		return File{}, false
	}
	return File{Host: h, Machine: m, Path: firstExisting(m.files(dir, h.projectFiles...), m.Exists), Project: dir}, true
}

// Found reports whether h has left its config file or folder on m.
func (h Host) Found(m Machine) bool {
	for _, file := range h.userFiles(m) {
		folder := file[:strings.LastIndex(file, m.separator())]
		if folder == m.join(m.Home) {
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

// appData returns the folder in which desktop applications keep settings.
func (m Machine) appData() string {
	switch m.OS {
	case "windows":
		return m.dir("APPDATA", "AppData/Roaming")
	case "darwin":
		return m.join(m.Home, "Library/Application Support")
	}
	return m.dir("XDG_CONFIG_HOME", ".config")
}

// dir returns the folder that a variable names, or else one in the user's.
func (m Machine) dir(variable string, fallback ...string) string {
	if dir := m.Getenv(variable); dir != "" {
		return dir
	}
	return m.join(m.Home, fallback...)
}

func (m Machine) files(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = m.join(dir, name)
	}
	return paths
}

// join appends slash-separated names to dir, with m's separator.
func (m Machine) join(dir string, names ...string) string {
	path := strings.TrimRight(dir, "/"+m.separator())
	for _, name := range names {
		path += strings.ReplaceAll("/"+name, "/", m.separator())
	}
	return path
}

func (m Machine) separator() string {
	if m.OS == "windows" {
		return `\`
	}
	return "/"
}
