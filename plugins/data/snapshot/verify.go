package snapshot

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/mcprun/mcprun/plugins/data/scratch"
)

// MaxCopy is the largest database that fits the plugin's storage with room left to sort.
const MaxCopy = 768 << 20

// Verify fails unless all that was read belongs to one committed state. Nothing may be read after it.
func (s *Snapshot) Verify() error {
	switch {
	case s.copy != nil:
		return nil
	case s.changed:
		return ErrChanged
	case s.log == nil:
		return s.verifyWithoutLog(s.samePages)
	}
	// Only a checkpoint changes the file, and only with pages that the log has.
	pages := s.log.pages
	if err := s.log.scan(); err != nil {
		return err
	}
	for number := range s.sums {
		if _, ok := s.log.find(number); ok || s.log.pages < pages {
			return ErrChanged
		}
	}
	return s.sameLog()
}

// sameLog fails if the log has been started again, or one has appeared.
func (s *Snapshot) sameLog() error {
	if s.Unsure {
		return nil
	}
	now, err := openLog(s.path+"-wal", s.pageSize)
	if now != nil {
		defer now.file.Close()
	}
	if err == nil && (now == nil != (s.log == nil) || now != nil && !bytes.Equal(now.header, s.log.header)) {
		return ErrChanged
	}
	return err
}

// verifyWithoutLog finds a moment at which the file alone was the database. If
// the pages are the same after it as before, they are those of that moment.
// Times of modification are too coarse to tell that.
func (s *Snapshot) verifyWithoutLog(samePages func() error) error {
	if err := s.checkJournal(); err != nil {
		return err
	}
	if err := s.sameLog(); err != nil {
		return err
	}
	return samePages()
}

func (s *Snapshot) samePages() error {
	size := s.size
	if err := s.advance(); err != nil {
		return err
	} else if s.size != size {
		return ErrChanged
	}
	for _, number := range slices.Sorted(maps.Keys(s.sums)) {
		if err := fill(s.file, s.page, int64(number-1)*s.pageSize); err != nil {
			return err
		}
		if crc32.ChecksumIEEE(s.page) != s.sums[number] {
			return ErrChanged
		}
	}
	return nil
}

// CopyTo makes the snapshot independent of the files. Copying takes far less
// time than a query, so a busy writer is less likely to spoil it.
func (s *Snapshot) CopyTo(twin *scratch.File) (err error) {
	buf := make([]byte, 1<<20)
	if _, err := io.CopyBuffer(io.NewOffsetWriter(twin, 0), io.NewSectionReader(s.file, 0, MaxCopy+1), buf); err != nil {
		return err
	} else if twin.Size() > MaxCopy {
		return ErrChanged
	}
	if s.log == nil {
		s.size, err = twin.Size(), s.verifyWithoutLog(func() error { return s.sameAs(twin, buf) })
	} else {
		err = s.replayLog(twin)
	}
	if err == nil {
		s.copy = twin
	}
	return err
}

func (s *Snapshot) sameAs(twin *scratch.File, buf []byte) error {
	ours, theirs := buf[:len(buf)/2], buf[len(buf)/2:]
	for offset := int64(0); offset <= twin.Size(); offset += int64(len(ours)) {
		if err := cmp.Or(fill(twin, ours, offset), fill(s.file, theirs, offset)); err != nil {
			return err
		}
		if !bytes.Equal(ours, theirs) {
			return ErrChanged
		}
	}
	return nil
}

// replayLog mends the copy: the log now has every page that a checkpoint can have changed during the copying.
func (s *Snapshot) replayLog(twin *scratch.File) error {
	if err := s.advance(); err != nil {
		return err
	}
	for number, offset := range s.log.latest {
		if number > s.log.pages {
			continue
		}
		if err := fill(s.log.file, s.page, offset); err != nil {
			return err
		}
		if _, err := twin.WriteAt(s.page, int64(number-1)*s.pageSize); err != nil {
			return err
		}
	}
	return s.sameLog()
}
