package migrate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// git maps mcp-server-git, whose only option of note is the repository that it is held to.
func (l launch) git() (Move, error) {
	m, written := Move{Source: "git"}, l.file.Project
	m.Grant.Settings = map[string]string{"name": l.env["GIT_AUTHOR_NAME"], "email": l.env["GIT_AUTHOR_EMAIL"]}
	maps.DeleteFunc(m.Grant.Settings, func(_, value string) bool { return value == "" })
	for i := 0; i < len(l.args); i++ {
		option, value, joined := strings.Cut(l.args[i], "=")
		switch isRepository := option == "--repository" || option == "-r"; {
		case isRepository && joined:
			written = value
		case isRepository && i+1 < len(l.args):
			i++
			written = l.args[i]
		case option != "--verbose" && strings.Trim(option, "v") != "-":
			return Move{}, fmt.Errorf("its option %q would be lost", option)
		}
	}
	if written == "" {
		m.Note = "reaches no repository until you grant it a folder"
		return m, nil
	}
	path, err := l.path(written)
	if err != nil {
		return Move{}, err
	} else if _, err := os.Stat(path); err != nil {
		return Move{}, fmt.Errorf("its folder %s does not exist", path)
	}
	// The server takes a folder to stand for the repository that holds it.
	for dir := path; !l.tooWide(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			if path = dir; !info.IsDir() {
				m.Note = "also needs a grant of the repository to which " + dir + " is linked"
			}
			break
		}
	}
	m.Grant.Paths = []manifest.PathGrant{{Path: path, Write: true}}
	return m, nil
}

// tooWide reports whether dir is the user's home or the top of a disk.
func (l launch) tooWide(dir string) bool {
	return dir == l.file.Machine.Home || dir == filepath.Dir(dir)
}

// typedSettings returns the settings of p without those that installing filled in.
func typedSettings(p *store.Plugin) map[string]string {
	settings := maps.Clone(p.Grant.Settings)
	maps.DeleteFunc(settings, func(name, _ string) bool { return p.Manifest.Config[name].From != "" })
	return settings
}
