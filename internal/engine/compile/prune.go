package compile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// maxCacheSize holds about a hundred plugins written in Go.
	maxCacheSize = 2 << 30
	// maxUnused clears out what updates and removed plugins leave behind.
	maxUnused = 30 * 24 * time.Hour
	// maxDraftAge is well past the time that a live process can be compiling.
	maxDraftAge = time.Hour
)

// markUsed records the time of use, in the folder's modification time.
func (e entry) markUsed() {
	now := time.Now()
	_ = os.Chtimes(string(e), now, now) // a read-only cache is never pruned
}

// prune removes abandoned drafts, entries that have long been unused, and then
// the least recently used until the rest fit in limit bytes. It spares keep,
// and whatever else is in the folder. A process that is loading an entry as it
// goes compiles the module again.
func prune(dir string, keep entry, limit int64) {
	files, _ := os.ReadDir(dir)
	var entries []fs.FileInfo
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			continue
		}
		path := filepath.Join(dir, file.Name())
		abandoned := time.Since(info.ModTime()) > maxDraftAge
		switch ours := strings.HasPrefix(file.Name(), entryPrefix); {
		case ours && info.IsDir():
			entries = append(entries, info)
		case ours && abandoned && !entry(strings.TrimSuffix(path, lockSuffix)).exists(),
			strings.HasPrefix(file.Name(), draftPrefix) && abandoned:
			os.RemoveAll(path)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	counted := map[string]fs.FileInfo{}
	for _, info := range entries {
		e := entry(filepath.Join(dir, info.Name()))
		total += e.size(counted)
		if e != keep && (total > limit || time.Since(info.ModTime()) > maxUnused) {
			os.RemoveAll(string(e))
		}
	}
}

// size leaves out the code that e shares with an entry that has been counted.
func (e entry) size(counted map[string]fs.FileInfo) (total int64) {
	for _, name := range append(e.code(), moduleFile, imageFile) {
		if info, err := os.Stat(e.path(name)); err == nil && !os.SameFile(info, counted[name]) {
			total, counted[name] = total+info.Size(), info
		}
	}
	return total
}
