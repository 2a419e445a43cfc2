package hostfuncs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	errno "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/manifest"
)

// Where a guest finds its own files.
const (
	ownPath     = "/.mcprun"
	assetsPath  = ownPath + "/assets"
	storagePath = ownPath + "/data"
)

// A mount is a host folder or file that appears in the guest's file system.
// Its host paths, like all host paths inside the gate, are in slash form.
type mount struct {
	guests  []string // where the guest sees it; the first is the usual spelling
	typed   string   // the host path as the user gave it
	real    string   // the same with links resolved
	folded  string   // real, for comparing in any letter case
	write   bool
	file    bool // one file, reached through its folder
	missing bool
	own     bool // assets or storage: no rule of the policy applies

	root    *os.Root
	opened  fs.FileInfo // what root was when it was opened
	checked *Call       // the last call for which root was found current

	// recent is the folder of the last bulk read, kept until the call ends or
	// changes something. A search reads many files in a row from one folder.
	recent     *os.Root
	recentPath string
}

func grantMount(grant manifest.PathGrant) *mount {
	m := &mount{typed: slashForm(grant.Path), real: slashForm(realPath(grant.Path)), write: grant.Write}
	m.folded = fold(m.real)
	m.guests = slices.Compact([]string{m.typed, m.real})
	if guest := path.Clean(grant.Guest); grant.Guest != "" && grant.Guest != grant.Path && guest != m.typed {
		m.guests = []string{guest}
	}
	m.learnKind()
	return m
}

// learnKind finds out whether m is a folder or a file. While it is missing it
// counts as a file, which a write grant then lets the guest create.
func (m *mount) learnKind() {
	info, err := os.Stat(nativeForm(m.real))
	m.missing = err != nil
	m.file = m.missing || !info.IsDir()
	m.checked = nil
}

func ownMounts(assets, storage string) []*mount {
	var mounts []*mount
	for _, own := range [][2]string{{assetsPath, assets}, {storagePath, storage}} {
		if guest, host := own[0], own[1]; host != "" {
			real := slashForm(realPath(host))
			mounts = append(mounts, &mount{guests: []string{guest}, typed: real, real: real, write: guest == storagePath, own: true})
		}
	}
	return mounts
}

// spellings returns the paths by which the user may think of a granted mount.
func (m *mount) spellings() []string { return slices.Compact([]string{m.real, m.typed, m.guests[0]}) }

func (m *mount) assets() bool { return m.own && !m.write }

func (m *mount) storage() bool { return m.own && m.write }

// realPath resolves the links in as much of a host path as exists.
func realPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if real, err := places.EvalLinks(name); err == nil {
		return real
	}
	dir := filepath.Dir(name)
	if dir == name {
		return name
	}
	return filepath.Join(realPath(dir), filepath.Base(name))
}

// base is the folder that the mount's descriptor stands for.
func (m *mount) base() string {
	if m.file {
		return parent(m.real)
	}
	return m.real
}

// rootOf returns the open base folder of m. Once per call it makes sure that
// this is still the folder at the granted path, which a user may delete and
// make again while the instance is warm.
func (f *Files) rootOf(m *mount) (*os.Root, error) {
	if m.missing {
		m.learnKind()
	}
	call := f.call.Load()
	if m.root != nil && m.checked == call {
		return m.root, nil
	}
	base := nativeForm(m.base())
	if m.root != nil {
		if now, err := os.Stat(base); err == nil && os.SameFile(now, m.opened) {
			m.checked = call
			return m.root, nil
		}
		f.closeRoot(m)
	}
	if m.storage() {
		if err := os.MkdirAll(base, 0o700); err != nil {
			return nil, err
		}
	}
	root, err := os.OpenRoot(base)
	if err != nil {
		return nil, err
	}
	opened, err := root.Stat(".")
	if err == nil && !isRealPathOf(base, opened) {
		err = errno.EACCES // a link has taken the place of the granted folder
	}
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	f.keep(root, nil)
	m.root, m.opened, m.checked = root, opened, call
	return root, nil
}

func (f *Files) closeRoot(m *mount) {
	if m.root != nil {
		_ = f.discard(m.root)
		m.root = nil
	}
}

// remember keeps the folder of p open for the next bulk read.
func (f *Files) remember(p *place) {
	if m := p.mount; p.dir != m.root && p.dir != m.recent {
		f.forget()
		f.keep(p.dir, nil)
		m.recent, m.recentPath, f.remembering = p.dir, parent(p.host), m
	}
}

func (f *Files) forget() {
	if m := f.remembering; m != nil {
		_ = f.discard(m.recent)
		m.recent, f.remembering = nil, nil
	}
}

func isRealPathOf(name string, folder fs.FileInfo) bool {
	if slashForm(realPath(name)) != slashForm(name) {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && os.SameFile(info, folder)
}

// hostPathOf maps a guest path to the host through the closest mount.
func (f *Files) hostPathOf(guest string) (m *mount, host string) {
	mounts := f.grants
	if within(guest, ownPath) {
		mounts = f.own
	}
	closest := -1
	for _, candidate := range mounts {
		for _, at := range candidate.guests {
			if len(at) > closest && within(guest, at) {
				m, host, closest = candidate, rebase(guest, at, candidate.real), len(at)
			}
		}
	}
	return m, host
}

// unalias respells a host path that starts like a grant as it was typed.
func (f *Files) unalias(host string) string {
	real, closest := host, -1
	for _, m := range f.grants {
		if m.typed != m.real && len(m.typed) > closest && within(host, m.typed) {
			real, closest = rebase(host, m.typed, m.real), len(m.typed)
		}
	}
	return real
}

// closestMount returns the innermost mount that holds a real host path.
func closestMount(mounts []*mount, host string) *mount {
	var closest *mount
	for _, m := range mounts {
		if within(host, m.real) && (closest == nil || len(m.real) > len(closest.real)) {
			closest = m
		}
	}
	return closest
}

// mountsBelow returns the names in a guest folder that lead to a mount, each
// with the type that it has.
func mountsBelow(mounts []*mount, guest string) []Entry {
	var entries []Entry
	for _, m := range mounts {
		for _, at := range m.guests {
			if at == guest || !within(at, guest) {
				continue
			}
			name, deeper, _ := strings.Cut(below(at, guest), "/")
			entry := Entry{Name: name, Type: fs.ModeDir}
			if m.file && deeper == "" {
				entry.Type = 0
			}
			if !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// bareParent reports whether a guest folder has to exist for a mount's sake.
func (f *Files) bareParent(guest string) bool {
	return guest == "/" || mountsBelow(f.grants, guest) != nil || mountsBelow(f.own, guest) != nil
}
