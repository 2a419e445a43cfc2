package migrate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/dbfile"
	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/manifest"
)

// databaseURL has its file's path after the third slash, as SQLAlchemy writes it.
var databaseURL = lazy.Regexp(`^(?:sqlite|duckdb)(?:\+\w+)?:///([^?]+)`)

// grantIfPath grants value if it is the absolute path of something that exists. For a file that
// is yet to come it grants the folder, and for a database too, since its journal goes there.
func (l launch) grantIfPath(m *Move, value string) bool {
	inURL := databaseURL().FindStringSubmatch(value)
	if inURL != nil {
		value = inURL[1]
	}
	path := l.file.Machine.ExpandHome(value)
	if !filepath.IsAbs(path) {
		return false
	}
	info, err := os.Stat(path)
	isDatabase := (inURL != nil || dbfile.Is(path)) && (err != nil || !info.IsDir())
	if above := filepath.Dir(path); isDatabase || err != nil && above != filepath.Dir(above) && !native.InSystem(path) && l.file.Machine.Exists(above) {
		if dir := filepath.Dir(path); grants.TooWide(dir, l.file.Machine.Home) {
			m.addNote("cannot save changes to " + path + " until that has a folder of its own, and you grant it")
		} else {
			path = dir
		}
	}
	// "/" is more often part of an address than a wish to share the whole disk, and a system's file a program to run.
	if _, err := os.Stat(path); err != nil || path == "/" || native.InSystem(path) {
		return false
	}
	if p := (manifest.PathGrant{Path: filepath.Clean(path), Write: true}); !slices.Contains(m.Grant.Paths, p) {
		m.Grant.Paths = append(m.Grant.Paths, p)
	}
	return inURL == nil // an address may also hold a password
}

func (m *Move) addNote(note string) { m.Note = strings.TrimPrefix(m.Note+"; "+note, "; ") }
