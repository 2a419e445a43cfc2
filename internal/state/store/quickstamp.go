package store

import "os"

// A QuickStamp notices what mcprun's commands and an editor of config.toml
// change, in two system calls, so that it can be read before every call. Stamp
// takes a dozen, and also notices files that were changed by hand. docs/performance.md
// says what this buys.
type QuickStamp struct {
	store *Store
	file  *os.File
}

// A QuickToken is comparable, and differs after a change.
type QuickToken struct {
	stamp            [16]byte // the start of the random text in the stamp file
	configTime, size int64
}

// QuickStamp returns a QuickStamp for the whole home. It is not safe for
// concurrent use.
func (s *Store) QuickStamp() *QuickStamp { return &QuickStamp{store: s} }

// Read returns the token of the moment.
func (q *QuickStamp) Read() (token QuickToken) {
	if q.file == nil {
		q.file, _ = os.Open(q.store.stampPath()) // A new home has none yet.
	}
	if q.file != nil {
		_, _ = q.file.ReadAt(token.stamp[:], 0) // A short read is a change in progress.
	}
	if info, err := os.Stat(q.store.ConfigPath()); err == nil {
		token.configTime, token.size = info.ModTime().UnixNano(), info.Size()
	}
	return token
}

// Release closes the stamp file, which may have been replaced. Read opens it again.
func (q *QuickStamp) Release() {
	if q.file != nil {
		_ = q.file.Close() // It was only read.
		q.file = nil
	}
}
