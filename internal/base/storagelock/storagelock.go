// Package storagelock gives processes turns at a plugin's storage, and tells
// each whether another has written to it. It imports nothing else of mcprun.
package storagelock

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	// retry is the mean wait before asking again for a lock that another
	// process holds. A blocking lock could not be cancelled.
	retry = 2 * time.Millisecond
	// stampOffset is past the first byte, which Windows keeps others from
	// reading while it is locked.
	stampOffset = 8
)

// A Stamp stands for one state of a storage folder. It is only ever
// compared with what a running process remembers, so it needs no flush.
type Stamp [8]byte

// A Lock is a process's turn at a storage folder. It is a file beside
// the folder, out of the guest's reach, and the system releases it if the
// process dies.
type Lock struct {
	lock *flock.Flock
	file *os.File
	// ReadOnly, if set, is why the stamp cannot be written. Then neither may the storage.
	ReadOnly error
	// Found is the stamp as the last holder left it, and changed the one that
	// says that this holder wrote.
	Found, changed Stamp
}

// Take waits for a turn at the storage in dir, or until ctx ends.
func Take(ctx context.Context, dir string) (*Lock, error) {
	path := filepath.Clean(dir) + ".lock"
	l := &Lock{lock: flock.New(path)}
	var err error
	if l.file, err = openLockFile(path); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		// In a read-only home the storage can still be read, in turn with whoever can write it.
		l.ReadOnly = errors.Unwrap(err)
		if l.file, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
			return l, nil
		}
	}
	if err == nil {
		_, err = l.lock.TryLockContext(ctx, retry/2+rand.N(retry))
	}
	if err == nil {
		_, _ = l.file.ReadAt(l.Found[:], stampOffset) // a new file has the zero stamp
	}
	if err == nil && l.ReadOnly == nil {
		// The new stamp goes in first, and comes out again if nothing was
		// written. So a process killed in mid-write has already told the others.
		binary.LittleEndian.PutUint64(l.changed[:], rand.Uint64())
		_, err = l.file.WriteAt(l.changed[:], stampOffset)
	}
	if err != nil {
		l.Release(true)
		return nil, fmt.Errorf("cannot lock the plugin's storage: %w", err)
	}
	return l, nil
}

// Peek returns the stamp of the storage in dir, without taking a turn.
func Peek(dir string) (stamp Stamp) {
	if file, err := os.Open(filepath.Clean(dir) + ".lock"); err == nil {
		_, _ = file.ReadAt(stamp[:], stampOffset) // a new file has the zero stamp
		_ = file.Close()
	}
	return stamp
}

func openLockFile(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// Release ends the turn, and returns the stamp that it leaves.
func (l *Lock) Release(wrote bool) Stamp {
	if l.file == nil {
		return Stamp{}
	}
	defer l.file.Close()
	defer l.lock.Close()
	if l.ReadOnly != nil {
		return l.Found
	}
	if !wrote {
		if _, err := l.file.WriteAt(l.Found[:], stampOffset); err == nil {
			return l.Found
		}
	}
	return l.changed
}
