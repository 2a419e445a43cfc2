package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// maxLockWait outlasts an editor that looks at the repository's status.
const maxLockWait = time.Second

// A lock is git's: NAME.lock, made exclusively, filled, and renamed to NAME.
type lock struct {
	name string
	file *os.File // nil once the lock is gone
}

func takeLock(name string) (*lock, error) {
	if _, write := mcprun.Allows(name + ".lock"); !write {
		return nil, refuseWrite(name + ".lock")
	}
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		file, err := os.OpenFile(name+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return &lock{name, file}, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		} else if time.Since(start) > maxLockWait {
			return nil, fmt.Errorf("%s.lock exists, so nothing was changed: another git process is at work. If none is, remove that file", name)
		}
	}
}

// refuseWrite returns the gate's refusal of a path that is not writable, which
// makes mcprun tell the user what would allow it.
func refuseWrite(name string) error {
	if file, err := os.OpenFile(name, os.O_WRONLY, 0); err == nil {
		_ = file.Close()
	}
	return fmt.Errorf("cannot write %s, so nothing was changed", name)
}

// release gives up the lock, unless it has been committed.
func (l *lock) release() {
	if l.file != nil {
		_ = l.file.Close()
		_ = os.Remove(l.name + ".lock")
		l.file = nil
	}
}

func (l *lock) commit(data []byte) error {
	_, err := l.file.Write(data)
	if err = cmp.Or(err, l.file.Sync(), l.file.Close()); err == nil {
		err = os.Rename(l.name+".lock", l.name)
	}
	if err == nil {
		l.file = nil
	}
	return err
}

// lockRef locks a ref that has to be as the caller saw it.
func (r *repo) lockRef(name string, expected ref) (*lock, error) {
	file := r.dirOf(name) + "/" + name
	if _, write := mcprun.Allows(file); write {
		if err := os.MkdirAll(path.Dir(file), 0o777); err != nil {
			return nil, err
		}
	}
	l, err := takeLock(file)
	if err != nil {
		return nil, err
	}
	r.packed = nil
	now, err := r.readRef(name)
	if err == nil && now != expected {
		err = fmt.Errorf("%s was moved by another program meanwhile, so nothing was changed", shortName(name))
	}
	if err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

// logMove adds a line to a ref's log, if git would.
func (r *repo) logMove(name string, old, new id, message string) error {
	file := r.dirOf(name) + "/logs/" + name
	const key = "core.logallrefupdates"
	if !r.config.flag(key, r.root != "") && r.config.get(key) != "always" && !exists(file) {
		return nil
	}
	who, _ := r.signature("committer") // only a commit needs a name
	if err := os.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	removeEmpty(file)
	log, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(log, "%s %s %s\t%s\n", old, new, who, strings.Join(strings.Fields(message), " "))
	return cmp.Or(err, log.Close())
}

// removeEmpty removes a folder that holds nothing but other such folders.
func removeEmpty(name string) {
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		entries, _ := os.ReadDir(name)
		for _, entry := range entries {
			removeEmpty(name + "/" + entry.Name())
		}
		_ = os.Remove(name) // which fails if anything is left
	}
}
