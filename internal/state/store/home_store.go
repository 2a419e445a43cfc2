package store

import (
	"os"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/base/places"
)

// Homes holds the places that the default home can have on Windows. Under the
// Microsoft Store build of Claude Desktop, a file that mcprun creates in Usual
// lands in Redirected, where no terminal looks, and hides the real one from then on.
type Homes struct {
	Usual, Redirected string
	// Shared is outside AppData, so both see the same files in it.
	Shared string
	// StoreBuild says whether that build is installed.
	StoreBuild bool
}

// WindowsHomes returns this user's Homes.
func WindowsHomes() (Homes, error) {
	user, err := os.UserHomeDir()
	m := places.Machine{OS: "windows", Home: user, Getenv: os.Getenv}
	return Homes{
		Usual:      filepath.Join(m.Dir("LOCALAPPDATA", "AppData/Local"), "mcprun"),
		Redirected: filepath.Join(m.StorePackage(), "LocalCache", "Local", "mcprun"),
		Shared:     filepath.Join(user, ".mcprun"),
		StoreBuild: isFolder(m.StorePackage()),
	}, err
}

// Default is Shared if that exists, or if it is needed and no other home would be left behind.
func (h Homes) Default() string {
	if isFolder(h.Shared) || h.StoreBuild && !isFolder(h.Usual) && !isFolder(h.Redirected) {
		return h.Shared
	}
	return h.Usual
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
