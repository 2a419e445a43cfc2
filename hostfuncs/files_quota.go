package hostfuncs

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/dustin/go-humanize"
	errno "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
)

const (
	// maxStorage holds a large index or cache, yet cannot fill an ordinary disk.
	maxStorage = 1 << 30
	// entryCost is charged for each name, about a disk block, so that empty
	// files cannot use up the disk's inodes.
	entryCost = 4096
	// maxWritten and maxNames bound what one call adds to the granted folders.
	// They admit a large export or an unpacked source tree.
	maxWritten = 1 << 30
	maxNames   = 100_000
)

// A usage is what changes take from the disk. Bytes that are written and growth
// are counted apart, since a file can grow unwritten and be filled in later.
type usage struct{ written, growth, names int64 }

// A quota keeps a plugin's storage within its limit. Growth is added up and
// nothing is given back, so the estimate errs high; the folder is measured at
// first and again whenever the estimate reaches the limit.
type quota struct {
	limit    int64
	estimate int64
	measured bool
	written  atomic.Bool
}

// reserve refuses a change to p that would pass a limit, and counts it otherwise.
func (f *Files) reserve(p *place, c Change) error {
	u := usage{written: c.Size, growth: c.Offset + c.Size}
	if c.Offset < 0 || u.growth < 0 {
		return errno.EINVAL
	} else if p.info != nil {
		u.growth -= p.info.Size()
	} else if c.Kind != ChangeRename {
		u.names = 1
	}
	if p.mount.storage() {
		return f.reserveStorage(p, u.growth+u.names*entryCost)
	}
	call, limit := f.call.Load(), ""
	call.locked(func() {
		switch used := &call.used; {
		case u.written > maxWritten-used.written || u.growth > maxWritten-used.growth:
			limit = "write at most " + humanize.IBytes(maxWritten)
		case u.names > maxNames-used.names:
			limit = "make at most " + humanize.Comma(maxNames) + " files, folders and links"
		default:
			*used = usage{used.written + u.written, used.growth + max(u.growth, 0), used.names + u.names}
		}
	})
	if limit != "" {
		return f.deny(errno.EIO, &Denial{Action: "write", Resource: p.guest, Reason: "one call may " + limit + " in the granted folders"})
	}
	return nil
}

func (f *Files) reserveStorage(p *place, size int64) error {
	q := &f.quota
	if size <= 0 {
		return nil
	}
	if !q.measured || size > q.limit-q.estimate {
		q.estimate, q.measured = f.measure(), true
	}
	if size > q.limit-q.estimate {
		return f.deny(errno.EIO, &Denial{
			Action: "write", Resource: p.guest,
			Reason: "its storage would pass the limit of " + humanize.IBytes(uint64(q.limit)),
		})
	}
	q.estimate += size
	return nil
}

// diskFull returns err, and tells the user if its cause is a full disk, for
// which wazero has no errno.
func (f *Files) diskFull(guest string, err error) error {
	for _, full := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT} {
		if errors.Is(err, full) {
			return f.deny(errno.EIO, &Denial{Action: "write", Resource: guest, Reason: full.Error()})
		}
	}
	return err
}

// measure returns how much is in use. What cannot be measured counts as full.
func (f *Files) measure() (total int64) {
	err := f.atExisting(storagePath, toRead, func(p *place) error {
		return p.walkTree(func(host string, kind fs.FileMode) error {
			name := below(host, p.host)
			// The guest cannot remove what a killed write left.
			if name == "" || isTemporary(name) && p.dir.Remove(name) == nil {
				return nil
			}
			if total += entryCost; !kind.IsRegular() {
				return nil
			}
			info, err := p.dir.Lstat(name)
			if err == nil {
				total += info.Size()
			}
			return err
		})
	})
	if err != nil {
		return f.quota.limit
	}
	f.eachOpenFile(func(file *os.File, at *place) { // a deleted one still takes up room
		if info, err := file.Stat(); err == nil && at.mount.storage() && sys.NewStat_t(info).Nlink == 0 {
			total += info.Size()
		}
	})
	return total
}
