package hostfuncs

import (
	"io/fs"
	"os"
	"slices"

	errno "github.com/tetratelabs/wazero/experimental/sys"
)

func (f *Files) mkdir(name string) error {
	guest := cleanGuest(name)
	if m, host := f.hostPathOf(guest); m == nil && f.bareParent(guest) || m != nil && host == m.real && !m.file {
		return errno.EEXIST // "mkdir -p" tries every parent, and that is no offence
	}
	return f.diskFull(guest, f.at(name, toWrite|noFollow|toCreate, func(p *place) error {
		if p.info != nil {
			return errno.EEXIST
		} else if err := f.change(p, Change{Kind: ChangeMkdir}); err != nil {
			return err
		}
		return p.dir.Mkdir(p.name, newFolderMode)
	}))
}

// remove deletes an empty folder, or with folder false anything else.
func (f *Files) remove(name string, folder bool) error {
	return f.atExisting(name, toWrite|noFollow, func(p *place) error {
		if folder && !p.info.IsDir() {
			return errno.ENOTDIR
		} else if !folder && p.info.IsDir() {
			return errno.EISDIR
		} else if err := f.mustNotHoldGrant("remove", p); err != nil {
			return err
		} else if err := f.change(p, Change{Kind: ChangeDelete}); err != nil {
			return err
		}
		err := p.dir.Remove(p.name)
		if folder && err != nil && p.removeLeftovers() {
			err = p.dir.Remove(p.name)
		}
		return err
	})
}

// removeLeftovers empties the folder at p if it holds only the temporary files
// of writes that were killed, which the guest cannot see.
func (p *place) removeLeftovers() bool {
	dir, err := p.openFolder()
	if err != nil {
		return false
	}
	defer dir.Close()
	var names []string
	err = eachEntry(dir, func(entry fs.DirEntry) error {
		if names = append(names, entry.Name()); !isTemporary(entry.Name()) {
			return errno.ENOTEMPTY
		}
		return nil
	})
	return err == nil && !slices.ContainsFunc(names, func(name string) bool { return dir.Remove(name) != nil })
}

// alter changes an attribute of the file or folder at a guest path.
func (f *Files) alter(name string, kind ChangeKind, do func(*place, *os.File) error) error {
	return f.atExisting(name, toWrite, func(p *place) error {
		if !p.info.IsDir() && !typeOf(p.info).IsRegular() {
			return f.forbid("write", p.guest, notRegular)
		}
		return p.withFile(func(file *os.File) error {
			if err := f.change(p, Change{Kind: kind}); err != nil {
				return err
			}
			return do(p, file)
		})
	})
}

// setTimes takes nanoseconds since 1970, or keepTime.
func (f *Files) setTimes(name string, accessed, modified int64) error {
	return f.alter(name, ChangeTimes, func(_ *place, file *os.File) error { return setTimes(file, accessed, modified) })
}

const keepTime = errno.UTIME_OMIT

// Chmod sets the permissions of a file or folder. It keeps the special bits as
// they are, and never lets other users write what they could not.
func (f *Files) Chmod(name string, mode fs.FileMode) error {
	return f.alter(name, ChangeMode, func(p *place, file *os.File) error {
		const othersWrite, ownerUse = 0o002, 0o700
		old := p.info.Mode()
		mode := mode.Perm()&^(othersWrite&^old) | old&(fs.ModeSetuid|fs.ModeSetgid|fs.ModeSticky)
		if p.mount.storage() { // which the host must still be able to measure and remove
			mode |= old & ownerUse
		}
		return file.Chmod(mode)
	})
}
