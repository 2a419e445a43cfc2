package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/places"
)

// Format is the version of every file that the store writes.
const Format = 1

// Nobody else on the machine has any business in a home.
const (
	dirMode  = 0o700
	fileMode = 0o600
)

// A Store is a home as the user, or one project, sees it. It holds no open
// files and is safe for concurrent use.
type Store struct {
	home    string
	scope   string
	project string
	urgent  bool
	by      string
}

// Open returns the user's store in home. It touches no file.
func Open(home string) *Store { return &Store{home: home, scope: home} }

// Project returns the store of the project in dir. Its records, secrets and
// storage are its own; packages, trusted keys, the cache and the log are shared.
func (s *Store) Project(dir string) *Store {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if resolved, err := places.EvalLinks(dir); err == nil {
		dir = resolved
	}
	return &Store{home: s.home, scope: filepath.Join(s.home, "projects", shortHash(dir)), project: dir, urgent: s.urgent, by: s.by}
}

// User returns the user's store in the same home.
func (s *Store) User() *Store { return Open(s.home).By(s.by) }

// Home returns the home's path, which is the same for every project.
func (s *Store) Home() string { return s.home }

// Dir returns the folder for what is this store's own: the home itself, or a
// project's folder inside it.
func (s *Store) Dir() string { return s.scope }

// ProjectDir returns the project's own folder, or "" for the user's store.
func (s *Store) ProjectDir() string { return s.project }

// CacheDir returns the folder for compiled modules.
func (s *Store) CacheDir() string { return filepath.Join(s.home, "cache") }

// SearchDir returns the folder for what registries have listed.
func (s *Store) SearchDir() string { return filepath.Join(s.home, "search") }

// Hidden returns the folders that no plugin may see: this home and the default one.
func (s *Store) Hidden() []string {
	if runtime.GOOS == "windows" {
		if w, err := WindowsHomes(); err == nil {
			return []string{s.home, w.Usual, w.Redirected, w.Shared}
		}
	}
	if standard, err := DefaultHome(); err == nil && standard != s.home {
		return []string{s.home, standard}
	}
	return []string{s.home}
}

// locked runs change while no other process changes the home. It does not nest.
func (s *Store) locked(change func() error) error {
	if err := os.MkdirAll(s.home, dirMode); err != nil {
		return fmt.Errorf("cannot create mcprun's home: %w", err)
	}
	lock := flock.New(filepath.Join(s.home, "lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot change mcprun's home: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	// What a killed process left may hold a secret that the user is about to delete.
	for _, dir := range []string{s.scope, s.recordsDir(), s.secretsDir()} {
		atomicfile.Tidy(dir, "*.json")
	}
	defer s.renewStamp()
	return change()
}

// renewStamp tells servers of a change. Two changes can fall within one tick of
// a file's time, but never share this text. It is written over the old one,
// which takes no more room on a disk that is full.
func (s *Store) renewStamp() {
	if f, err := os.OpenFile(s.stampPath(), os.O_WRONLY|os.O_CREATE, fileMode); err == nil {
		_, _ = f.WriteString(rand.Text()) // Failing that, servers notice at their next poll.
		_ = f.Close()
	}
}

func (s *Store) stampPath() string { return filepath.Join(s.home, "stamp") }

// Stamp returns a token that changes whenever this store's records or secrets,
// the trusted keys or config.toml do. Take it before
// loading, so that a change in between is not missed.
func (s *Store) Stamp() string {
	stamp, _ := os.ReadFile(s.stampPath())
	for _, path := range []string{s.recordsDir(), filepath.Join(s.scope, "secrets"), s.trustPath(), s.ConfigPath()} {
		stamp = append(stamp, '/')
		if info, err := os.Stat(path); err == nil {
			stamp = fmt.Appendf(stamp, "%d,%d", info.ModTime().UnixNano(), info.Size())
		}
	}
	return string(stamp)
}

// shortHash names a folder after s, with 128 bits so that nobody can search for
// a second s that shares it.
func shortHash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}
