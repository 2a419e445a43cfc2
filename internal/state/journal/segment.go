package journal

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/segmentio/encoding/json"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

const (
	logEnding, indexEnding = ".log", ".idx"
	// A segment takes no new call past this weight or age. It is what is deleted
	// at a time, and what a process reads before its first call.
	maxSegment    = 4 << 20
	maxSegmentAge = 24 * time.Hour
	// A log grows by at most this much more than is needed. The zeros reserve the
	// room, and let a flush write data alone, which takes half the time.
	maxGrowth = 256 << 10
	// markRoom is kept free at the end of a log, for a mark with usual paths.
	markRoom = 1 << 10
)

// A segment is a log that is open for appending.
type segment struct {
	journal *Journal
	// base is its path without an ending, and name the last part of that.
	base, name string
	file, rows *os.File
	lock       *flock.Flock
	// The frames reach to end, and the file to size. pending belongs at end.
	end, size int64
	pending   []byte
	// blobs is the size of the contents that it put in files of their own.
	blobs int64
	// uncounted is what it has added to the index, and not yet to the ledger.
	uncounted int64
	// inline has the offset of each content that the log holds, by its hash.
	inline map[string]int64
	// spare, if set, is the start of the oldest segment that its call needs.
	spare time.Time
	// durable is set once its name is known to be on disk.
	durable bool
	// broken is why nothing more may be written to it.
	broken error
}

// startOf returns when a segment was made, which begins its name.
func startOf(name string) time.Time {
	digits, _, _ := strings.Cut(name, "-")
	nanos, _ := strconv.ParseInt(digits, 16, 64)
	return time.Unix(0, nanos)
}

// segmentsIn returns the bases of a folder's segments, oldest first.
func segmentsIn(folder string) (bases []string) {
	entries, _ := os.ReadDir(folder) // a folder that is not there has none
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), logEnding); ok {
			bases = append(bases, filepath.Join(folder, name))
		}
	}
	return bases
}

func (j *Journal) openSegment(base string, flag int) (*segment, error) {
	file, err := os.OpenFile(base+logEnding, os.O_RDWR|flag, fileMode)
	if err != nil {
		return nil, err
	}
	return &segment{
		journal: j, base: base, name: filepath.Base(base), file: file, end: firstFrame,
		lock: lockOf(base), inline: map[string]int64{},
	}, nil
}

// lockOf returns a segment's lock. Go would set and unset O_NONBLOCK, in four more system calls.
func lockOf(base string) *flock.Flock {
	return flock.New(base+logEnding, flock.SetFlag(os.O_RDWR|syscall.O_NONBLOCK))
}

// takeSegment returns a segment in folder that has room, locked for one call.
func (j *Journal) takeSegment(folder string) (*segment, error) {
	if err := j.prepare(); err != nil {
		return nil, err
	}
	for s := j.popIdle(folder); s != nil; s = j.popIdle(folder) {
		if s.journal = j; s.take() {
			return s, nil
		}
		s.close()
	}
	if err := j.create(); err != nil {
		return nil, err
	}
	// There are about as many with room as there have been calls at once.
	const mostTried = 8
	bases := segmentsIn(folder)
	for _, base := range slices.Backward(bases[max(len(bases)-mostTried, 0):]) {
		if s, err := j.openSegment(base, 0); err == nil && s.take() {
			return s, nil
		} else if err == nil {
			s.close()
		}
	}
	return j.newSegment(folder)
}

func (j *Journal) newSegment(folder string) (*segment, error) {
	// Under the journal's lock, so that no sweep takes the folder for an empty one.
	var s *segment
	err := j.locked(func(*ledger) (err error) {
		if err = os.MkdirAll(folder, dirMode); err == nil {
			s, err = j.openSegment(filepath.Join(folder, fmt.Sprintf("%016x-%s", time.Now().UnixNano(), rand.Text()[:8])), os.O_CREATE|os.O_EXCL)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// Another process may have found it first, and then has it for one call.
	if held, err := s.lock.TryLock(); !held {
		if s.close(); err != nil {
			return nil, err
		}
		return j.newSegment(folder)
	} else if err := s.catchUp(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// prepare finishes the entries of killed processes, before this one first changes a file.
func (j *Journal) prepare() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.checked {
		if err := j.create(); err != nil {
			return err
		}
		for _, base := range j.allSegments() {
			j.repair(base, indexedEnd(base))
		}
		j.checked = true
	}
	return nil
}

func (j *Journal) popIdle(folder string) *segment {
	j.mu.Lock()
	defer j.mu.Unlock()
	idle := j.idle[folder]
	if len(idle) == 0 {
		return nil
	}
	j.idle[folder] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

// take locks s, and reports whether a call may be added to it.
func (s *segment) take() bool {
	if !s.open() {
		return false
	} else if held, _ := s.lock.TryLock(); !held {
		return false
	}
	return s.catchUp() == nil && s.open()
}

func (s *segment) open() bool {
	limits, age := s.journal.limits, time.Since(startOf(s.name))
	return s.broken == nil && s.end+s.blobs < min(maxSegment, limits.Size/16) && age >= 0 && age < min(maxSegmentAge, limits.Keep/4)
}

// catchUp reads what other processes have added, and finishes what they did not.
func (s *segment) catchUp() error {
	info, err := s.file.Stat()
	if err != nil {
		return err
	} else if named, err := os.Stat(s.base + logEnding); err != nil || !os.SameFile(info, named) {
		return errors.New("the segment has been deleted")
	}
	if s.size = info.Size(); s.end > firstFrame && !hasFrame(s.file, s.end) {
		return nil
	}
	indexed := indexedEnd(s.base)
	readFrames(s.file, s.name, s.end, s.size, func(kind byte, at int64, payload []byte) bool {
		switch {
		case kind == frameMark:
			return false
		case kind == frameContent && len(payload) >= sha256.Size:
			s.inline[hex.EncodeToString(payload[:sha256.Size])] = at + frameHeader + sha256.Size
		case kind == frameBlob && len(payload) == 8:
			s.blobs += int64(binary.LittleEndian.Uint64(payload))
		}
		s.end = at + frameHeader + int64(len(payload))
		return true
	})
	if s.end < indexed {
		return errors.New("the segment has lost its end") // to a power cut: what it has can still be read
	}
	return s.finishFrom(indexed)
}

// release ends a call's use of s.
func (s *segment) release() {
	if s.spare = (time.Time{}); s.lock.Unlock() != nil || !s.open() {
		s.close()
		return
	}
	j, folder := s.journal, filepath.Dir(s.base)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.idle == nil {
		j.idle = map[string][]*segment{}
	}
	j.idle[folder] = append(j.idle[folder], s)
}

func (s *segment) close() {
	_ = s.lock.Close()
	_ = s.rows.Close()
	_ = s.file.Close() // all that matters has been flushed
}

// add queues a frame for the next write, and returns the offset of its payload.
func (s *segment) add(c class, kind byte, payload ...[]byte) (int64, error) {
	if s.broken != nil {
		return 0, s.broken
	}
	at, queued := s.end+int64(len(s.pending)), len(s.pending)
	s.pending = appendFrame(s.pending, s.name, at, kind, payload...)
	if err := s.grow(c, s.end+int64(len(s.pending))+markRoom); err != nil {
		s.pending = s.pending[:queued]
		return 0, err
	}
	return at + frameHeader, nil
}

func (s *segment) addJSON(c class, kind byte, v any) error {
	payload, err := json.Marshal(v)
	if err == nil {
		_, err = s.add(c, kind, payload)
	}
	return err
}

func (s *segment) grow(c class, need int64) error {
	if need <= s.size {
		return nil
	}
	size := need + min(max(s.size/4, 8<<10), maxGrowth, s.journal.limits.Size/256)
	return s.journal.reserve(s, c, size-s.size, func() error {
		from := max(s.size, firstFrame)
		_, err := s.file.WriteAt(make([]byte, size-from), from)
		if err == nil {
			s.size = size
		}
		return err
	})
}

// write puts the queued frames in the log, followed by m or else by nothing.
func (s *segment) write(m *mark) error {
	if s.broken != nil {
		return s.broken
	}
	queued := int64(len(s.pending))
	if m != nil {
		payload, _ := json.Marshal(m) // which has only text and numbers
		s.pending = appendFrame(s.pending, s.name, s.end+queued, frameMark, payload)
	}
	s.pending = append(s.pending, 0)
	_, s.broken = s.file.WriteAt(s.pending, s.end)
	s.size = max(s.size, s.end+int64(len(s.pending)))
	if s.end, s.pending = s.end+queued, s.pending[:0]; cap(s.pending) > maxGrowth {
		s.pending = nil
	}
	return s.broken
}

// flush makes what has been written survive a power cut.
func (s *segment) flush() error {
	if s.broken = syncData(s.file); s.broken == nil && !s.durable {
		atomicfile.SyncDir(filepath.Dir(s.base))
		atomicfile.SyncDir(s.journal.dir)
		s.durable = true
	}
	return s.broken
}
