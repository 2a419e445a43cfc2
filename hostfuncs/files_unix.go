//go:build unix

package hostfuncs

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// openNonblocking keeps an open from waiting on a FIFO that has just taken a file's place.
const openNonblocking = unix.O_NONBLOCK

// inFolders runs do with descriptors of the folders of two places, since
// os.Root has no operations between two roots.
func inFolders(a, b *place, do func(a, b int) error) error {
	first, err := a.dir.Open(".")
	if err != nil {
		return err
	}
	defer first.Close()
	second, err := b.dir.Open(".")
	if err != nil {
		return err
	}
	defer second.Close()
	return do(int(first.Fd()), int(second.Fd()))
}

func renameAt(source, dest *place, replace bool) error {
	return inFolders(source, dest, func(from, to int) error {
		if !replace {
			err := renameExclusive(from, source.name, to, dest.name)
			if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, unix.EINVAL) {
				return err
			}
			// This file system cannot promise it, so the caller's check has to do.
		}
		return unix.Renameat(from, source.name, to, dest.name)
	})
}

func linkAt(source, dest *place) error {
	return inFolders(source, dest, func(from, to int) error {
		return unix.Linkat(from, source.name, to, dest.name, 0)
	})
}

func setAppend(file *os.File, enable bool) error {
	flags, err := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0)
	if err != nil {
		return err
	}
	if flags &^= unix.O_APPEND; enable {
		flags |= unix.O_APPEND
	}
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETFL, flags)
	return err
}

// copyOwner is a best effort: only root may give a file away.
func copyOwner(file *os.File, from fs.FileInfo) {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

func ownerOf(info fs.FileInfo) (user, group uint32) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Uid, stat.Gid
	}
	return 0, 0
}

// forListing replaces a folder's descriptor by a copy, because a file from an
// os.Root makes a system call for every entry.
func forListing(folder *os.File) (*os.File, error) {
	defer folder.Close()
	fd, err := unix.FcntlInt(folder.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), folder.Name()), nil
}

func typeOf(info fs.FileInfo) fs.FileMode { return info.Mode().Type() }

func longName(_, name string) string { return name }
