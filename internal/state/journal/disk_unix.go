//go:build unix

package journal

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// openCarefully keeps an open from following a link, and from waiting on a FIFO.
const openCarefully = unix.O_NOFOLLOW | unix.O_NONBLOCK

func ownerOf(info fs.FileInfo) (uid, gid int) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Uid), int(stat.Gid)
	}
	return 0, 0
}

// between renames or links from one open folder to another, which os.Root cannot.
func between(from *os.Root, source string, to *os.Root, dest string, link bool) error {
	a, err := from.Open(".")
	if err != nil {
		return err
	}
	defer a.Close()
	b, err := to.Open(".")
	if err != nil {
		return err
	}
	defer b.Close()
	if link {
		return unix.Linkat(int(a.Fd()), source, int(b.Fd()), dest, 0)
	}
	return unix.Renameat(int(a.Fd()), source, int(b.Fd()), dest)
}
