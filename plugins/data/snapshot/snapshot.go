// Package snapshot reads a committed state of a SQLite database that another
// program may be writing, without locks, which WASI lacks.
//
// It lays the commits of the write-ahead log over the file, and remembers what
// it read. [Snapshot.Verify] then says whether all of that was one state.
package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/mcprun/mcprun/plugins/data/scratch"
)

// Magic starts every database.
const Magic = "SQLite format 3\x00"

// Offsets in a database's header.
const (
	headerSize      = 100
	pageSizeAt      = 16
	writeVersionAt  = 18
	readVersionAt   = 19
	textEncodingAt  = 56
	versionRollback = 1
	versionWAL      = 2
)

var (
	// ErrChanged says that what was read may not be one state. Another try may succeed.
	ErrChanged = errors.New("another program keeps writing to it, so no consistent state could be read: try again, or query a copy made with sqlite3's .backup")
	// ErrJournal says that the file may hold part of a transaction.
	ErrJournal = errors.New("its -journal file shows a write that is under way or was cut short: try again, or open it once with sqlite3 or its own program, which rolls that back")
	// ErrHiddenLog says that the latest commits may be out of reach.
	ErrHiddenLog = errors.New("it is in WAL mode, and its latest commits may be in the -wal file beside it, which is not granted: grant its folder")
)

// A Snapshot is a database as a file in rollback mode with no journal.
type Snapshot struct {
	// Unsure says that a journal could not be looked for.
	Unsure bool

	path     string
	file     *os.File
	log      *log // nil if there is none
	pageSize int64
	size     int64
	// sums has a checksum for each page that was read from the file.
	sums    map[uint32]uint32
	changed bool
	page    []byte
	copy    *scratch.File
}

// Open opens the database at a path that has no links in it. Alone says that the files beside it cannot be seen.
func Open(path string, alone bool) (*Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{path: path, file: file, sums: map[uint32]uint32{}, Unsure: alone}
	if err := s.open(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) open() (err error) {
	if err := s.checkJournal(); err != nil {
		return err
	}
	header := make([]byte, headerSize)
	if _, err := s.file.ReadAt(header, 0); err != nil || !bytes.HasPrefix(header, []byte(Magic)) {
		return errors.New("it is not a SQLite database, or is encrypted")
	}
	if s.pageSize = int64(binary.BigEndian.Uint16(header[pageSizeAt:])); s.pageSize == 1 {
		s.pageSize = 1 << 16
	}
	if s.pageSize < 512 || s.pageSize&(s.pageSize-1) != 0 {
		return fmt.Errorf("it is damaged: its pages claim to have %d bytes", s.pageSize)
	}
	s.page = make([]byte, s.pageSize)
	if !s.Unsure {
		s.log, err = openLog(s.path+"-wal", s.pageSize)
	}
	if hidden := errors.Is(err, fs.ErrPermission); header[readVersionAt] == versionWAL && (hidden || s.Unsure) {
		return ErrHiddenLog
	} else if err != nil && !hidden {
		return err
	}
	return s.advance()
}

// advance moves to the last commit.
func (s *Snapshot) advance() error {
	if s.log != nil {
		if err := s.log.scan(); err != nil || s.log.pages > 0 {
			s.size = int64(s.log.pages) * s.pageSize
			return err
		}
	}
	info, err := s.file.Stat()
	if err == nil {
		s.size = info.Size()
	}
	return err
}

// checkJournal fails if a rollback journal is in force. SQLite writes a journal's
// first byte before it changes the database, and clears it to commit.
func (s *Snapshot) checkJournal() error {
	if s.Unsure {
		return nil
	}
	start, err := readStart(s.path+"-journal", 1)
	if s.Unsure = errors.Is(err, fs.ErrPermission); s.Unsure {
		return nil
	}
	if len(start) > 0 && start[0] != 0 {
		return ErrJournal
	}
	return err
}

// readStart returns up to size bytes of a file, and none if there is no file.
func readStart(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

// Size returns the database's length.
func (s *Snapshot) Size() int64 { return s.size }

// Encoding returns the database's text encoding, as PRAGMA encoding spells it.
func (s *Snapshot) Encoding() string {
	var code [4]byte
	_, _ = s.ReadAt(code[:], textEncodingAt) // SQLite will meet the same error
	switch code[3] {
	case 2:
		return "UTF-16le"
	case 3:
		return "UTF-16be"
	}
	return "UTF-8"
}

// ReadAt implements [io.ReaderAt].
func (s *Snapshot) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		if offset >= s.size {
			return n, io.EOF
		}
		number := uint32(offset/s.pageSize) + 1
		if err := s.readPage(number); err != nil {
			return n, err
		}
		if number == 1 && s.page[readVersionAt] == versionWAL {
			s.page[writeVersionAt], s.page[readVersionAt] = versionRollback, versionRollback
		}
		copied := copy(p[n:], s.page[offset%s.pageSize:])
		n, offset = n+copied, offset+int64(copied)
	}
	return n, nil
}

func (s *Snapshot) readPage(number uint32) error {
	if s.copy != nil {
		return fill(s.copy, s.page, int64(number-1)*s.pageSize)
	}
	if offset, ok := s.log.find(number); ok {
		return fill(s.log.file, s.page, offset)
	}
	if err := fill(s.file, s.page, int64(number-1)*s.pageSize); err != nil {
		return err
	}
	sum := crc32.ChecksumIEEE(s.page)
	if earlier, ok := s.sums[number]; ok && earlier != sum {
		s.changed = true
		return ErrChanged
	}
	s.sums[number] = sum
	return nil
}

// fill reads zeros past the end of a file, as SQLite does.
func fill(from io.ReaderAt, p []byte, offset int64) error {
	n, err := from.ReadAt(p, offset)
	if clear(p[n:]); errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Close releases the files.
func (s *Snapshot) Close() {
	_ = s.file.Close() // nothing was written
	if s.log != nil {
		_ = s.log.file.Close()
	}
}
