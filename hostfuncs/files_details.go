package hostfuncs

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/sys"
)

// Details are what the system knows of an entry, without following a link.
type Details struct {
	Entry
	Perm fs.FileMode
	Size int64
	// Modified and Changed are nanoseconds since 1970. Changed also moves with the attributes.
	Modified, Changed int64
	// These are zero on Windows.
	Device, Inode uint64
	User, Group   uint32
}

// ReadDetails is [Files.ReadDir] with the details of each entry, for a guest that
// would otherwise walk to every file in turn. It leaves out what is only mounted there.
func (f *Files) ReadDetails(name string) (details []Details, err error) {
	err = f.atExisting(name, onDisk|inBulk, func(p *place) error {
		f.remember(p)
		l, err := f.list(p, true)
		if err != nil {
			return err
		}
		defer l.close()
		details = make([]Details, 0, 32)
		l.found = func(entry Entry, info fs.FileInfo) {
			stat := sys.NewStat_t(info)
			d := Details{Entry: entry, Perm: info.Mode().Perm(), Size: stat.Size, Modified: stat.Mtim, Changed: stat.Ctim, Device: stat.Dev, Inode: stat.Ino}
			d.User, d.Group = ownerOf(info)
			details = append(details, d)
		}
		_, err = l.read(-1)
		return err
	})
	slices.SortFunc(details, func(a, b Details) int { return strings.Compare(a.Name, b.Name) })
	return details, err
}

// Allows reports what the grant says of a guest path by its name alone. It follows
// no link, records no denial, and answers the same whether or not the path exists.
// A guest can thus tell a hidden file from a missing one.
func (f *Files) Allows(name string) (read, write bool) {
	m, host := f.hostPathOf(cleanGuest(name))
	if m == nil || len(name) > maxPathLength {
		return false, false
	}
	if call := f.call.Load(); !m.own && call != f.refreshed {
		f.refreshed = call
		f.policy.refresh()
	}
	_, r := f.rule(m, host)
	return r.visible(), r == writable
}
