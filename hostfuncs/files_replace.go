package hostfuncs

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"

	errno "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/filelock"
)

// errChanged is the error of [Files.ReplaceIf] when the file no longer holds
// what the caller read.
var errChanged = errors.New("the file has changed since it was read")

// Replace gives the file at a guest path new contents in one step, creating it
// if need be: a reader, or a crash, finds the old contents or the new. The file
// keeps its mode and, where the user may set it, its owner. It works under a
// grant of that one file, where a guest could not make a temporary file itself.
func (f *Files) Replace(name string, data []byte) error {
	return f.at(name, toWrite|toCreate, func(p *place) error { return f.replace(p, nil, data, false) })
}

// ReplaceIf is Replace for a file that must still hold old. It lets an edit
// start over, where it would otherwise undo one that was made meanwhile.
func (f *Files) ReplaceIf(name string, old, data []byte) error {
	return f.atExisting(name, toWrite, func(p *place) error { return f.replace(p, old, data, true) })
}

// errLocked is the error of [Files.ReplaceIf] when it cannot keep other writers off.
var errLocked = errors.New("another program holds the lock on its folder, so nothing was changed; try again")

func (f *Files) replace(p *place, old, data []byte, compare bool) (err error) {
	if p.slash {
		return errno.EISDIR
	} else if err := f.mayReplacePart(p, data); err != nil {
		return err
	} else if p.info != nil {
		// A rename ignores the file's own permissions, which the user means.
		probe, err := f.openRegular(p, os.O_WRONLY, toWrite)
		if err != nil {
			return err
		}
		_ = probe.Close()
	}
	c := Change{Kind: ChangeReplace, Size: int64(len(data))}
	if err := f.reserve(p, c); err != nil {
		return err
	}
	f.touch(p)
	temporary := ".mcprun-" + rand.Text()[:12] + ".tmp"
	f.forewarn(p, ChangeDraft, child(parent(p.host), temporary))
	if err = p.writeTemporary(temporary, data); err == nil {
		err = p.commit(temporary, func(locked bool) error {
			if compare { // a plain replace waits its turn too, but has nothing to lose
				f.notePrivate(p.mount) // the answer tells the guest what the file holds
				if !locked {
					return errLocked
				} else if err := p.mustHold(old); err != nil {
					return err
				}
			}
			if p.info, _ = p.dir.Lstat(p.name); p.info != nil && !typeOf(p.info).IsRegular() {
				return errSwapped // while the temporary file was written
			}
			return f.announce(p, c, data)
		})
	}
	if err != nil {
		_ = p.dir.Remove(temporary)
	}
	return err
}

func (p *place) writeTemporary(name string, data []byte) error {
	mode := fs.FileMode(newFileMode)
	if p.info != nil {
		mode = 0o600 // until it has the mode of the file, which may be private
	}
	file, err := p.dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && p.info != nil {
		copyOwner(file, p.info)
		// Without set-user-ID and set-group-ID, which any write clears.
		err = file.Chmod(p.info.Mode().Perm())
	}
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// commit renames temporary to p under the folder's lock, if check agrees.
func (p *place) commit(temporary string, check func(locked bool) error) error {
	folder, err := p.dir.Open(".")
	if err != nil {
		return err
	}
	defer folder.Close()
	unlock, locked := filelock.Folder(p.dir, folder)
	if err = check(locked); err == nil {
		err = atomicfile.Retry(func() error { return p.dir.Rename(temporary, p.name) })
	}
	unlock()
	if err == nil {
		_ = folder.Sync() // not every file system can, and the contents are safe already
	}
	return err
}

func (p *place) mustHold(want []byte) error {
	file, err := p.open(os.O_RDONLY)
	if errors.Is(err, errSwapped) {
		return errChanged
	} else if err != nil {
		return err
	}
	defer file.Close()
	if p.info.Size() != int64(len(want)) {
		return errChanged
	}
	for buf := make([]byte, min(len(want), 64<<10)); len(want) > 0; {
		n, err := io.ReadFull(file, buf[:min(len(buf), len(want))])
		if err != nil || !bytes.Equal(buf[:n], want[:n]) {
			return errChanged
		}
		want = want[n:]
	}
	return nil
}
