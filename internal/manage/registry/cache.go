package registry

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

const (
	cacheFormat = 1
	// freshFor is how long a search is answered without asking again, and keptFor how long it serves offline.
	freshFor, keptFor = time.Hour, 30 * 24 * time.Hour
)

// A Cache is a folder that keeps what registries listed. Only search reads it: an install always asks.
type Cache string

type cached struct {
	Format int       `json:"format"`
	Time   time.Time `json:"time"`
	listing
}

func (c Cache) folder(r Registry) string { return filepath.Join(string(c), hash(r.URL)) }

func hash(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// readCached returns nil for a file that is missing, damaged or newer, which all mean asking again.
func readCached(file string) *cached {
	var kept cached
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &kept) != nil || kept.Format != cacheFormat {
		return nil
	}
	for _, e := range kept.Entries {
		if e == nil {
			return nil
		}
	}
	return &kept
}

func (c Cache) fresh(r Registry, word string) *cached {
	kept := readCached(filepath.Join(c.folder(r), hash(word)+".json"))
	if kept == nil || time.Since(kept.Time).Abs() > freshFor {
		return nil
	}
	return kept
}

// all returns every list that is kept of r.
func (c Cache) all(r Registry) (lists []*cached) {
	files, _ := os.ReadDir(c.folder(r))
	for _, file := range files {
		if kept := readCached(filepath.Join(c.folder(r), file.Name())); kept != nil {
			lists = append(lists, kept)
		}
	}
	return lists
}

// keep stores a list, and drops old ones. A search does not fail for want of a cache.
func (c Cache) keep(r Registry, word string, l listing) {
	dir := c.folder(r)
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
	if data, err := json.Marshal(cached{cacheFormat, time.Now().UTC(), l}); err == nil && os.MkdirAll(dir, 0o700) == nil {
		_ = atomicfile.Write(filepath.Join(dir, hash(word)+".json"), data, 0o600)
	}
}
