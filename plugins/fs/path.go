package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// resolve returns the absolute path that an argument stands for. Where no name
// matches exactly but one looks the same, it returns that one as it is on disk.
func resolve(typed string) (string, error) {
	name := mcprun.Path(typed)
	if len(typed) > 2 && typed[1] == ':' && (typed[2] == '\\' || typed[2] == '/') && strings.Contains(name, "/"+typed[:2]) {
		return "", fmt.Errorf("%s is a Windows path, and this is not Windows: list_allowed_directories shows where the files are", typed)
	}
	if !mayLookLikeAnother(name) {
		return name, nil
	}
	top, ok := grantedFolderOf(name)
	if !ok {
		return name, nil
	}
	return findLookAlike(top, name)
}

// grantedFolderOf returns the outermost granted folder that holds name.
func grantedFolderOf(name string) (top string, ok bool) {
	for _, folder := range mcprun.Folders() {
		holds := strings.HasPrefix(name+"/", strings.TrimSuffix(folder.Path, "/")+"/")
		if holds && !folder.File && (!ok || len(folder.Path) < len(top)) {
			top, ok = folder.Path, true
		}
	}
	return top, ok
}

func mayLookLikeAnother(name string) bool {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf || name[i] == ' ' {
			return true
		}
	}
	return false
}

func findLookAlike(top, name string) (string, error) {
	if name == top {
		return name, nil
	}
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return name, nil
	}
	dir, err := findLookAlike(top, path.Dir(name))
	if err != nil {
		return "", err
	}
	base := path.Base(name)
	if !mayLookLikeAnother(base) {
		return path.Join(dir, base), nil
	}
	entries, _ := mcprun.ReadDir(dir) // if this fails, so will the operation, with the better message
	var alike []string
	want := appearance(base)
	for _, entry := range entries {
		if entry.Name == base {
			return path.Join(dir, base), nil
		}
		if mayLookLikeAnother(entry.Name) && appearance(entry.Name) == want {
			alike = append(alike, entry.Name)
		}
	}
	switch len(alike) {
	case 0:
		return path.Join(dir, base), nil
	case 1:
		return path.Join(dir, alike[0]), nil
	}
	return "", fmt.Errorf("%s has no %+q, but several names that look like it: give one of %+q exactly", dir, base, alike)
}

// appearance is equal for names that a reader cannot tell apart: composed and
// decomposed accents, and the narrow spaces in the names of macOS screenshots.
func appearance(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))
}

// A failure is an error in the user's terms that still answers errors.Is.
type failure struct {
	message string
	cause   error
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.cause }

// cannot explains why action failed on name, and what to do about it.
func cannot(action, name string, err error) error {
	reason := err.Error()
	if inner := new(fs.PathError); errors.As(err, &inner) {
		reason = inner.Err.Error()
	}
	switch {
	case action == "read" && isDocument(name) && !errors.As(err, new(*fs.PathError)):
		reason = documentAdvice
	case action == "edit" && isDocument(name) && !errors.As(err, new(*fs.PathError)):
		reason = notAsText
	case errors.Is(err, fs.ErrNotExist) && action == "write":
		reason = "its folder does not exist; create_directory makes it"
	case errors.Is(err, fs.ErrNotExist):
		reason = "no such file or folder; search_files finds one by name"
	case errors.Is(err, syscall.EISDIR):
		reason = "it is a folder; list_directory shows what it holds"
	case errors.Is(err, syscall.ENOTDIR):
		reason = "it, or a part of its path, is a file where a folder is needed"
	}
	return &failure{fmt.Sprintf("cannot %s %s: %s", action, name, reason), err}
}

// shown keeps a name from the disk on one line, and readable as UTF-8.
func shown(name string) string {
	for i := range len(name) {
		if c := name[i]; c < ' ' || c > '~' {
			if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
				return strconv.Quote(name)
			}
			break
		}
	}
	return name
}
