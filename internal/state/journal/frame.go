package journal

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
)

// A log is a series of frames: a kind, the payload's length, a checksum and the
// payload. Zeros follow the last.
const (
	frameBegin    = 'b' // an Entry without its files
	frameContent  = 'c' // a SHA-256, and the bytes that have it
	frameBlob     = 'l' // the size of contents that went into a file of their own
	frameSnapshot = 'p' // the extent that has a snapshot
	frameAhead    = 'a' // a snapshot of what may be deleted
	frameStep     = 's'
	frameVoid     = 'v' // the step before it failed
	frameMark     = 'm'
	frameEnd      = 'e'

	frameHeader = 9
	// firstFrame is past the byte that Windows keeps others from reading while it is locked.
	firstFrame = 8
)

// checksum covers the frame's place too, so that neither what an earlier frame
// left there nor the contents of a user's file can pass for a frame.
func checksum(segment string, at int64, kind byte, payload ...[]byte) uint32 {
	sum := crc32.ChecksumIEEE(append(binary.LittleEndian.AppendUint64([]byte(segment), uint64(at)), kind))
	for _, part := range payload {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return sum
}

func appendFrame(to []byte, segment string, at int64, kind byte, payload ...[]byte) []byte {
	size := 0
	for _, part := range payload {
		size += len(part)
	}
	to = binary.LittleEndian.AppendUint32(append(to, kind), uint32(size))
	to = binary.LittleEndian.AppendUint32(to, checksum(segment, at, kind, payload...))
	for _, part := range payload {
		to = append(to, part...)
	}
	return to
}

// readFrames calls visit for each frame from at on, until one is not whole or
// visit returns false. size is the log's. visit must not keep the payload.
func readFrames(log io.ReaderAt, segment string, at, size int64, visit func(kind byte, at int64, payload []byte) bool) {
	in := bufio.NewReader(io.NewSectionReader(log, at, math.MaxInt64-at))
	var header [frameHeader]byte
	var payload []byte
	for {
		if _, err := io.ReadFull(in, header[:]); err != nil || header[0] == 0 {
			return
		}
		length := int64(binary.LittleEndian.Uint32(header[1:]))
		if length > size-at-frameHeader {
			return
		} else if int64(cap(payload)) < length {
			payload = make([]byte, length)
		}
		payload = payload[:length]
		if _, err := io.ReadFull(in, payload); err != nil || checksum(segment, at, header[0], payload) != binary.LittleEndian.Uint32(header[5:]) {
			return
		}
		if !visit(header[0], at, payload) {
			return
		}
		at += frameHeader + length
	}
}

// hasFrame reports, cheaply, whether anything has been written at an offset.
func hasFrame(log io.ReaderAt, at int64) bool {
	var kind [1]byte
	_, _ = log.ReadAt(kind[:], at) // past the end, nothing has
	return kind[0] != 0
}
