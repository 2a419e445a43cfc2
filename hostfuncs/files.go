package hostfuncs

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental/sysfs"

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
}

// Files is the file gate of one instance: a single WASI file system, mounted
// at "/", in which the granted paths appear below otherwise empty parents.
//
// Every operation passes [Files.locate], which follows links one component at
// a time and judges each path on the way. The operation then acts on the folder
// that was judged, through its descriptor, so swapping a link meanwhile gains
// nothing.
//
// The gate judges names. It cannot tell that a granted file is a hard link to,
// a mount of, or a copy of a hidden one that somebody else made.
//
// Like the instance that it serves, a Files runs one operation at a time.
type Files struct {
	access      *manifest.Access
	grants      []*mount // the user's, in the order given
	own         []*mount // the plugin's assets and storage
	policy      *policy
	quota       quota
	descriptors *Descriptors
	call        atomic.Pointer[Call]
	refreshed   *Call // the last call for which the policy was refreshed
	listed      int   // what the open folders have handed out, in bytes
	rootOpened  bool
	remembering *mount // the one whose recent folder is open

	mu   sync.Mutex // guards open, so that Close may come from any goroutine
	open map[io.Closer]struct{}
}

// NewFiles returns the gate for one instance. A granted path that is missing
// is not an error here: it is reported to the call that asks for it.
func NewFiles(config FilesConfig) (*Files, error) {
	f := &Files{
		access:      config.Access,
		own:         ownMounts(config.Assets, config.Storage),
		quota:       quota{limit: maxStorage},
		descriptors: config.Descriptors,
		open:        map[io.Closer]struct{}{},
	}
	for _, grant := range config.Access.Paths() {
		f.grants = append(f.grants, grantMount(grant))
	}
	var err error
	f.policy, err = newPolicy(f.grants, config.Hidden, config.Access.Deny())
	return f, err
}

// FSConfig mounts the gate as a module's only file system.
func (f *Files) FSConfig() wazero.FSConfig {
	return wazero.NewFSConfig().(sysfs.FSConfig).WithSysFSMount(wasiFS{f}, "/")
}

// Enter makes call the one whose risk level applies and which learns of
// denials and touched files. Between calls it is nil, and only the plugin's
// assets can be reached.
func (f *Files) Enter(call *Call) {
	if call != nil {
		f.quota.written.Store(false)
	}
	f.forget()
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

// Close releases whatever the guest left open.
func (f *Files) Close() error {
	f.mu.Lock()
	open := f.open
	f.open = nil
	f.mu.Unlock()
	var errs []error
	for c := range open {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}

// keep registers c for Close. After Close it closes c at once.
func (f *Files) keep(c io.Closer) {
	f.mu.Lock()
	closed := f.open == nil
	if !closed {
		f.open[c] = struct{}{}
	}
	f.mu.Unlock()
	if closed {
		_ = c.Close()
	}
}

// discard closes something that keep registered.
func (f *Files) discard(c io.Closer) error {
	f.mu.Lock()
	delete(f.open, c)
	f.mu.Unlock()
	return c.Close()
}
