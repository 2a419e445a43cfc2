package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

// maxInline is the most that goes into the log itself, where it costs one flush
// and no file. More is a blob: a file named by its hash, which may be a reflink.
const maxInline = 256 << 10

// An extent is some bytes of a file, as the journal has them.
type extent struct {
	Sum string `json:"sum"`
	// Offset and Size are its place in the file.
	Offset int64 `json:"offset,omitempty"`
	Size   int64 `json:"size"`
	// At is its place in the log, or 0 for a blob.
	At int64 `json:"at,omitempty"`
}

func sumOf(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func sumOfBytes(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// keepBytes adds data to the log, unless it is there already.
func (s *segment) keepBytes(c class, data []byte) (*extent, error) {
	sum := sha256.Sum256(data)
	e := &extent{Sum: hex.EncodeToString(sum[:]), Size: int64(len(data))}
	if e.At = s.inline[e.Sum]; e.At == 0 {
		at, err := s.add(c, frameContent, sum[:], data)
		if err != nil {
			return nil, err
		}
		e.At = at + sha256.Size
		s.inline[e.Sum] = e.At
	}
	return e, nil
}

// keep saves size bytes of file. They are safe once the log has been flushed.
func (s *segment) keep(file *os.File, offset, size int64) (e *extent, err error) {
	if size > maxInline {
		return s.keepBlob(file, offset, size)
	}
	data := make([]byte, size)
	if _, err := file.ReadAt(data, offset); errors.Is(err, io.EOF) {
		return nil, errSwapped
	} else if err != nil {
		return nil, err
	}
	if e, err = s.keepBytes(classOld, data); err == nil {
		e.Offset = offset
	}
	return e, err
}

func (s *segment) keepBlob(file *os.File, offset, size int64) (*extent, error) {
	j, folder := s.journal, filepath.Dir(s.base)
	if size > j.limits.Size {
		return nil, j.reserve(s, classOld, size, nil) // which refuses, and spares us reading it
	}
	before, err := file.Stat()
	if err != nil {
		return nil, err
	}
	e := &extent{Offset: offset, Size: size}
	if e.Sum, err = sumOf(io.NewSectionReader(file, offset, size)); err != nil {
		return nil, err
	}
	blob, now := filepath.Join(folder, e.Sum), time.Now()
	if now.Before(startOf(s.name)) {
		now = startOf(s.name) // the clock was set back
	}
	if j.locked(func(*ledger) error { return os.Chtimes(blob, now, now) }) == nil {
		return e, nil
	}
	draft := s.base + ".tmp"
	defer os.Remove(draft)
	if err := j.reserve(s, classOld, size, func() error { return placeholder(draft, size) }); err != nil {
		return nil, err
	} else if err := copyTo(draft, file, offset, size); err != nil {
		return nil, err
	} else if after, err := file.Stat(); err != nil || !unchanged(before, after) {
		return nil, errSwapped
	} else if err := errors.Join(os.Chtimes(draft, now, now), atomicfile.Rename(draft, blob)); err != nil {
		return nil, err
	}
	atomicfile.SyncDir(folder)
	s.blobs += size
	_, err = s.add(classEnd, frameBlob, binary.LittleEndian.AppendUint64(nil, uint64(size)))
	return e, err
}

// placeholder makes a file of holes, which a sweep counts while it is filled.
func placeholder(path string, size int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Close())
}

// copyTo fills a placeholder from source, and flushes it.
func copyTo(path string, source *os.File, offset, size int64) error {
	cloned := offset == 0 && clone(source, path, size)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	if !cloned {
		// On Linux this is copy_file_range, which shares the blocks where the file system can.
		if _, err = source.Seek(offset, io.SeekStart); err == nil {
			_, err = io.CopyN(file, source, size)
		}
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// A kept is an extent with the segment that it belongs to.
type kept struct {
	extent
	base string
}

// with calls use with the bytes.
func (k kept) with(use func(*io.SectionReader) error) error {
	path := k.base + logEnding
	if k.At == 0 {
		path = filepath.Join(filepath.Dir(k.base), filepath.Base(k.Sum))
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the journal no longer has its contents: %w", errors.Unwrap(err))
	}
	defer file.Close()
	return use(io.NewSectionReader(file, k.At, k.Size))
}

var errDamaged = errors.New("the journal's copy of it is damaged")

func (k kept) verify() error {
	return k.with(func(r *io.SectionReader) error {
		if sum, err := sumOf(r); err != nil || sum != k.Sum {
			return errDamaged
		}
		return nil
	})
}

func (k kept) read() (data []byte, err error) {
	err = k.with(func(r *io.SectionReader) error {
		if data, err = io.ReadAll(r); err != nil || sumOfBytes(data) != k.Sum {
			return errDamaged
		}
		return nil
	})
	return data, err
}
