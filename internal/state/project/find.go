package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// FileName is the project's file, at its root.
const FileName = ".mcprun.toml"

// Find returns the folder of the current project, or "" if there is none. It
// starts from flag if that is set, else from CLAUDE_PROJECT_DIR, else from the
// working directory, and takes the nearest folder upwards that has the file.
func Find(flag string) (string, error) {
	// A host with no folder open leaves its variable in place.
	if strings.HasPrefix(flag, "${") {
		return "", nil
	}
	start, err := manifest.ParsePathGrant(cmp.Or(flag, os.Getenv("CLAUDE_PROJECT_DIR"), "."), false)
	if flag == "" && err != nil {
		return "", nil // the working directory has been deleted
	}
	if err != nil {
		return "", fmt.Errorf("--project: %w", err)
	}
	if info, err := os.Stat(start.Path); flag != "" && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("--project: %s is not a folder", start.Path)
	}
	return above(start.Path, FileName), nil
}

// Root returns the folder where a command should put a project's files: the
// current project, else the top of the current git checkout, else the working
// directory. A checkout inside another project is a project of its own.
func Root() (string, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return "", err
	}
	root := above(cwd, FileName, ".git")
	// A repository of dotfiles does not make the user's whole folder one project.
	if home, _ := os.UserHomeDir(); root == "" || root == home && above(home, FileName) != home {
		return cwd, nil
	}
	return root, nil
}

// above returns the nearest folder, from dir upwards, that holds one of names.
func above(dir string, names ...string) string {
	for {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}
