// Package gitfile checks the two files of a git repository whose contents git
// trusts enough to run or write something because of them. It imports nothing of ours.
package gitfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unicode"
)

const sha1Size, sha256Size = 20, 32

// extended marks an index entry that has a second word of flags.
const extended = 0x4000

// CheckHead returns an error unless git would take data for a HEAD. Without one,
// git passes over .git, and may take the folder above it for a bare repository,
// whose config anyone who writes there can make up.
func CheckHead(data []byte) error {
	text := strings.TrimSuffix(string(data), "\n")
	branch, symbolic := strings.CutPrefix(text, "ref: refs/heads/")
	if symbolic && branch != "" && !strings.Contains(branch, "..") && !strings.ContainsAny(branch, "\n\x00") ||
		(len(text) == 2*sha1Size || len(text) == 2*sha256Size) && strings.Trim(text, "0123456789abcdef") == "" {
		return nil
	}
	return errors.New("a repository's HEAD has to name a branch or a commit")
}

var errIndex = errors.New("it would not be a whole git index, of version 2, 3 or 4")

// CheckIndex returns an error unless data is an index whose paths all stay in the
// work tree. git checks a path when it stages it, and not when it restores it.
// config is the repository's, which says how long its hashes are.
func CheckIndex(data, config []byte) error {
	const header, endMark = 12, 12
	hashSize := hashSizeOf(config)
	if len(data) < header+hashSize || string(data[:4]) != "DIRC" {
		return errIndex
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return errIndex
	}
	rest := data[header : len(data)-hashSize]
	for _, size := range []int{sha1Size, hashSize} {
		if at := len(rest) - endMark - size; at >= 0 && string(rest[at:at+4]) == "EOIE" {
			return errors.New("an index may not have a table of offsets, by which git could find other entries in it: unset index.threads")
		}
	}
	var name []byte
	for range count {
		if name, rest = nextEntry(rest, name, version, hashSize); name == nil {
			return errIndex
		} else if !inWorkTree(string(name)) {
			return fmt.Errorf("the index would have the path %.200q, which leads out of the work tree", name)
		}
	}
	return nil
}

func hashSizeOf(config []byte) int {
	for line := range strings.Lines(strings.ToLower(string(config))) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "objectformat" && strings.Contains(value, "sha256") {
			return sha256Size
		}
	}
	return sha1Size
}

// nextEntry returns the path of the entry that data starts with, or nil, and what
// follows it. It may overwrite previous, the path before.
func nextEntry(data, previous []byte, version uint32, hashSize int) (name, rest []byte) {
	const statSize, lengthMask = 40, 0xfff
	at := statSize + hashSize + 2
	if len(data) < at+2 {
		return nil, nil
	}
	flags := binary.BigEndian.Uint16(data[at-2:])
	if flags&extended != 0 {
		at += 2
	}
	if version == 4 { // a count of bytes to take off the previous path comes first
		cut := -1
		for more := true; more; at++ {
			if at >= len(data) || cut > len(previous) {
				return nil, nil
			}
			cut, more = (cut+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
		}
		if cut > len(previous) {
			return nil, nil
		}
		name = previous[:len(previous)-cut]
	}
	length := bytes.IndexByte(data[at:], 0)
	if length < 0 {
		return nil, nil
	}
	name = append(name, data[at:at+length]...)
	end := at + length + 1
	if version < 4 {
		end = (at + length + 8) &^ 7
	}
	// git goes by the stated length, so the two must agree. No system opens a longer path.
	if end > len(data) || len(name) >= lengthMask || int(flags&lengthMask) != len(name) {
		return nil, nil
	}
	return name, data[end:]
}

// inWorkTree also knows the spellings that Windows and macOS take for ".git".
func inWorkTree(name string) bool {
	if runtime.GOOS == "windows" && strings.ContainsAny(name, `:\`) {
		return false
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(name, "/"), "/") {
		plain := strings.TrimRight(strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
				return -1
			}
			return unicode.ToLower(r)
		}, part), ". ")
		if part == "" || part == "." || part == ".." || plain == ".git" || plain == "git~1" {
			return false
		}
	}
	return true
}
