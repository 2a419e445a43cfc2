package hostfuncs

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcprun/mcprun/manifest"
)

// FilesConfig says what one instance of a plugin finds in its file system.
type FilesConfig struct {
	// Access holds the granted paths and the globs that hide parts of them.
	Access *manifest.Access
	// Hidden lists host folders that no grant uncovers: mcprun's homes.
	Hidden []string
	// Assets is the host folder behind /.mcprun/assets, or "".
	Assets string
	// Storage is the host folder behind /.mcprun/data, or "". It is created
	// when the guest first uses it.
	Storage string
	// Descriptors counts the instance's open files along with its sockets.
	Descriptors *Descriptors
	// BeforeChange, if set, is told of every change before it is made, in storage
	// too. An error refuses the change, and becomes the reason of a Denial. It
	// runs on the guest's goroutine, and must not use the gate.
	BeforeChange func(Change) error
}

// Files is the file gate of one instance: a single file system, in which the
// granted paths appear below otherwise empty parents.
//
// Its operations take guest paths and Go's own file types; files_wasi.go adapts
// them to WASI. Each passes locate, which follows links one name at a time and
// judges each path on the way. The operation then acts on the folder that was
// judged, through its descriptor, so swapping a link meanwhile gains nothing.
//
// The gate judges names. It cannot tell that a granted file is a hard link to,
// a mount of, or a copy of a hidden one that somebody else made.
//
// Like the instance that it serves, a Files runs one operation at a time.
type Files struct {
	access       *manifest.Access
	grants       []*mount // the user's, in the order given
	own          []*mount // the plugin's assets and storage
	policy       *policy
	quota        quota
	descriptors  *Descriptors
	beforeChange func(Change) error
	changing     *place // that of the change which watcher was last told of, until it is made
	watcher      Watcher
	call         atomic.Pointer[Call]
	refreshed    *Call // the last call for which the policy was refreshed
	listed       int   // what the open folders have handed out, in bytes
	rootOpened   bool
	remembering  *mount // the one whose recent folder is open

	mu    sync.Mutex           // guards kept, so that Close may come from any goroutine
	locks []string             // the last of git's lock files that the guest made
	kept  map[io.Closer]*place // with its place for a file that the guest has open
}

// NewFiles returns the gate for one instance. A granted path that is missing
// is not an error here: it is reported to the call that asks for it.
func NewFiles(config FilesConfig) (*Files, error) {
	f := &Files{
		access:       config.Access,
		own:          ownMounts(config.Assets, config.Storage),
		quota:        quota{limit: maxStorage},
		descriptors:  config.Descriptors,
		beforeChange: config.BeforeChange,
		kept:         map[io.Closer]*place{},
	}
	for _, grant := range config.Access.Paths() {
		f.grants = append(f.grants, grantMount(grant))
	}
	var err error
	f.policy, err = newPolicy(f.grants, config.Hidden, config.Access.Deny())
	if err == nil {
		f.policy.git = config.Access.Git()
	}
	return f, err
}

// Enter makes call the one whose risk level applies and which learns of
// denials and touched files. Between calls it is nil, and only the plugin's
// assets can be reached.
func (f *Files) Enter(call *Call) {
	if call != nil {
		f.quota.written.Store(false)
	}
	f.forget()
	if onWindows && call == nil { // where nobody can move or delete a folder that is open
		for _, m := range slices.Concat(f.grants, f.own) {
			f.closeRoot(m)
		}
	}
	f.call.Store(call)
}

// WroteStorage reports whether the current or the last call changed anything
// in /.mcprun/data.
func (f *Files) WroteStorage() bool { return f.quota.written.Load() }

// WorkDir returns the guest path at which relative paths start: the first
// granted folder, else the folder of the first granted file, else "/".
func (f *Files) WorkDir() string {
	for _, m := range f.grants {
		if !m.file {
			return m.guests[0]
		}
	}
	if len(f.grants) > 0 {
		return parent(f.grants[0].guests[0])
	}
	return "/"
}

// A Folder is a granted path as its guest sees it.
type Folder struct {
	Path  string `json:"path"`
	Write bool   `json:"write,omitempty"`
	File  bool   `json:"file,omitempty"` // the grant is one file
}

// Folders returns the granted paths, in the order in which they were given.
func (f *Files) Folders() []Folder {
	folders := []Folder{}
	for _, m := range f.grants {
		folder := Folder{Path: m.guests[0], Write: m.write, File: m.file}
		if i := slices.IndexFunc(folders, func(seen Folder) bool { return seen.Path == folder.Path }); i >= 0 {
			folders[i].Write = folders[i].Write || m.write
		} else {
			folders = append(folders, folder)
		}
	}
	return folders
}

// GuestPath turns a path as a person writes it into a guest path: "~" is the
// user's home, a relative path starts at [Files.WorkDir], and on Windows drive
// letters and backslashes are understood. It does not look at the disk.
func (f *Files) GuestPath(typed string) string {
	host, isHost := "", false
	slashed := filepath.ToSlash(typed)
	if home, err := os.UserHomeDir(); err == nil && len(f.grants) > 0 && (slashed == "~" || strings.HasPrefix(slashed, "~/")) {
		host, isHost = path.Join(slashForm(home), slashed[1:]), true
	} else if onWindows {
		host, isHost = windowsToGuest(typed)
	}
	switch {
	case isHost:
		real := f.unalias(host)
		if m := closestMount(f.grants, real); m != nil {
			return rebase(real, m.real, m.guests[0])
		}
		return host
	case path.IsAbs(slashed):
		return path.Clean(slashed)
	}
	return path.Join(f.WorkDir(), slashed)
}

// Close releases whatever the guest left open.
func (f *Files) Close() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for c, at := range f.kept {
		release := f.abandonedLock(c, at)
		err = errors.Join(err, c.Close())
		release()
	}
	f.kept = nil
	return err
}

// keep registers c for Close. After Close it closes c at once.
func (f *Files) keep(c io.Closer, at *place) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.kept == nil {
		_ = c.Close()
	} else {
		f.kept[c] = at
	}
}

// discard closes something that keep registered.
func (f *Files) discard(c io.Closer) error {
	f.mu.Lock()
	delete(f.kept, c)
	f.mu.Unlock()
	return c.Close()
}

// eachOpenFile calls do for each file that the guest has open.
func (f *Files) eachOpenFile(do func(*os.File, *place)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for c, at := range f.kept {
		if at != nil {
			do(c.(*os.File), at)
		}
	}
}
