package hostfuncs

import "io/fs"

// A ChangeKind says what a [Change] does.
type ChangeKind string

// The kinds of change. Offset and Size are zero unless a comment gives them.
const (
	ChangeCreate   ChangeKind = "create"   // an empty file
	ChangeAppend   ChangeKind = "append"   // Size bytes at Offset, which is not before the end
	ChangeWrite    ChangeKind = "write"    // Size bytes at Offset, over old ones
	ChangeTruncate ChangeKind = "truncate" // the file ends at Offset
	ChangeReplace  ChangeKind = "replace"  // a new file of Size bytes takes the name
	ChangeRename   ChangeKind = "rename"   // From moves to Path, replacing what is there
	ChangeLink     ChangeKind = "link"     // a hard link to From, or a symbolic link if that is ""
	ChangeMode     ChangeKind = "mode"
	ChangeTimes    ChangeKind = "times"
	ChangeDelete   ChangeKind = "delete" // a file, a link or an empty folder
	ChangeMkdir    ChangeKind = "mkdir"
	// ChangeDraft is the gate's own temporary file, which a kill could leave
	// behind. Only a [Watcher] hears of it.
	ChangeDraft ChangeKind = "draft"
	// ChangeAhead is a granted folder of which a guest has asked whether all of it
	// may be deleted, and has been told yes. Only a Watcher hears of it.
	ChangeAhead ChangeKind = "ahead"
)

// A Change is something that the file gate has allowed and is about to do. The
// system may still fail it.
type Change struct {
	Kind ChangeKind
	Call *Call
	// Path and From are host paths with no link above their last name.
	Path, From string
	// Root is the granted folder or the storage that holds Path.
	Root         string
	Offset, Size int64
	// Before describes what is changed, and is nil if nothing is at Path yet. An
	// open file may have been deleted, or moved by another program: see [os.SameFile].
	Before fs.FileInfo
	// Storage is set for the plugin's own folder.
	Storage bool
}

// change comes before every change to p: it applies the limits, then announces it.
func (f *Files) change(p *place, c Change) error {
	if err := f.mayChangePart(p, c); err != nil {
		return err
	} else if err := f.reserve(p, c); err != nil {
		return err
	}
	return f.announce(p, c, nil)
}

// announce takes the data of a ChangeReplace.
func (f *Files) announce(p *place, c Change, data []byte) error {
	c.Call, c.Path, c.Before, c.Storage = f.call.Load(), nativeForm(p.host), p.info, p.mount.storage()
	c.Root = nativeForm(p.mount.base())
	if f.beforeChange != nil {
		if err := f.beforeChange(c); err != nil {
			return f.forbid("write", p.guest, err.Error())
		}
	}
	if err := f.tellWatcher(p, c, data); err != nil {
		return err
	}
	f.touch(p)
	f.forget()
	if c.Storage {
		f.quota.written.Store(true)
	}
	return nil
}
