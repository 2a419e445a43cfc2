package store

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Home returns the absolute path of the home to use: flag if it is set, else
// MCPRUN_HOME, else DefaultHome.
func Home(flag string) (string, error) {
	dir := flag
	if dir == "" {
		dir = os.Getenv("MCPRUN_HOME")
	}
	if dir == "" {
		return DefaultHome()
	}
	return absolute("", dir)
}

// absolute resolves a path from a config file, which no shell has expanded,
// against the folder base.
func absolute(base, path string) (string, error) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot expand ~ in %s: %w", path, err)
		}
		base, path = user, rest
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return filepath.Abs(path)
}

// DefaultHome returns the home that this platform's convention gives.
func DefaultHome() (string, error) {
	if runtime.GOOS == "windows" {
		if w, err := WindowsHomes(); err == nil {
			return w.Default(), nil
		}
	}
	variable, fallback := "XDG_DATA_HOME", ".local/share"
	switch runtime.GOOS {
	case "darwin":
		variable, fallback = "", "Library/Application Support"
	case "windows":
		variable, fallback = "LOCALAPPDATA", "AppData/Local"
	}
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "mcprun"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find mcprun's home (%w): pass --home or set MCPRUN_HOME", err)
	}
	return filepath.Join(user, fallback, "mcprun"), nil
}
