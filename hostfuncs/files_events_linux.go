package hostfuncs

import (
	"errors"
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

// looksBeforeWatching keeps a process that makes a call or two from using inotify,
// which would add milliseconds to its exit.
const looksBeforeWatching = 8

// folderEvents spares a survey a system call for each of its folders, at each call. The
// kernel queues an event before the change returns, so while there is none, nothing changed.
// docs/performance.md says what this buys.
type folderEvents struct {
	looks int
	// failed is set if a folder cannot be watched, as when the user has too many watches.
	failed bool
	// seen is what inotify.events was when the folders were last found unchanged.
	seen uint64
}

// inotify is one queue for the process. Its mutex also guards every folderEvents.
var inotify struct {
	sync.Mutex
	// events counts the times that the queue was not empty, from 1.
	events uint64
}

var inotifyQueue = sync.OnceValues(func() (int, error) { return unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC) })

// still returns unchanged(), or true if nothing has happened to folders since it last did.
func (e *folderEvents) still(folders map[string]fs.FileInfo, unchanged func() bool) bool {
	if e == nil {
		return unchanged()
	}
	inotify.Lock()
	defer inotify.Unlock()
	if e.looks++; e.looks < looksBeforeWatching || e.failed {
		return unchanged()
	}
	events := countEvents()
	if events == e.seen {
		return true
	}
	// Again after any event, which may have made part of the way to a missing folder.
	e.failed = watchFolders(folders) != nil
	if !unchanged() {
		return false
	}
	e.seen = events
	return true
}

func countEvents() uint64 {
	queue, _ := inotifyQueue()
	var buffer [4096]byte
	if _, err := unix.Read(queue, buffer[:]); !errors.Is(err, unix.EAGAIN) || inotify.events == 0 {
		inotify.events++
	}
	return inotify.events
}

// watchFolders asks to hear of new and lost names in each folder, or in what is left
// of the way to a missing one, and of the moving of any folder above.
func watchFolders(folders map[string]fs.FileInfo) error {
	const (
		itself = unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_MASK_ADD | unix.IN_MOVE_SELF | unix.IN_DELETE_SELF
		names  = itself | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
	)
	queue, err := inotifyQueue()
	if err != nil {
		return err
	}
	for dir := range folders {
		for dir != "/" && statFolder(dir) == nil {
			dir = parent(dir)
		}
		_, err := unix.InotifyAddWatch(queue, dir, names)
		for ; err == nil && dir != "/"; dir = parent(dir) {
			_, err = unix.InotifyAddWatch(queue, parent(dir), itself)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
