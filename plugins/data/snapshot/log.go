package snapshot

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"math/bits"
	"os"
)

// The format is at https://sqlite.org/fileformat2.html#walformat.
const (
	logHeaderSize   = 32
	frameHeaderSize = 24
	logMagic        = 0x377f0682 // and 1 if the checksums are big-endian
)

// A log is a write-ahead log, up to a commit. While its header stays the same,
// its committed frames do too, and it only grows.
type log struct {
	file     *os.File
	header   []byte
	pageSize int64
	// latest has the offset of each page's last committed contents.
	latest map[uint32]int64
	// pages is the size of the database, or 0 before any commit.
	pages uint32
	// end is the offset after the commit, and sum the checksum there.
	end int64
	sum [2]uint32
}

// openLog returns nil for a log that is absent or has no valid header, which SQLite ignores too.
func openLog(path string, pageSize int64) (*log, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	l := &log{file: file, header: make([]byte, logHeaderSize), pageSize: pageSize, latest: map[uint32]int64{}, end: logHeaderSize}
	err = fill(file, l.header, 0)
	l.sum = l.checksum([2]uint32{}, l.header[:24])
	if err != nil || word(l.header, 0)&^1 != logMagic || int64(word(l.header, 2)) != pageSize || l.sum != [2]uint32{word(l.header, 6), word(l.header, 7)} {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func word(b []byte, i int) uint32 { return binary.BigEndian.Uint32(b[4*i:]) }

func (l *log) checksum(sum [2]uint32, data []byte) [2]uint32 {
	s0, s1, bigEndian := sum[0], sum[1], l.header[3]&1 == 1
	for ; len(data) >= 8; data = data[8:] {
		a, b := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:])
		if bigEndian {
			a, b = bits.ReverseBytes32(a), bits.ReverseBytes32(b)
		}
		s0 += a + s1
		s1 += b + s0
	}
	return [2]uint32{s0, s1}
}

// scan moves on to the last commit whose frames are all valid.
func (l *log) scan() error {
	frames := bufio.NewReaderSize(io.NewSectionReader(l.file, l.end, math.MaxInt64-l.end), 256<<10)
	frame, sum := make([]byte, frameHeaderSize+l.pageSize), l.sum
	var pending []uint32
	for {
		if _, err := io.ReadFull(frames, frame); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}
		sum = l.checksum(l.checksum(sum, frame[:8]), frame[frameHeaderSize:])
		if word(frame, 0) == 0 || string(frame[8:16]) != string(l.header[16:24]) || sum != [2]uint32{word(frame, 4), word(frame, 5)} {
			return nil
		}
		if pending = append(pending, word(frame, 0)); word(frame, 1) == 0 {
			continue
		}
		for _, number := range pending {
			l.latest[number] = l.end + frameHeaderSize
			l.end += int64(len(frame))
		}
		l.pages, l.sum, pending = word(frame, 1), sum, pending[:0]
	}
}

func (l *log) find(page uint32) (offset int64, ok bool) {
	if l != nil {
		offset, ok = l.latest[page]
	}
	return offset, ok
}
