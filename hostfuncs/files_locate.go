package hostfuncs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	errno "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxLinks is Linux's own bound on the links in one path.
	maxLinks = 40
	// maxPathLength is Linux's PATH_MAX. It bounds the work of judging a path.
	maxPathLength = 4096
)

// An intent is what an operation means to do with a path.
type intent uint8

const (
	toRead     intent = 0
	toWrite    intent = 1 << iota
	noFollow          // act on a link itself, if the path ends in one
	toCreate          // the operation makes that name
	folderOnly        // the path has to be a folder
	onDisk            // a folder that only holds mounts is refused, like any path outside the grant
	inBulk            // start from the mount's recent folder, if that is on the way
)

// A place is a judged path: a name in an open folder, with no link on the way.
type place struct {
	guest string // as the guest asked for it
	host  string
	mount *mount      // nil for a bare parent, which has none of the fields below
	dir   *os.Root    // the folder that holds it, or the mount itself if name is "."
	name  string      // one component
	info  fs.FileInfo // from Lstat; nil if nothing has that name
	slash bool        // it was asked for with a slash at its end
}

func (p *place) bare() bool { return p.mount == nil }

// paths returns what stays true of p once it is closed.
func (p *place) paths() place { return place{guest: p.guest, host: p.host, mount: p.mount} }

func (p *place) close() {
	if p.dir != nil && p.dir != p.mount.root && p.dir != p.mount.recent {
		_ = p.dir.Close()
	}
}

// locate is the gate. It returns the place that a guest path leads to if the
// grant and the call's risk level allow the intent there, and records a denial
// otherwise. The place need not exist, but its folder does. The caller closes it.
func (f *Files) locate(name string, want intent) (*place, error) {
	switch {
	case len(name) > maxPathLength:
		return nil, errno.ENAMETOOLONG
	case strings.IndexByte(name, 0) >= 0:
		return nil, errno.EINVAL
	}
	guest := cleanGuest(name)
	m, host := f.hostPathOf(guest)
	if call := f.call.Load(); m != nil && !m.own && call != f.refreshed {
		f.refreshed = call
		f.policy.refresh()
	}
	if m == nil {
		if want&toWrite == 0 && f.bareParent(guest) {
			return &place{guest: guest}, nil
		}
		return nil, f.refuseUnmounted(guest, want)
	}
	// A final slash asks for a folder, except of a name that is about to be made.
	mustBeFolder := strings.HasSuffix(name, "/") && want&toCreate == 0
	if mustBeFolder && want&toWrite == 0 {
		want &^= noFollow
	}
	p, err := f.follow(guest, m, host, want)
	missing := errors.Is(err, fs.ErrNotExist) || err == nil && p.info == nil
	switch {
	case missing && want&toWrite == 0 && f.bareParent(guest):
		if p != nil {
			p.close()
		}
		return &place{guest: guest}, nil
	case err == nil && mustBeFolder && p.info != nil && !p.info.IsDir():
		p.close()
		return nil, errno.ENOTDIR
	}
	return p, err
}

// follow judges host, walks to it, and starts again at each link that it meets.
// So a path is refused before the disk is asked whether it exists, and a rule
// holds for the name of a link as well as for its target.
func (f *Files) follow(guest string, start *mount, host string, want intent) (*place, error) {
	for links := 0; links <= maxLinks && len(host) <= 2*maxPathLength; links++ {
		m, r := f.rule(start, host)
		if r > readOnly && (want&toWrite != 0 || !r.visible()) {
			return nil, f.refuse(guest, host, want, r, links > 0)
		}
		if f.call.Load() == nil && !m.assets() {
			return nil, errno.EACCES
		}
		p, next, err := f.descend(m, host, want)
		if errors.Is(err, errNotPlain) {
			return nil, f.forbid(want.action(), guest, err.Error())
		} else if next != "" {
			if host = next; !start.own {
				host = f.unalias(next)
			}
			continue
		}
		if want&toWrite != 0 {
			if refusal := f.mayWrite(guest, host, m, r); refusal != nil {
				if p != nil {
					p.close()
				}
				return nil, refusal
			}
		}
		if p != nil {
			p.guest = guest
		}
		return p, err
	}
	return nil, errno.ELOOP
}

// rule returns the mount and the ruling for a host path that was reached from
// start. No link leads into or out of a plugin's own folders.
func (f *Files) rule(start *mount, host string) (*mount, ruling) {
	switch {
	case !start.own:
		return closestMount(f.grants, host), f.policy.judge(host)
	case !within(host, start.real) || isTemporary(fold(host)):
		return nil, reserved
	case start.write:
		return start, writable
	}
	return start, readOnly
}

// mayWrite completes the check of a write, for paths and open descriptors alike.
func (f *Files) mayWrite(guest, host string, m *mount, r ruling) error {
	call := f.call.Load()
	switch {
	case call == nil:
		return errno.EROFS
	case m.storage():
		return nil
	case call.Risk < manifest.RiskWrite:
		return f.deny(errno.EROFS, &Denial{Action: "write", Resource: guest, Reason: readOnlyTool})
	case r != writable:
		return f.refuse(guest, host, toWrite, r, false)
	}
	return nil
}

// descend walks from a mount to host. At a link it stops and returns the path
// with that link replaced by its target.
func (f *Files) descend(m *mount, host string, want intent) (p *place, next string, err error) {
	root, err := f.rootOf(m)
	if err != nil {
		return nil, "", err
	}
	p = &place{host: host, mount: m, dir: root}
	from := m.base()
	if want&inBulk != 0 && m.recent != nil && within(parent(host), m.recentPath) {
		p.dir, from = m.recent, m.recentPath
	}
	next, err = p.walk(below(host, from), want)
	if next != "" || err != nil {
		p.close()
		return nil, next, err
	}
	return p, "", nil
}

var errNotPlain = errors.New(`it has a name that Windows would take for a device, a stream or another file: use the long name, with none of <>:"|?* and no final dot or space`)

func (p *place) walk(rest string, want intent) (next string, err error) {
	if rest == "" {
		p.name = "."
		p.info, err = p.dir.Lstat(".")
		return "", err
	}
	for {
		at := p.host[:len(p.host)-len(rest)]
		p.name, rest, _ = strings.Cut(rest, "/")
		if onWindows && (!plainOnWindows(p.name) || longName(at, p.name) != p.name) {
			return "", errNotPlain
		}
		p.info, err = p.dir.Lstat(p.name)
		switch {
		case rest == "" && errors.Is(err, fs.ErrNotExist):
			return "", nil
		case err != nil:
			return "", err
		case typeOf(p.info) == fs.ModeSymlink && (rest != "" || want&noFollow == 0):
			target, err := p.dir.Readlink(p.name)
			if err != nil {
				return "", err
			}
			return child(linkTarget(at, target), rest), nil
		case p.mount.file && p.info.IsDir():
			return "", errno.EACCES // a folder has taken the place of the granted file
		case rest == "":
			return "", nil
		}
		dir, err := p.openFolder()
		if err != nil {
			return "", err
		}
		p.close()
		p.dir = dir
	}
}

// linkTarget returns the host path that a link in the real folder dir points to.
func linkTarget(dir, target string) string {
	if filepath.IsAbs(target) {
		return slashForm(target)
	}
	return path.Join(dir, filepath.ToSlash(target))
}

// errSwapped says that a name changed its meaning between judging and opening.
const errSwapped = errno.EAGAIN

// openFolder opens the folder at p. os.Root would follow a link that was put
// there since Lstat, hence the comparison. It would also block on a FIFO, hence
// the "/.", which makes it open the name as a folder on the way.
func (p *place) openFolder() (*os.Root, error) {
	if !p.info.IsDir() {
		return nil, errno.ENOTDIR
	}
	dir, err := p.dir.OpenRoot(p.name + "/.")
	if err != nil {
		return nil, err
	}
	if now, err := dir.Stat("."); err != nil || !os.SameFile(now, p.info) {
		_ = dir.Close()
		return nil, errSwapped
	}
	return dir, nil
}

// open opens the existing regular file or folder at p, with the same care as
// openFolder, and brings p.info up to date. flag must not create or truncate.
func (p *place) open(flag int) (*os.File, error) {
	file, err := p.dir.OpenFile(p.name, flag|openNonblocking, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errSwapped
	} else if err != nil {
		return nil, err
	}
	now, err := file.Stat()
	if err != nil || !os.SameFile(now, p.info) || typeOf(now) != typeOf(p.info) {
		_ = file.Close()
		return nil, errSwapped
	}
	p.info = now
	return file, nil
}

// withFile runs do while p is open for reading.
func (p *place) withFile(do func(*os.File) error) error {
	file, err := p.open(os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	return do(file)
}

// maxSwaps is how often an operation starts over because its file was replaced
// under it, as happens innocently whenever an editor saves.
const maxSwaps = 50

// at runs do at the place that name leads to.
func (f *Files) at(name string, want intent, do func(*place) error) error {
	for swaps := 0; ; swaps++ {
		p, err := f.locate(name, want)
		if err == nil && p.bare() && want&onDisk != 0 {
			return f.refuseUnmounted(p.guest, toRead)
		} else if err == nil {
			p.slash = strings.HasSuffix(name, "/")
			err = do(p)
			f.changed(p, nil, err)
			p.close()
		}
		if swaps == maxSwaps || !errors.Is(err, errSwapped) {
			return err
		}
	}
}

// atExisting is at for operations that need something to be there.
func (f *Files) atExisting(name string, want intent, do func(*place) error) error {
	return f.at(name, want, func(p *place) error {
		if p.info == nil && !p.bare() {
			return errno.ENOENT
		}
		return do(p)
	})
}
