package places

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// EvalLinks is [filepath.EvalSymlinks] that also follows junctions. On Windows
// that leaves one at the end of a path, and fails at one in the middle.
func EvalLinks(path string) (string, error) {
	if runtime.GOOS != "windows" {
		return filepath.EvalSymlinks(path)
	}
	links := 63 // Windows's own bound
	path = followLinks(filepath.Clean(path), &links)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real, nil
	}
	_, err := os.Stat(path) // it may lead through a mounted disk
	return path, err
}

// followLinks replaces the links in a clean path, up to a number of them. A
// folder on which a disk is mounted stays, since it may be that disk's only name.
func followLinks(path string, links *int) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	dir = followLinks(dir, links)
	path = filepath.Join(dir, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || *links == 0 || strings.HasPrefix(target, `\\?\Volume{`) {
		return path
	}
	if *links--; !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return followLinks(filepath.Clean(target), links)
}
