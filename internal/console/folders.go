package console

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// maxFolders are listed. The user can type the name of any other.
const maxFolders = 500

// A listing is one step of the folder picker. A browser's own picker never gives a path.
type listing struct {
	Path, Parent string
	Folders      []folder
	More         int
	Problem      string
}

type folder struct{ Name, Path string }

// listFolders lists the folders in one, or in the user's own. Hidden ones are left out.
func listFolders(w http.ResponseWriter, r *http.Request) {
	at, err := manifest.ParsePathGrant(cmp.Or(r.FormValue("path"), "~"), false)
	l := listing{Path: at.Path}
	if parent := filepath.Dir(l.Path); parent != l.Path && err == nil {
		l.Parent = parent
	}
	var entries []fs.DirEntry
	if err == nil {
		entries, err = os.ReadDir(l.Path)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		l.Problem = "it cannot be opened as a folder: " + pathError.Err.Error()
	} else if err != nil {
		l.Problem = err.Error()
	}
	for _, entry := range entries {
		if path := filepath.Join(l.Path, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && leadsToFolder(entry, path) {
			l.Folders = append(l.Folders, folder{entry.Name(), path})
		}
	}
	slices.SortFunc(l.Folders, func(a, b folder) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	if l.More = max(len(l.Folders)-maxFolders, 0); l.More > 0 {
		l.Folders = l.Folders[:maxFolders]
	}
	render(w, http.StatusOK, "listing", l)
}

func leadsToFolder(entry fs.DirEntry, path string) bool {
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
