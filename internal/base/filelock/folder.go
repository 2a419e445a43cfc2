package filelock

import (
	"os"
	"time"
)

const (
	// maxWait is far more than a comparison and a rename take.
	maxWait = 3 * time.Second
	// lockName is the lock where a folder cannot be locked: on Windows and NFS.
	lockName = ".mcprun-lock.tmp"
	// maxAge is the age of a lock file at which its holder must have been killed.
	maxAge = time.Minute
)

// Folder makes a look at a name and its replacement one step among all mcprun
// processes. opened is the folder of root. It gives up after a few seconds, since
// any program can hold the lock; unlock then does nothing.
func Folder(root *os.Root, opened *os.File) (unlock func(), ok bool) {
	for start := time.Now(); time.Since(start) < maxWait; time.Sleep(time.Millisecond) {
		held, err := tryFolder(opened)
		if held {
			return func() { Unlock(opened) }, true
		} else if err != nil && tryLockFile(root) {
			return func() { _ = root.Remove(lockName) }, true // or it goes for its age
		}
	}
	return func() {}, false
}

func tryLockFile(root *os.Root) bool {
	file, err := root.OpenFile(lockName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		_ = file.Close()
	} else if info, err := root.Lstat(lockName); err == nil && time.Since(info.ModTime()) > maxAge {
		_ = root.Remove(lockName) // the next try shows whether that worked
	}
	return err == nil
}
