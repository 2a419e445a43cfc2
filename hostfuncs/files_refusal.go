package hostfuncs

import (
	"errors"
	"os"
	"syscall"

	errno "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/internal/base/dbfile"
	"github.com/mcprun/mcprun/manifest"
)

const readOnlyTool, notRegular = "this tool is declared read-only", "it is not a regular file or a folder"

// A refusal is a denial together with the errno that stands for it in WASI.
type refusal struct {
	denial *Denial
	code   errno.Errno
}

func (r *refusal) Error() string   { return r.denial.Reason }
func (r *refusal) Unwrap() []error { return []error{r.denial, r.code} }

// errnoOf returns what a WASI guest is told of err.
func errnoOf(err error) errno.Errno {
	var code errno.Errno
	switch {
	case err == nil || errors.As(err, &code):
		return code
	case errors.Is(err, syscall.EXDEV):
		return errno.ENOTSUP
	}
	return errno.UnwrapOSError(err)
}

// FileError returns the name of the WASI errno that stands for an error of
// [Files], and its cause in words that hold no host path.
func FileError(err error) (code, cause string) {
	cause = err.Error()
	if system := syscall.Errno(0); errors.As(err, &system) && !errors.As(err, new(*refusal)) {
		cause = system.Error()
	}
	if errors.Is(err, errChanged) {
		return "ESTALE", cause
	}
	if code = errnoNames[errnoOf(err)]; code == "" {
		code = "EIO"
	}
	return code, cause
}

var errnoNames = [...]string{
	errno.EACCES: "EACCES", errno.EEXIST: "EEXIST", errno.EINVAL: "EINVAL",
	errno.EISDIR: "EISDIR", errno.ELOOP: "ELOOP", errno.ENAMETOOLONG: "ENAMETOOLONG",
	errno.ENOENT: "ENOENT", errno.ENOTDIR: "ENOTDIR", errno.ENOTEMPTY: "ENOTEMPTY",
	errno.ENOTSUP: "ENOTSUP", errno.EPERM: "EPERM", errno.EROFS: "EROFS",
}

// deny tells the call, which explains to the user what the guest sees as code.
func (f *Files) deny(code errno.Errno, denial *Denial) error {
	_ = f.call.Load().Deny(denial)
	return &refusal{denial, code}
}

// forbid denies something that no grant would allow.
func (f *Files) forbid(action, guest, reason string) error {
	return f.deny(errno.EACCES, &Denial{Action: action, Resource: guest, Reason: reason})
}

func (want intent) action() string {
	if want&toWrite != 0 {
		return "write"
	}
	return "read"
}

// refuseUnmounted denies a guest path that no mount covers.
func (f *Files) refuseUnmounted(guest string, want intent) error {
	switch {
	case within(guest, storagePath):
		d := &Denial{Action: want.action(), Resource: guest, Reason: "it has no storage", Declare: "storage = true"}
		if f.access.Manifest().Capabilities.Storage && !f.access.Storage() {
			d.Reason, d.Declare, d.Flag = "its storage is not granted", "", []string{"--storage"}
		}
		return f.deny(errno.EACCES, d)
	case within(guest, ownPath):
		return errno.ENOENT
	}
	r := f.policy.judge(guest)
	return f.refuse(guest, guest, want, max(r, outside), false)
}

// refuse denies guest, which led to host, and names the narrowest remedy. It
// never looks at the disk, so it says the same whether or not host exists.
func (f *Files) refuse(guest, host string, want intent, r ruling, linked bool) error {
	d := &Denial{Action: want.action(), Resource: guest}
	code, grant := errno.EACCES, host
	subject := "it"
	if linked {
		subject = "it leads through a link to a path that"
	}
	switch r {
	case reserved:
		d.Reason, grant = subject+" belongs to mcprun or to the system, and no grant opens it", ""
	case denied:
		d.Reason, grant = subject+" is hidden by --deny", ""
	case ownBinary:
		d.Reason, grant = subject+" is the mcprun program, which is never writable", ""
	case credential:
		d.Reason = subject + " may hold credentials, which stay hidden unless the grant names them"
	case executed:
		d.Reason = subject + " is run by other programs, and stays read-only unless the grant names it"
		if f.lacksGit(host) {
			d.Reason, d.Flag, grant = "writing to git repositories is not granted", []string{"--git"}, ""
		}
	case outside:
		d.Reason = subject + " is outside the granted folders"
		if hasName(fold(host), 0, isCredential) {
			d.Reason += ", and may hold credentials"
		}
		if want&toWrite != 0 {
			grant = folderToWrite(host)
		}
	default:
		code = errno.EROFS
		d.Reason, grant = f.readOnlyRemedy(guest, host)
	}
	d.Exact = r == credential || r == executed || hasName(fold(host), 0, isCredential)
	if grant != "" {
		f.suggest(d, grant)
	}
	return f.deny(code, d)
}

func (f *Files) readOnlyRemedy(guest, host string) (reason, grant string) {
	m := closestMount(f.grants, host)
	switch {
	case m == nil || within(guest, ownPath):
		return "a plugin's assets are read-only", ""
	case m.file && dbfile.Is(m.typed) && m.guests[0] == m.typed: // its journal goes beside it
		return "the file is granted read-only", folderToWrite(m.typed)
	case m.file:
		return "the file is granted read-only", m.typed
	case host != m.real:
		host = parent(host)
	}
	return "the folder is granted read-only", rebase(host, m.real, m.typed)
}

// folderToWrite returns what to grant for writing host. That is its folder,
// since the file may be yet to come, unless the folder would not be enough or
// would be far too much.
func folderToWrite(host string) string {
	folder, folded := parent(host), fold(host)
	home, _ := os.UserHomeDir()
	if parent(folder) == "/" || folder == slashForm(home) || isCredential(folded) || isExecuted(folded) {
		return host
	}
	return folder
}

// suggest fills in the flag that grants host, unless something else has to change first.
func (f *Files) suggest(d *Denial, host string) {
	if declared := string(f.access.Manifest().Capabilities.Files); declared != "write" && declared != d.Action {
		d.Reason = "its manifest does not declare that it " + d.Action + "s files"
		d.Declare = `files = "` + d.Action + `"`
		return
	}
	if call := f.call.Load(); d.Action == "write" && call != nil && call.Risk < manifest.RiskWrite {
		d.Reason = readOnlyTool
		return
	}
	value := nativeForm(host)
	for _, m := range f.grants {
		if m.typed == host && m.guests[0] != host {
			value += "::" + m.guests[0]
		}
	}
	if value == nativeForm("/") {
		value = "FOLDER" // the whole disk is never the narrowest remedy
	}
	d.Flag = []string{"--" + d.Action, value}
}

// touch notes a use of p for the audit log.
func (f *Files) touch(p *place) {
	if !p.bare() && !p.mount.own {
		f.call.Load().touchFile(nativeForm(p.host))
	}
}

// noteRead records that the guest reads what is at p. Between calls only assets may be read.
func (f *Files) noteRead(p *place) error {
	if f.call.Load() == nil && !p.mount.assets() {
		return errno.EACCES
	}
	f.touch(p)
	f.notePrivate(p.mount)
	return nil
}

// noteLookUp counts the name, size and times of what is in a granted folder as
// private. Those of the folder itself do not count: programs check it as they start.
func (f *Files) noteLookUp(p *place) {
	if !p.bare() && p.name != "." {
		f.notePrivate(p.mount)
	}
}

// notePrivate tells the flow guard that the guest has seen what is in m.
func (f *Files) notePrivate(m *mount) {
	if !m.assets() {
		f.call.Load().ReadPrivate()
	}
}
