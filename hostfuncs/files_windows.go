package hostfuncs

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

// Windows has no FIFOs among its files.
const openNonblocking = 0

// Renames, hard links and times go by the judged path here, not by descriptor.

func renameAt(source, dest *place, replace bool) error {
	if replace {
		return atomicfile.Rename(nativeForm(source.host), nativeForm(dest.host))
	}
	from, err := windows.UTF16PtrFromString(extended(nativeForm(source.host)))
	if err != nil {
		return err
	}
	to, err := windows.UTF16PtrFromString(extended(nativeForm(dest.host)))
	if err != nil {
		return err
	}
	return atomicfile.Retry(func() error { return windows.MoveFile(from, to) })
}

func linkAt(source, dest *place) error {
	return os.Link(nativeForm(source.host), nativeForm(dest.host))
}

func setTimes(file *os.File, accessed, modified int64) error {
	var times [2]time.Time // the zero time leaves one as it is
	for i, nanos := range []int64{accessed, modified} {
		if nanos != keepTime {
			times[i] = time.Unix(0, nanos)
		}
	}
	return os.Chtimes(file.Name(), times[0], times[1])
}

// setAppend has nothing to set: a fileHandle seeks to the end before each write.
func setAppend(*os.File, bool) error { return nil }

// copyOwner has nothing to copy: a new file inherits its folder's access list.
func copyOwner(*os.File, fs.FileInfo) {}

func ownerOf(fs.FileInfo) (user, group uint32) { return 0, 0 }

func forListing(folder *os.File) (*os.File, error) { return folder, nil }

// typeOf is a file's type. Go calls every reparse point irregular but a symbolic
// link: a junction, which is a link too, and a file that OneDrive keeps, which is not.
func typeOf(info fs.FileInfo) fs.FileMode {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok && data.FileAttributes&syscall.FILE_ATTRIBUTE_DIRECTORY != 0 && !info.IsDir() {
		return fs.ModeSymlink
	}
	return info.Mode().Type() &^ fs.ModeIrregular
}

// longName returns the name in dir that name is a short alias of, or else name.
// Only the file system knows: Samba's aliases, such as _SSH~K7, follow no pattern.
func longName(dir, name string) string {
	if !strings.Contains(name, "~") || strings.ContainsAny(name, `*?<>"`) {
		return name
	}
	native, err := windows.UTF16PtrFromString(extended(nativeForm(path.Join(dir, name))))
	if err != nil {
		return name
	}
	var found windows.Win32finddata
	search, err := windows.FindFirstFile(native, &found)
	if err != nil {
		return name
	}
	_ = windows.FindClose(search)
	if long := windows.UTF16ToString(found.FileName[:]); !strings.EqualFold(long, name) {
		return long
	}
	return name
}

// extended spells a clean absolute path so that it may pass 260 characters, as
// package os does for its own calls.
func extended(native string) string {
	if share, ok := strings.CutPrefix(native, `\\`); ok {
		return `\\?\UNC\` + share
	}
	return `\\?\` + native
}
