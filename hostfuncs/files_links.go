package hostfuncs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	errno "github.com/tetratelabs/wazero/experimental/sys"
)

// Renames and links give a second name to what was judged under a first. The
// checks in this file keep the second from being worth more.

// atBoth runs do on an existing source and a destination, both writable.
func (f *Files) atBoth(action, from, to string, want intent, do func(source, dest *place) error) error {
	return f.atExisting(from, toWrite|noFollow, func(source *place) error {
		return f.at(to, toWrite|noFollow|want, func(dest *place) error {
			if source.mount != dest.mount && (source.mount.own || dest.mount.own) {
				return f.forbid(action, source.guest, "files cannot move or be linked between storage and a granted folder; copy them")
			}
			return do(source, dest)
		})
	})
}

// Move is a rename that never replaces what is at the destination.
func (f *Files) Move(from, to string) error { return f.rename(from, to, false) }

func (f *Files) rename(from, to string, replace bool) error {
	return f.atBoth("move", from, to, toWrite, func(source, dest *place) error {
		if !replace && dest.info != nil && !respelled(source, dest) {
			return errno.EEXIST
		} else if dest.slash && !source.info.IsDir() {
			return errno.ENOTDIR
		}
		if source.host == dest.host {
			return f.mayChangeAll(source)
		}
		if err := f.mustNotHoldGrant("move", source); err != nil {
			return err
		}
		if err := f.mustNotLeadToRule("move anything to", dest); err != nil {
			return err
		}
		if err := f.mayMove(source, dest.host); err != nil {
			return err
		}
		f.touch(source)
		if done, err := f.renameChecked(source, dest); done {
			return err
		}
		if err := f.change(dest, Change{Kind: ChangeRename, From: nativeForm(source.host)}); err != nil {
			return err
		} else if err := renameAt(source, dest, replace || dest.info != nil); err != nil {
			return err
		}
		f.eachOpenFile(func(_ *os.File, at *place) {
			if within(at.host, source.host) {
				at.host = rebase(at.host, source.host, dest.host)
			}
		})
		return nil
	})
}

// mayChangeAll answers a rename of p to itself, which changes nothing. With it a
// guest learns whether it could delete all of a folder, before it deletes any.
func (f *Files) mayChangeAll(p *place) error {
	const action = "move or delete"
	if err := f.mustNotHoldGrant(action, p); err != nil {
		return err
	}
	err := p.walkTree(func(host string, _ fs.FileMode) error {
		if _, r := f.rule(p.mount, host); r != writable && !isTemporary(fold(host)) {
			return f.forbid(action, p.guest, "it holds a hidden or protected path, such as .git or .env")
		}
		return nil
	})
	if err == nil && p.info.IsDir() && !p.mount.own {
		f.forewarn(p, ChangeAhead, p.host)
	}
	return err
}

// mustNotHoldGrant keeps a granted path where the user put it.
func (f *Files) mustNotHoldGrant(action string, p *place) error {
	if p.host == p.mount.real || !p.mount.own && f.policy.holdsGrant(fold(p.host)) {
		return f.forbid(action, p.guest, "it is a granted path, or holds one")
	}
	if !p.mount.own && f.policy.holdsLink(fold(p.host)) {
		return f.forbid(action, p.guest, "a protected or hidden path leads through it")
	}
	return nil
}

func (f *Files) mustNotLeadToRule(action string, p *place) error {
	if p.host == p.mount.real || !p.mount.own && f.policy.leadsToRule(p.host) {
		return f.forbid(action, p.guest, "it is a granted path, or protected paths lie below that name")
	}
	return nil
}

// mayMove checks all that would move along with source: each path has to be
// writable where it is and where it would be, and no link may come to point out.
func (f *Files) mayMove(source *place, to string) error {
	err := source.walkTree(func(host string, kind fs.FileMode) error {
		moved := rebase(host, source.host, to)
		_, before := f.rule(source.mount, host)
		_, after := f.rule(source.mount, moved)
		switch {
		case isTemporary(fold(host)): // and hidden there too
		case before != writable:
			return f.forbid("move", source.guest, "it holds a hidden or protected path, such as .git or .env")
		case after != writable:
			return f.forbid("move", source.guest, "something in it would become a hidden or protected path")
		case kind&fs.ModeSymlink != 0:
			return f.mayMoveLink(source, host, to)
		}
		return nil
	})
	if errors.Is(err, errTooDeep) {
		return f.forbid("move", source.guest, err.Error())
	}
	return err
}

func (f *Files) mayMoveLink(source *place, link, to string) error {
	target, err := os.Readlink(nativeForm(link))
	if err != nil {
		return err
	}
	moved := rebase(link, source.host, to)
	if !source.mount.own && f.policy.leadsToRule(moved) {
		return f.forbid("move", source.guest, "a link in it would stand in for a protected path")
	}
	next := linkTarget(parent(moved), target)
	_, r := f.rule(source.mount, next)
	if within(next, to) && link != source.host {
		next = rebase(next, to, source.host) // its target moves along
	}
	unchanged := link != source.host && (filepath.IsAbs(target) || within(next, source.host) && r.visible())
	if !unchanged && !r.visible() || f.uncovers(source.mount, moved, next, unchanged, map[string]bool{}) {
		return f.forbid("move", source.guest, "a link would come to point outside the grant, or to a hidden path")
	}
	return nil
}

// uncovers reports whether a link to target would give a visible name to a hidden
// path: to the target, or to something in it, for which an earlier link that
// still dangles may be waiting. mayLeave allows a way out of the grant that the
// user made, such as a virtual environment's link to Python.
func (f *Files) uncovers(m *mount, link, target string, mayLeave bool, seen map[string]bool) bool {
	hidden := func(host string) bool {
		if !m.own {
			host = f.unalias(host)
		}
		_, r := f.rule(m, host)
		harmless := mayLeave && r == outside && !hasName(fold(host), 0, isCredential)
		return !r.visible() && !harmless
	}
	found := hidden(target)
	real := resolve("/", target, func(_, next string) { found = found || hidden(next) })
	at, r := f.rule(m, real)
	if found || m.own || !r.visible() || seen[real] {
		return found
	}
	seen[real] = true
	if beginsName(fold(real)) {
		return true
	}
	p, _, _ := f.descend(at, real, toRead)
	if p == nil {
		return false // it dangles
	}
	defer p.close()
	return p.info != nil && p.walkTree(func(host string, kind fs.FileMode) error {
		alias := rebase(host, real, link)
		switch {
		case !f.policy.judge(alias).visible():
			return fs.SkipDir // no link can have been made to that name
		case !f.policy.judge(host).visible(), kind&fs.ModeSymlink != 0 && f.uncovers(m, alias, host, true, seen):
			return fs.ErrPermission
		}
		return nil
	}) != nil
}

// link makes a hard link. Its source has to be writable, or the new name would
// be a way to write it.
func (f *Files) link(from, to string) error {
	return f.atBoth("link", from, to, toCreate, func(source, dest *place) error {
		if !typeOf(source.info).IsRegular() {
			return errno.EPERM
		} else if err := dest.mustBeNewFile(); err != nil {
			return err
		}
		f.touch(source)
		if err := f.change(dest, Change{Kind: ChangeLink, From: nativeForm(source.host)}); err != nil {
			return err
		}
		return linkAt(source, dest)
	})
}

func (f *Files) symlink(target, name string) error {
	if len(target) > maxPathLength {
		return errno.ENAMETOOLONG
	}
	return f.at(name, toWrite|noFollow|toCreate, func(p *place) error {
		if err := p.mustBeNewFile(); err != nil {
			return err
		}
		if err := f.mustNotLeadToRule("make a link at", p); err != nil {
			return err
		}
		if !plainTarget(target) {
			return f.deny(errno.EPERM, &Denial{
				Action: "make a link at", Resource: p.guest,
				Reason: `its target has to be a relative path, with any ".." at the start`,
			})
		}
		if f.uncovers(p.mount, p.host, linkTarget(parent(p.host), target), false, map[string]bool{}) {
			return f.forbid("make a link at", p.guest, "it would point outside the grant, or to a hidden path or a folder that holds one")
		}
		if err := f.change(p, Change{Kind: ChangeLink}); err != nil {
			return err
		}
		return p.dir.Symlink(filepath.FromSlash(target), p.name)
	})
}

func (p *place) mustBeNewFile() error {
	if p.info != nil {
		return errno.EEXIST
	} else if p.slash {
		return errno.ENOENT
	}
	return nil
}

// plainTarget reports whether a link's target means the same to the gate and to
// every other program, now and later. "a/../b" does not, once a is a link.
func plainTarget(target string) bool {
	if path.IsAbs(target) || onWindows && strings.ContainsAny(target, `\:`) {
		return false
	}
	parts := strings.Split(target, "/")
	for len(parts) > 0 && (parts[0] == ".." || parts[0] == "." || parts[0] == "") {
		parts = parts[1:]
	}
	return !slices.Contains(parts, "..")
}

// respelled reports whether a rename only changes the letter case of a name on
// a file system that ignores it, where the destination seems to exist.
func respelled(source, dest *place) bool {
	return source.host != dest.host && fold(source.host) == fold(dest.host) && os.SameFile(source.info, dest.info)
}
