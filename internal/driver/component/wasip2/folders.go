package wasip2

import (
	"path"
	"slices"
	"strings"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/component"
)

const (
	// followLink is the one bit of path-flags.
	followLink = 1
	// maxPath is past what the file gate accepts.
	maxPath = 16 << 10
	// listBatch is how many names a listing holds at a time.
	listBatch = 128
)

// The bits of open-flags.
const (
	openCreate uint32 = 1 << iota
	openFolder
	openExclusive
	openTruncate
)

// preopens lists the granted folders, for a guest that looks for them there, and
// then the root, through which the gate gets to judge every other path.
func preopens(s *State, _ []value) value {
	var list []value
	add := func(name string) {
		// Whether it may be changed is the gate's to say, with its reason.
		d := &descriptor{state: s, path: name, folder: true, flags: mayRead | mayChangeFolder}
		list = append(list, []value{d, name})
	}
	for _, granted := range s.Files.Folders() {
		if !granted.File && granted.Path != "/" {
			add(granted.Path)
		}
	}
	add("/")
	return list
}

// resolve returns the guest path of a name in d. A path may climb out of a
// preopened folder, since the root is preopened too, but not out of one that the
// guest opened, which may be how it confines a path that it does not trust.
func (d *descriptor) resolve(arg value) (string, wasi.Errno) {
	name := arg.(string)
	switch {
	case !d.folder:
		return "", wasi.ENOTDIR
	case name == "":
		return "", wasi.ENOENT
	case len(d.path)+len(name) > maxPath:
		return "", wasi.ENAMETOOLONG
	case name[0] == '/', d.file != nil && strings.HasPrefix(path.Clean(name)+"/", "../"):
		return "", wasi.EPERM
	}
	full := strings.TrimSuffix(d.path, "/") + "/" + name
	if d.state.isGone(full) {
		return "", wasi.ENOENT
	}
	return full, 0
}

func (s *State) isGone(name string) bool {
	if s.options.Gone == nil {
		return false
	}
	top, _, _ := strings.Cut(path.Clean(name)[1:], "/")
	return s.options.Gone(top) && !slices.ContainsFunc(s.Files.Folders(), func(granted hostfuncs.Folder) bool {
		return granted.Path == "/" || strings.HasPrefix(granted.Path+"/", "/"+top+"/")
	})
}

// change does something to a name in d.
func (d *descriptor) change(name value, do func(wasi.FS, string) wasi.Errno) value {
	full, errno := d.resolve(name)
	if errno == 0 {
		errno = do(d.state.Files.FS(), full)
	}
	return outcome(nil, errno)
}

// changeBoth does something to a name in d, and one in another folder.
func (d *descriptor) changeBoth(args []value, do func(wasi.FS, string, string) wasi.Errno) value {
	to, errno := args[1].(*descriptor).resolve(args[2])
	if errno != 0 {
		return outcome(nil, errno)
	}
	return d.change(args[0], func(files wasi.FS, from string) wasi.Errno { return do(files, from, to) })
}

func (d *descriptor) statAt(args []value) (sys.Stat_t, wasi.Errno) {
	name, errno := d.resolve(args[1])
	if errno != 0 {
		return sys.Stat_t{}, errno
	} else if args[0].(uint32)&followLink == 0 {
		return d.state.Files.FS().Lstat(name)
	}
	return d.state.Files.FS().Stat(name)
}

func (d *descriptor) setTimesAt(args []value) value {
	// The gate follows links, and must not when told not to.
	if stat, errno := d.statAt(args); errno == 0 && fileType(stat.Mode) == enum("symbolic-link") {
		return outcome(nil, wasi.ENOTSUP)
	}
	return d.change(args[1], func(files wasi.FS, name string) wasi.Errno {
		return files.Utimens(name, timestamp(args[2]), timestamp(args[3]))
	})
}

func (d *descriptor) openAt(args []value) value {
	name, errno := d.resolve(args[1])
	if errno != 0 {
		return outcome(nil, errno)
	}
	how, flags := args[2].(uint32), args[3].(uint32)
	if flags&mayWrite == 0 {
		flags |= mayRead
	}
	var flag wasi.Oflag
	for bit, wanted := range map[wasi.Oflag]bool{
		wasi.O_RDWR: flags&mayWrite != 0 && flags&mayRead != 0, wasi.O_WRONLY: flags&mayRead == 0,
		wasi.O_CREAT: how&openCreate != 0, wasi.O_DIRECTORY: how&openFolder != 0,
		wasi.O_EXCL: how&openExclusive != 0, wasi.O_TRUNC: how&openTruncate != 0,
		wasi.O_SYNC: flags&(syncFile|syncData) != 0, wasi.O_NOFOLLOW: args[0].(uint32)&followLink == 0,
	} {
		if wanted {
			flag |= bit
		}
	}
	file, errno := d.state.Files.FS().OpenFile(name, flag, 0)
	if errno != 0 {
		return outcome(nil, errno)
	}
	opened := &descriptor{shared: shared{1, func() { _ = file.Close() }}, state: d.state, path: path.Clean(name), flags: flags, file: file}
	if opened.folder, _ = file.IsDir(); opened.folder {
		opened.flags |= mayChangeFolder
	}
	return ok(opened)
}

// A listing has a handle of its own, so that two of one folder are independent.
type listing struct {
	folder wasi.File // nil once it has been read to its end
	batch  []wasi.Dirent
}

func (d *descriptor) list(_ []value) value {
	if !d.folder {
		return outcome(nil, wasi.ENOTDIR)
	}
	folder, errno := d.state.Files.FS().OpenFile(d.path, wasi.O_RDONLY|wasi.O_DIRECTORY, 0)
	return outcome(&listing{folder: folder}, errno)
}

func (l *listing) next() value {
	if len(l.batch) == 0 && l.folder != nil {
		var errno wasi.Errno
		if l.batch, errno = l.folder.Readdir(listBatch); errno != 0 {
			return outcome(nil, errno)
		} else if len(l.batch) == 0 {
			l.Drop()
		}
	}
	if len(l.batch) == 0 {
		return ok(component.None())
	}
	entry := l.batch[0]
	l.batch = l.batch[1:]
	return ok(component.Some([]value{fileType(entry.Type), entry.Name}))
}

func (l *listing) Drop() {
	if l.folder != nil {
		_ = l.folder.Close()
	}
	*l = listing{}
}

func folderMethods() methods[*descriptor] {
	return methods[*descriptor]{
		"open-at":             (*descriptor).openAt,
		"read-directory":      (*descriptor).list,
		"set-times-at":        (*descriptor).setTimesAt,
		"stat-at":             func(d *descriptor, args []value) value { return describe(d.statAt(args)) },
		"metadata-hash-at":    func(d *descriptor, args []value) value { return identify(d.statAt(args)) },
		"remove-directory-at": func(d *descriptor, args []value) value { return d.change(args[0], wasi.FS.Rmdir) },
		"unlink-file-at":      func(d *descriptor, args []value) value { return d.change(args[0], wasi.FS.Unlink) },
		"rename-at":           func(d *descriptor, args []value) value { return d.changeBoth(args, wasi.FS.Rename) },
		"link-at": func(d *descriptor, args []value) value {
			if args[0].(uint32)&followLink != 0 {
				return outcome(nil, wasi.EINVAL)
			}
			return d.changeBoth(args[1:], wasi.FS.Link)
		},
		"create-directory-at": func(d *descriptor, args []value) value {
			return d.change(args[0], func(files wasi.FS, name string) wasi.Errno { return files.Mkdir(name, 0) })
		},
		"symlink-at": func(d *descriptor, args []value) value {
			return d.change(args[1], func(files wasi.FS, name string) wasi.Errno { return files.Symlink(args[0].(string), name) })
		},
		"readlink-at": func(d *descriptor, args []value) value {
			name, errno := d.resolve(args[0])
			if errno != 0 {
				return outcome(nil, errno)
			}
			return outcome(d.state.Files.FS().Readlink(name))
		},
	}
}
