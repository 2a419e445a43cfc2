package managed

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// systemDir asks Windows, since a user can set %ProgramData% to anything.
func systemDir() (string, error) {
	dir, err := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	return filepath.Join(dir, "mcprun"), err
}
