package hostfuncs

import (
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/gitfile"
)

// A plugin with the git capability may write the parts of .git that a commit or
// a checkout writes. They are listed here, so whatever else git runs or follows,
// now or in a later version, stays read-only.

// A part says how a path in .git may change.
type part uint8

const (
	noPart      part = iota
	plainPart        // a ref, a log, a lock or a temporary file
	objectPart       // a loose object, which is added and then left alone
	checkedPart      // HEAD or the index, which change whole, once the gate has read them
)

const (
	// maxChecked is the size of an index of over a million files.
	maxChecked = 128 << 20
	// maxLocks is far more than a commit or a checkout holds at once.
	maxLocks = 64
)

// partOf classifies a folded path, of which a grant spells out the first named bytes.
func partOf(folded string, named int) part {
	at := strings.Index(folded[min(named, len(folded)):], "/.git/")
	if at < 0 {
		return noPart
	}
	above, rest := folded[:named+at], folded[named+at+len("/.git/"):]
	if hasName(above, named, isExecuted) || hasName("/"+rest, 0, isExecuted) {
		return noPart
	}
	first, below, _ := strings.Cut(rest, "/")
	switch first {
	case "objects":
		return objectPartOf(below)
	case "worktrees": // git made the folder of each, and the files that say where it is
		_, rest, _ = strings.Cut(below, "/")
		first, below, _ = strings.Cut(rest, "/")
	}
	switch {
	case first == "logs":
		return plainPart
	case first == "refs":
		// With refs/replace, git would show and check out other objects than those it is asked for.
		if kind, _, _ := strings.Cut(below, "/"); kind != "" && kind != "replace" {
			return plainPart
		}
	case rest == "head" || rest == "index":
		return checkedPart
	case rest == "packed-refs.lock": // the file itself could hold refs/replace
		return plainPart
	}
	switch strings.TrimSuffix(rest, ".lock") {
	case "head", "index", "orig_head", "merge_head", "cherry_pick_head", "revert_head", "auto_merge",
		"merge_msg", "merge_mode", "squash_msg", "commit_editmsg":
		return plainPart
	}
	return noPart
}

// objectPartOf leaves out info, which says where else objects are, and pack.
func objectPartOf(rest string) part {
	folder, name, _ := strings.Cut(rest, "/")
	isHex := func(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }
	switch {
	case len(folder) != 2 || !isHex(folder) || strings.Contains(name, "/"):
		return noPart
	case name == "" || strings.HasPrefix(name, "tmp_obj_"):
		return plainPart
	case isHex(name):
		return objectPart
	}
	return noPart
}

// part returns how the git capability lets a host path change. It is noPart
// wherever that capability is not what allows the change.
func (f *Files) part(m *mount, host string) part {
	if !f.policy.git || m.own {
		return noPart
	}
	folded := fold(host)
	_, named := f.policy.granted(host, folded)
	return partOf(folded, named)
}

// lacksGit reports whether the plugin declares a capability that would let it write host.
func (f *Files) lacksGit(host string) bool {
	return !f.policy.git && f.access.Manifest().Capabilities.Git && partOf(fold(host), 0) != noPart
}

// mayChangePart refuses the changes that git itself never makes to its parts.
func (f *Files) mayChangePart(p *place, c Change) error {
	to, from := f.part(p.mount, p.host), noPart
	if c.From != "" {
		from = f.part(p.mount, slashForm(c.From))
	}
	reason := ""
	switch {
	case to == noPart && from == noPart:
	case c.Kind == ChangeLink: // a second name would outlast the grant, and answer to no rule
		reason = "no link may be made in a git repository, or to its files"
	case c.Kind == ChangeRename && (from != plainPart || to == noPart):
		reason = "nothing may move into or out of a git repository, and its objects, index and HEAD stay where they are"
	case to == checkedPart:
		reason = "it is only replaced whole, as by renaming its .lock file"
	case to == objectPart && p.info != nil && c.Kind != ChangeTimes:
		reason = objectExists
	case to == objectPart && c.Kind == ChangeMkdir:
		reason = notRegular
	}
	if reason != "" {
		return f.forbid("write", p.guest, reason)
	}
	if to == plainPart && c.Kind == ChangeCreate && strings.HasSuffix(p.host, ".lock") {
		f.mu.Lock()
		f.locks = append(f.locks[max(len(f.locks)-maxLocks+1, 0):], p.host)
		f.mu.Unlock()
	}
	return nil
}

// abandonedLock returns what removes a file that the guest has open, if that is a
// lock which it made. A call that is stopped would otherwise shut git out.
func (f *Files) abandonedLock(c io.Closer, at *place) (release func()) {
	if at == nil || !slices.Contains(f.locks, at.host) {
		return func() {}
	}
	name := nativeForm(at.host)
	open, err := c.(*os.File).Stat()
	return func() {
		if now, errNow := os.Lstat(name); err == nil && errNow == nil && os.SameFile(now, open) {
			_ = os.Remove(name)
		}
	}
}

const objectExists = "a git object may be added, but not changed or removed"

// mayReplacePart is mayChangePart for a file that is replaced by data.
func (f *Files) mayReplacePart(p *place, data []byte) error {
	switch kind := f.part(p.mount, p.host); {
	case kind == objectPart && p.info != nil:
		return f.forbid("write", p.guest, objectExists)
	case kind == checkedPart:
		if err := checkContents(p.host, data); err != nil {
			return f.forbid("write", p.guest, err.Error())
		}
	}
	return nil
}

func checkContents(host string, data []byte) error {
	if fold(path.Base(host)) == "head" {
		return gitfile.CheckHead(data)
	}
	dir := parent(host)
	if fold(path.Base(dir)) != ".git" {
		dir = parent(parent(dir)) // of a linked work tree
	}
	config, err := os.ReadFile(nativeForm(child(dir, "config")))
	if err != nil {
		return errors.New("its repository has no config that can be read")
	}
	return gitfile.CheckIndex(data, config)
}

// renameChecked takes over a rename onto HEAD or the index, and reports whether it
// did. It installs a copy, as the guest may still have the source open.
func (f *Files) renameChecked(source, dest *place) (done bool, err error) {
	if f.part(source.mount, source.host) != plainPart {
		return false, nil
	} else if !typeOf(source.info).IsRegular() {
		return true, f.forbid("move", source.guest, "only files may move within a git repository")
	} else if f.part(dest.mount, dest.host) != checkedPart {
		return false, nil
	}
	var data []byte
	err = source.withFile(func(file *os.File) (err error) {
		if source.info.Size() > maxChecked {
			return f.forbid("write", dest.guest, "it would pass the limit of 128 MiB")
		}
		data = make([]byte, source.info.Size())
		_, err = io.ReadFull(file, data)
		return err
	})
	if err == nil {
		err = f.replace(dest, nil, data, false)
		f.changed(dest, nil, err) // a watcher follows one change at a time
	}
	if err == nil {
		err = f.change(source, Change{Kind: ChangeDelete})
	}
	if err == nil {
		err = source.dir.Remove(source.name)
	}
	return true, err
}
