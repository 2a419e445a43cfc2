package compile

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
)

// checksum is CRC-32C, which processors compute at the speed of memory. It
// guards against accidents, not against someone who can write to the cache.
func checksum(data []byte) uint32 {
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}

// checksumFile sums what wazero trusts in one of its files: all but the machine
// code, which is nearly all of the file, and which wazero checks itself.
func checksumFile(path string) (uint32, fs.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return 0, nil, err
	}
	start, end := findMachineCode(f, info.Size())
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err = io.Copy(sum, io.MultiReader(io.NewSectionReader(f, 0, start), io.NewSectionReader(f, end, info.Size()-end)))
	return sum.Sum32(), info, err
}

// findMachineCode returns the bounds of the code in a file of the form
//
//	"WAZEVO"  u8 length, version  u32 count, u64 offsets  u64 length, code  its CRC-32C …
//
// For any other file it returns an empty range, so that all is summed.
func findMachineCode(f io.ReaderAt, size int64) (start, end int64) {
	read := func(n int) []byte {
		b := make([]byte, n)
		_, _ = f.ReadAt(b, start) // past the end, start shows it
		start += int64(n)
		return b
	}
	if !bytes.Equal(read(6), []byte("WAZEVO")) {
		return 0, 0
	}
	read(int(read(1)[0]))
	offsets := int64(binary.LittleEndian.Uint32(read(4)))
	start += 8 * offsets
	length := binary.LittleEndian.Uint64(read(8))
	if start > size || length > uint64(size-start) {
		return 0, 0
	}
	return start, start + int64(length)
}
