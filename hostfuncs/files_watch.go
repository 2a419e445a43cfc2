package hostfuncs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	errno "github.com/tetratelabs/wazero/experimental/sys"
)

// A Watcher follows one call's changes to files, as a journal does. Before and
// After run on the guest's goroutine, and must not use the gate.
type Watcher interface {
	// Watch is called with the call's context once the plugin has its turn, and
	// stop before that turn ends.
	Watch(ctx context.Context) (stop func())
	// Before is [FilesConfig.BeforeChange], and comes after it. data is that of a
	// ChangeReplace, and is not to be kept. An error that wraps [syscall.EAGAIN]
	// has the gate look at the path again, and start the operation over.
	Before(c Change, data []byte) error
	// After follows each Before that returned nil, but for a ChangeDraft or a ChangeAhead. now
	// describes what was changed, or is nil if that is gone.
	After(now fs.FileInfo, err error)
}

func (f *Files) tellWatcher(p *place, c Change, data []byte) error {
	if c.Call == nil || c.Call.Watcher == nil {
		return nil
	}
	err := c.Call.Watcher.Before(c, data)
	if denial, ok := errors.AsType[*Denial](err); ok {
		return f.deny(errno.EACCES, denial)
	} else if errors.Is(err, syscall.EAGAIN) {
		return errSwapped
	} else if err != nil {
		return f.forbid("write", p.guest, err.Error())
	}
	f.changing, f.watcher = p, c.Call.Watcher
	return nil
}

// forewarn tells the call's Watcher of something at host, on the way to a change to p.
func (f *Files) forewarn(p *place, kind ChangeKind, host string) {
	if call := f.call.Load(); call != nil && call.Watcher != nil {
		c := Change{Kind: kind, Call: call, Path: nativeForm(host), Root: nativeForm(p.mount.base()), Before: p.info, Storage: p.mount.storage()}
		_ = call.Watcher.Before(c, nil) // the change itself is announced later, and can be refused then
	}
}

// changed follows every operation on p, which is open as file unless that is nil.
func (f *Files) changed(p *place, file *os.File, err error) {
	if f.changing != p {
		return
	}
	var now fs.FileInfo
	if file != nil {
		now, _ = file.Stat()
	} else {
		now, _ = p.dir.Lstat(p.name)
	}
	f.changing = nil
	f.watcher.After(now, err)
}

// Judge returns the denial that a call would meet if it read, or changed, a
// host path that has no link above its last name. It tells no call.
func (f *Files) Judge(hostPath string, write bool) error {
	host := slashForm(hostPath)
	if m := closestMount(f.own, host); m != nil && m.storage() {
		return nil
	}
	r := f.policy.judge(host)
	switch {
	case r == writable || !write && r.visible():
		return nil
	case write:
		return f.refuse(host, host, toWrite, r, false)
	}
	return f.refuse(host, host, toRead, r, false)
}

// JudgeMove is Judge for all that would move along if from, which exists, were
// given the name to.
func (f *Files) JudgeMove(from, to string) error {
	host, dest := slashForm(from), slashForm(to)
	m := closestMount(f.own, host)
	if m == nil {
		m = closestMount(f.grants, host)
	}
	if err := f.Judge(from, true); err != nil || m == nil {
		return err
	}
	source, _, err := f.descend(m, host, noFollow)
	if source == nil || source.info == nil {
		return errors.Join(err, fs.ErrNotExist)
	}
	defer source.close()
	source.guest = host
	if err := f.mustNotHoldGrant("move", source); err != nil {
		return err
	}
	return f.mayMove(source, dest)
}
