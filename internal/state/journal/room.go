package journal

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"
	"github.com/segmentio/encoding/json"
)

const (
	// recent is how long an entry is safe from being deleted to make room. A
	// plugin that overwrites a file cannot get rid of the copy before anyone looks.
	recent = 24 * time.Hour
	// sweepInterval is how long an entry may stay on disk after its time.
	sweepInterval = time.Hour
)

// A class of data may fill this many eighths of the room that the other plugins
// leave. So no plugin can use all of it up, and none needs another's.
type class int64

const (
	classNew  class = 3 // what a call wrote, which is only for its diff
	classOld  class = 6 // what it destroyed
	classStep class = 7
	classEnd  class = 0 // not bounded, but no larger than the steps
)

// A ledger spares most writes a look at every file. It errs high, and a sweep
// sets it right.
type ledger struct {
	Used  map[string]int64 `json:"used"` // by folder
	Swept time.Time        `json:"swept"`
}

func (l *ledger) total() (sum int64) {
	for _, used := range l.Used {
		sum += used
	}
	return sum
}

// locked runs change while no other process deletes or reserves anything.
func (j *Journal) locked(change func(*ledger) error) error {
	lock := flock.New(filepath.Join(j.dir, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	file, err := os.OpenFile(filepath.Join(j.dir, "usage"), os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	defer file.Close()
	var l ledger
	before, _ := io.ReadAll(file)
	if json.Unmarshal(before, &l) != nil || l.Used == nil || time.Since(l.Swept).Abs() > min(sweepInterval, j.limits.Keep/4) {
		j.sweep(&l, "", 0, time.Time{})
	}
	err = change(&l)
	// Padded, since to truncate a file costs a flush. If this fails, the next sweep counts.
	if after, _ := json.Marshal(l); string(after) != strings.TrimSpace(string(before)) {
		_, _ = file.WriteAt(fmt.Appendf(nil, "%-*s", len(before), after), 0)
	}
	return err
}

// reserve runs take, which adds size bytes to the folder of s, if they fit.
func (j *Journal) reserve(s *segment, c class, size int64, take func() error) error {
	owner := filepath.Base(filepath.Dir(s.base))
	return j.locked(func(l *ledger) error {
		l.Used[owner], s.uncounted = l.Used[owner]+s.uncounted, 0
		allowed := func() int64 { return max(j.limits.Size-l.total()+l.Used[owner], 0) / 8 * int64(c) }
		if c > classNew && size <= allowed() && l.Used[owner]+size > allowed() {
			// A little more than is needed, so that the next write need not sweep too.
			j.sweep(l, owner, allowed()-size-j.limits.Size/64, cmp.Or(s.spare, startOf(s.name)))
		}
		if c != classEnd && l.Used[owner]+size > allowed() {
			return fmt.Errorf("the journal has no room for %s more, within its size of %s", humanize.IBytes(uint64(size)), humanize.IBytes(uint64(j.limits.Size)))
		}
		l.Used[owner] += size
		return take()
	})
}

// folders returns each plugin's folder.
func (j *Journal) folders() (folders []string) {
	entries, _ := os.ReadDir(j.dir)
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(j.dir, entry.Name()))
		}
	}
	return folders
}

func (j *Journal) allSegments() (bases []string) {
	for _, folder := range j.folders() {
		bases = append(bases, segmentsIn(folder)...)
	}
	return bases
}

// sweep deletes what has expired, and counts the rest. It also brings owner's
// folder down to a size, as far as it can with segments that were made before spare.
func (j *Journal) sweep(l *ledger, owner string, size int64, spare time.Time) {
	l.Used, l.Swept = map[string]int64{}, time.Now()
	for _, folder := range j.folders() {
		name, sh := filepath.Base(folder), readShelf(folder)
		for _, base := range slices.Clone(sh.segments) {
			age := time.Since(sh.files[base+logEnding].ModTime())
			// Only a size that the user has lowered leaves a folder larger than the whole.
			unwanted := name == owner && sh.size > size && startOf(filepath.Base(base)).Before(spare) || !j.Off() && sh.size > j.limits.Size
			if age > j.limits.Keep || unwanted && age > recent {
				sh.drop(base)
			}
		}
		if sh.dropOrphans(); len(sh.files) > 0 || os.Remove(folder) != nil {
			l.Used[name] = sh.size
		}
	}
}

// A shelf is one plugin's folder, as a sweep finds it.
type shelf struct {
	segments []string // oldest first
	files    map[string]fs.FileInfo
	size     int64
}

func readShelf(folder string) *shelf {
	sh := &shelf{files: map[string]fs.FileInfo{}}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			path := filepath.Join(folder, entry.Name())
			sh.files[path], sh.size = info, sh.size+info.Size()
			if base, ok := strings.CutSuffix(path, logEnding); ok {
				sh.segments = append(sh.segments, base)
			}
		}
	}
	return sh
}

func (sh *shelf) remove(path string) bool {
	info := sh.files[path]
	if info == nil || os.Remove(path) != nil {
		return false
	}
	delete(sh.files, path)
	sh.size -= info.Size()
	return true
}

// drop deletes a segment, unless a call is still adding to it.
func (sh *shelf) drop(base string) {
	lock := lockOf(base)
	held, _ := lock.TryLock()
	if _ = lock.Close(); held && sh.remove(base+logEnding) {
		sh.segments = slices.DeleteFunc(sh.segments, func(other string) bool { return other == base })
		sh.remove(base + indexEnding)
		sh.dropOrphans()
	}
}

// dropOrphans deletes what no segment can need. A blob's time is that of its
// last use, so it is one that is older than them all.
func (sh *shelf) dropOrphans() {
	// A file system may round a file's time down by as much as this.
	const rounding = 2 * time.Second
	for path, info := range sh.files {
		base, isIndex := strings.CutSuffix(path, indexEnding)
		switch {
		case strings.HasSuffix(path, logEnding), isIndex && sh.files[base+logEnding] != nil:
		case isIndex, len(sh.segments) == 0, info.ModTime().Add(rounding).Before(startOf(filepath.Base(sh.segments[0]))):
			sh.remove(path)
		}
	}
}

// Forget deletes the entries that changed only these storage folders, which have
// been purged. It goes by whole segments, so one that also has a change to the
// user's files stays until its time.
func (j *Journal) Forget(storages []string) error {
	c, err := j.catalog()
	if err != nil || len(c.rows) == 0 {
		return err
	}
	purged := func(s *step) bool {
		return s.Storage && slices.ContainsFunc(storages, func(dir string) bool { return filepath.Base(dir) == filepath.Base(string(s.Root)) }) && look(s.Root, s.Root) == nil
	}
	wanted := map[string]bool{}
	for _, r := range c.rows {
		owner := filepath.Base(filepath.Dir(r.base))
		if wanted[r.base] || !slices.ContainsFunc(storages, func(dir string) bool { return strings.TrimPrefix(owner, undoPrefix) == filepath.Base(dir) }) {
			wanted[r.base] = true
		} else if rec, err := c.load(r); err == nil {
			wanted[r.base] = slices.ContainsFunc(rec.steps, func(s *step) bool { return !purged(s) })
		}
	}
	return j.locked(func(l *ledger) error {
		for base, keep := range wanted {
			if !keep {
				readShelf(filepath.Dir(base)).drop(base)
			}
		}
		j.sweep(l, "", 0, time.Time{})
		return nil
	})
}
