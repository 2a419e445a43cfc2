package gitfile

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Staged returns a hash of what an index stages, or "" if data is no index. It
// leaves out what git notes about the work tree, which even `git status` rewrites.
func Staged(data []byte) string {
	if sum := staged(data, sha1Size); sum != "" {
		return sum
	}
	return staged(data, sha256Size)
}

func staged(data []byte, hashSize int) string {
	const header, modeAt, hashAt, extensionHeader = 12, 24, 40, 8
	if len(data) < header+hashSize || string(data[:4]) != "DIRC" {
		return ""
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	sum, rest := sha256.New(), data[header:len(data)-hashSize]
	var name []byte
	for range count {
		entry, flagsEnd := rest, hashAt+hashSize+2
		if name, rest = nextEntry(entry, name, version, hashSize); name == nil {
			return ""
		} else if binary.BigEndian.Uint16(entry[flagsEnd-2:])&extended != 0 {
			flagsEnd += 2
		}
		sum.Write(entry[modeAt : modeAt+4])
		sum.Write(entry[hashAt:flagsEnd]) // the flags hold the name's length
		sum.Write(name)
	}
	for len(rest) >= extensionHeader {
		end := extensionHeader + int64(binary.BigEndian.Uint32(rest[4:]))
		if end > int64(len(rest)) {
			return ""
		}
		switch string(rest[:4]) {
		case "UNTR", "FSMN", "EOIE", "IEOT": // caches of the work tree, and offsets
		default:
			sum.Write(rest[:end])
		}
		rest = rest[end:]
	}
	if len(rest) > 0 {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}
