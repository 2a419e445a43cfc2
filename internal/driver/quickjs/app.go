package quickjs

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A script's own folder, jspack.AppPath, shows the files of its module. Servers
// also keep their data beside their code, so any other name there leads into
// the plugin's storage.
const (
	storagePath = "/.mcprun/data"
	appStorage  = storagePath + "/app"
	// scratchRoot stands for "/" for a server that only lists.
	scratchRoot = storagePath + "/root"
)

// appName returns the name in the module's archive of a path in the script's own folder.
func appName(guest string) (name string, inside bool) {
	rest, inside := strings.CutPrefix(path.Clean(guest), jspack.AppPath)
	return jspack.AppFolder + rest, inside && (rest == "" || rest[0] == '/')
}

// guestPath is the inverse of appName.
func guestPath(name string) string {
	return jspack.AppPath + strings.TrimPrefix(name, jspack.AppFolder)
}

// locate returns the path that the gate is asked for.
func (f *jsFiles) locate(guest string) string {
	if name, inside := appName(guest); inside {
		return storagePathOf(name)
	}
	if clean := path.Clean("/" + guest); f.listingOnly && !strings.HasPrefix(clean, "/.mcprun/") {
		return path.Join(scratchRoot, clean)
	}
	return guest
}

func (f *jsFiles) realPath(gate *hostfuncs.Files, guest string) (string, error) {
	at := f.locate(guest)
	real, err := gate.RealPath(at)
	if at != guest {
		real = path.Clean(guest)
	}
	return real, err
}

// fromApp serves an operation on a file or folder of the module.
func (f *jsFiles) fromApp(operation string, p jsParams) (result any, served bool, err error) {
	name, inside := appName(p.Path)
	if !inside {
		return nil, false, nil
	}
	name = f.script.loader.follow(name)
	info, found := f.script.loader.module().Stat(name)
	if !found {
		// Looking for a file that is not there is no use of storage.
		missing := !f.hasStorage() && operation != "mkdir" && (operation != "open" || p.Flags == 0)
		return nil, missing, wasi.ENOENT
	}
	if !info.Type.IsDir() && f.wasChanged(name) {
		return nil, false, nil
	} else if !info.Type.IsDir() && operation == "open" && p.Flags&3 != 0 && f.mayChange(name) {
		err = f.copyToStorage(name)
		return nil, err != nil, err
	}
	st := sys.Stat_t{Mode: info.Type | 0o555, Size: info.Size, Nlink: 1}
	switch {
	case operation == "stat" || operation == "lstat":
		result, err = status(st, 0)
	case operation == "access":
	case operation == "realpath":
		result = guestPath(name)
	case operation == "mkdir":
		err = wasi.EEXIST
	case operation == "scandir":
		result, err = f.scanApp(name, p.Path)
	case operation == "open" && info.Type.IsDir():
		err = wasi.EISDIR
	case operation == "open" && p.Flags&3 == 0:
		result, err = f.openApp(name, st)
	default:
		err = wasi.EROFS
	}
	return result, true, err
}

func (f *jsFiles) hasStorage() bool { return f.listingOnly || f.script.Sandbox.Files.Storage != "" }

func (f *jsFiles) scanApp(name, guest string) (any, error) {
	found := f.script.loader.module().List(name)
	if found == nil {
		return nil, wasi.ENOTDIR
	}
	var entries []jsEntry
	for _, entry := range found {
		entries = append(entries, jsEntry{entry.Name, unixMode(entry.Type)})
	}
	if !f.hasStorage() {
		return asText(entries), nil
	}
	gate, err := f.gate()
	if err != nil {
		return nil, err
	}
	return scan(gate, f.locate(guest), entries)
}

// makeAppFolder makes the folder in storage for a new file beside the script's own.
func (f *jsFiles) makeAppFolder(gate *hostfuncs.Files, guest string) {
	folder, inside := appName(path.Dir(path.Clean(guest)))
	if !inside || !f.hasStorage() {
		return
	} else if _, found := f.script.loader.module().Stat(folder); !found {
		return
	}
	at := storagePath
	for part := range strings.SplitSeq(folder, "/") {
		at += "/" + part
		if _, errno := gate.FS().Stat(at); errno != 0 {
			_ = gate.FS().Mkdir(at, 0) // creating the file reports what went wrong
		}
	}
}

// An appFile is an open file of the module.
type appFile struct {
	wasi.UnimplementedFile
	data     []byte
	position int64
	stat     sys.Stat_t
}

func (f *jsFiles) openApp(name string, st sys.Stat_t) (any, error) {
	held := st.Size
	for _, file := range f.open {
		if other, ok := file.(*appFile); ok {
			held += other.stat.Size
		}
	}
	if held > jspack.MaxFileSize || len(f.open) >= sandbox.MaxDescriptors {
		return nil, wasi.EIO
	}
	data, err := f.script.loader.module().Read(name)
	if err != nil {
		return nil, wasi.EIO
	}
	return f.keep(&appFile{data: data, stat: st}), nil
}

func (a *appFile) Stat() (sys.Stat_t, wasi.Errno) { return a.stat, 0 }

func (a *appFile) Pread(p []byte, offset int64) (int, wasi.Errno) {
	return copy(p, a.data[min(offset, int64(len(a.data))):]), 0
}

func (a *appFile) Read(p []byte) (int, wasi.Errno) {
	n, errno := a.Pread(p, a.position)
	a.position += int64(n)
	return n, errno
}

// A jsScratch is the file system of a server that only lists: empty, and thrown
// away after it. Servers check the folders on their command line, and create their own,
// before they will list their tools.
type jsScratch struct {
	dir  string
	gate *hostfuncs.Files
}

// gate returns the file gate, entered by the call in progress.
func (f *jsFiles) gate() (*hostfuncs.Files, error) {
	in := f.script.Instance
	if !f.listingOnly {
		return in.Files, nil
	}
	if f.scratch == nil {
		dir, err := os.MkdirTemp("", "mcprun-listing-")
		if err != nil {
			return nil, err
		}
		f.scratch = &jsScratch{dir: dir}
		for _, folder := range f.script.launch.namedFolders() {
			if local, err := filepath.Localize(path.Join("root", folder)); err == nil {
				_ = os.MkdirAll(filepath.Join(dir, local), 0o700) // the server reports a folder that it misses
			}
		}
		config := hostfuncs.FilesConfig{Access: in.Sandbox.Access, Assets: in.Sandbox.Files.Assets, Storage: dir, Descriptors: in.Descriptors}
		if f.scratch.gate, err = hostfuncs.NewFiles(config); err != nil {
			return nil, err
		}
	}
	f.scratch.gate.Enter(hostfuncs.CallFrom(in.Ctx))
	return f.scratch.gate, nil
}

// namedFolders returns the folders that the arguments and variables may mean.
func (l *jsLaunch) namedFolders() []string {
	const maxFolders, maxPath = 32, 512
	folders := []string{"/"}
	add := func(name string, isFile bool) {
		if name = path.Clean("/" + name); isFile {
			name = path.Dir(name)
		}
		if len(folders) < maxFolders && len(name) < maxPath {
			folders = append(folders, name)
		}
	}
	for _, arg := range l.Args {
		if _, value, isOption := strings.Cut(arg, "="); isOption {
			arg = value
		}
		add(arg, false)
	}
	for _, value := range l.Env {
		if strings.HasPrefix(value, "/") {
			add(value, path.Ext(value) != "")
		}
	}
	return folders
}

func (s *jsScratch) remove() {
	if s == nil {
		return
	}
	if s.gate != nil {
		_ = s.gate.Close()
	}
	_ = os.RemoveAll(s.dir)
}
