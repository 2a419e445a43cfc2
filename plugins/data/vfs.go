//go:build wasip1

package main

import (
	"errors"
	"io"
	"strconv"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/mcprun/mcprun/plugins/data/scratch"
	"github.com/mcprun/mcprun/plugins/data/snapshot"
)

const vfsName = "session"

func init() { vfs.Register(vfsName, sessionFiles{}) }

// sessionFiles is all that SQLite can open: the current session's snapshots, by
// their numbers, and temporary files. It is never told a path.
type sessionFiles struct{}

func (sessionFiles) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if name == "" {
		return temporaryFile{File: current.space.New()}, flags, nil
	}
	i, err := strconv.Atoi(name)
	if err != nil || i < 0 || i >= len(current.databases) {
		return nil, flags, sqlite3.CANTOPEN
	}
	return databaseFile{snapshot: current.databases[i].Snapshot}, flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE) | vfs.OPEN_READONLY, nil
}

func (sessionFiles) Delete(string, bool) error                   { return sqlite3.IOERR_DELETE }
func (sessionFiles) Access(string, vfs.AccessFlag) (bool, error) { return false, nil }
func (sessionFiles) FullPathname(name string) (string, error)    { return name, nil }

// private is what a file does that nobody else has open.
type private struct{}

func (private) Sync(vfs.SyncFlag) error                         { return nil }
func (private) Lock(vfs.LockLevel) error                        { return nil }
func (private) Unlock(vfs.LockLevel) error                      { return nil }
func (private) CheckReservedLock() (bool, error)                { return false, nil }
func (private) SectorSize() int                                 { return 0 }
func (private) DeviceCharacteristics() vfs.DeviceCharacteristic { return 0 }

type databaseFile struct {
	private
	snapshot *snapshot.Snapshot
}

func (f databaseFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.snapshot.ReadAt(p, offset)
	if err == nil {
		err = timer.read(n)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, current.fail(err)
	}
	return n, err
}

func (f databaseFile) Size() (int64, error)             { return f.snapshot.Size(), nil }
func (databaseFile) WriteAt([]byte, int64) (int, error) { return 0, sqlite3.READONLY }
func (databaseFile) Truncate(int64) error               { return sqlite3.READONLY }
func (databaseFile) Close() error                       { return nil }

func (databaseFile) DeviceCharacteristics() vfs.DeviceCharacteristic { return vfs.IOCAP_IMMUTABLE }

type temporaryFile struct {
	private
	*scratch.File
}

func (f temporaryFile) Size() (int64, error) { return f.File.Size(), nil }

func (f temporaryFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	return n, current.fail(err)
}
