package runtime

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
	// storageRetry is the mean wait before asking again for a lock that another
	// process holds. A blocking lock could not be cancelled.
	storageRetry = 2 * time.Millisecond
	// stampOffset is past the first byte, which Windows keeps others from
	// reading while it is locked.
	stampOffset = 8
)

// A storageStamp stands for one state of a storage folder. It is only ever
// compared with what a running process remembers, so it needs no flush.
type storageStamp [8]byte

// A storageLock is a process's turn at a storage folder. It is a file beside
// the folder, out of the guest's reach, and the system releases it if the
// process dies.
type storageLock struct {
	lock *flock.Flock
	file *os.File
	// readOnly, if set, is why the stamp cannot be written. Then neither may the storage.
	readOnly error
	// found is the stamp as the last holder left it, and changed the one that
	// says that this holder wrote.
	found, changed storageStamp
}

func lockStorage(ctx context.Context, dir string) (*storageLock, error) {
	path := filepath.Clean(dir) + ".lock"
	l := &storageLock{lock: flock.New(path)}
	var err error
	if l.file, err = openLockFile(path); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		// In a read-only home the storage can still be read, in turn with whoever can write it.
		l.readOnly = errors.Unwrap(err)
		if l.file, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
			return l, nil
		}
	}
	if err == nil {
		_, err = l.lock.TryLockContext(ctx, storageRetry/2+rand.N(storageRetry))
	}
	if err == nil {
		_, _ = l.file.ReadAt(l.found[:], stampOffset) // a new file has the zero stamp
	}
	if err == nil && l.readOnly == nil {
		// The new stamp goes in first, and comes out again if nothing was
		// written. So a process killed in mid-write has already told the others.
		binary.LittleEndian.PutUint64(l.changed[:], rand.Uint64())
		_, err = l.file.WriteAt(l.changed[:], stampOffset)
	}
	if err != nil {
		l.release(true)
		if ctx.Err() != nil {
			return nil, queued(ctx)
		}
		return nil, fmt.Errorf("cannot lock the plugin's storage: %w", err)
	}
	return l, nil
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

// release ends the turn, and returns the stamp that it leaves.
func (l *storageLock) release(wrote bool) storageStamp {
	if l.file == nil {
		return storageStamp{}
	}
	defer l.file.Close()
	defer l.lock.Close()
	if l.readOnly != nil {
		return l.found
	}
	if !wrote {
		if _, err := l.file.WriteAt(l.found[:], stampOffset); err == nil {
			return l.found
		}
	}
	return l.changed
}
