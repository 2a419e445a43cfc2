//go:build !wasip1

package mcprun

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// These stand in for the host under go test. They are neither confined nor atomic.

func folders() []Folder {
	return []Folder{{Path: guestPath("."), Write: true}}
}

func guestPath(typed string) string {
	if home, err := os.UserHomeDir(); err == nil && (typed == "~" || strings.HasPrefix(typed, "~/")) {
		typed = home + typed[1:]
	}
	if abs, err := filepath.Abs(typed); err == nil {
		typed = abs
	}
	return filepath.ToSlash(typed)
}

func replaceFile(name string, data []byte) error { return os.WriteFile(name, data, 0o666) }

func replaceFileIf(name string, old, data []byte) error {
	now, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, old) {
		return ErrChanged
	}
	return replaceFile(name, data)
}

func moveFile(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

func fileMode(name string) (fs.FileMode, error) {
	info, err := os.Stat(name)
	if err != nil {
		return 0, err
	}
	return info.Mode().Perm(), nil
}

func readFile(name string, buf []byte) (int, error) {
	data, err := os.ReadFile(name)
	if len(data) <= len(buf) {
		copy(buf, data)
	}
	return len(data), err
}

func readDir(name string) ([]Entry, error) {
	found, err := os.ReadDir(name)
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{entry.Name(), entry.Type()}
		if entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			entries[i].Type = fs.ModeIrregular
		}
	}
	return entries, err
}

func readDetails(name string) (details []Details, err error) {
	entries, err := readDir(name)
	for _, entry := range entries {
		if info, err := os.Lstat(filepath.Join(name, entry.Name)); err == nil {
			details = append(details, Details{Entry: entry, Perm: info.Mode().Perm(), Size: info.Size(), Modified: info.ModTime().UnixNano()})
		}
	}
	return details, err
}

func setFileMode(name string, mode fs.FileMode) error { return os.Chmod(name, mode) }

func allows(string) (read, write bool) { return true, true }
