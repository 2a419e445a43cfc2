package engine

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
)

// maxPathArgument is past what the file gate accepts, so a path that is cut to
// it is still refused as too long, without being copied whole.
const maxPathArgument = 16 << 10

var fileFuncs = []Func{
	replyFunc("folders", 0, func(_ context.Context, in *Instance, _ []uint64) ([]byte, error) {
		return json.Marshal(in.Files.Folders())
	}),
	replyFunc("file_path", 2, func(_ context.Context, in *Instance, args []uint64) ([]byte, error) {
		typed := in.text(args, maxPathArgument)
		if len(typed) == maxPathArgument {
			return nil, errors.New("ENAMETOOLONG: filename too long")
		}
		return []byte(in.Files.GuestPath(typed)), nil
	}),
	replyFunc("file_list", 2, func(_ context.Context, in *Instance, args []uint64) ([]byte, error) {
		entries, err := in.Files.ReadDir(in.path(args))
		return encodeEntries(entries), fileFailure(err)
	}),
	fileFunc("file_read", 4, func(in *Instance, args []uint64) (int64, error) {
		return in.Files.ReadFile(in.path(args), in.Bytes(args[2], args[3]))
	}),
	fileFunc("file_mode", 2, func(in *Instance, args []uint64) (int64, error) {
		mode, err := in.Files.Mode(in.path(args))
		return int64(mode), err
	}),
	replyFunc("file_details", 2, func(_ context.Context, in *Instance, args []uint64) ([]byte, error) {
		details, err := in.Files.ReadDetails(in.path(args))
		return encodeDetails(details), fileFailure(err)
	}),
	fileFunc("file_access", 2, func(in *Instance, args []uint64) (level int64, _ error) {
		if read, write := in.Files.Allows(in.path(args)); write {
			level = 2
		} else if read {
			level = 1
		}
		return level, nil
	}),
	fileFunc("file_set_mode", 3, func(in *Instance, args []uint64) (int64, error) {
		return 0, in.Files.Chmod(in.path(args), fs.FileMode(args[2]).Perm())
	}),
	fileFunc("file_replace", 4, func(in *Instance, args []uint64) (int64, error) {
		return 0, in.Files.Replace(in.path(args), in.Bytes(args[2], args[3]))
	}),
	fileFunc("file_replace_if", 6, func(in *Instance, args []uint64) (int64, error) {
		return 0, in.Files.ReplaceIf(in.path(args), in.Bytes(args[2], args[3]), in.Bytes(args[4], args[5]))
	}),
	fileFunc("file_move", 4, func(in *Instance, args []uint64) (int64, error) {
		return 0, in.Files.Move(in.path(args), in.path(args[2:]))
	}),
}

// fileFunc returns a file function that answers with a number and no reply.
func fileFunc(name string, params int, run func(in *Instance, args []uint64) (int64, error)) Func {
	return countFunc(name, params, func(_ context.Context, in *Instance, args []uint64) (int, error) {
		n, err := run(in, args)
		return int(min(n, math.MaxInt32)), fileFailure(err)
	})
}

// path returns the path whose pointer and length are the first two of args. A
// relative one starts at the guest's PWD.
func (in *Instance) path(args []uint64) string {
	name := in.text(args, maxPathArgument)
	if strings.HasPrefix(name, "/") {
		return name
	}
	return in.Files.WorkDir() + "/" + name
}

// fileFailure words an error for a guest: the errno's name, ": " and the cause.
func fileFailure(err error) error {
	if err == nil {
		return nil
	}
	code, cause := hostfuncs.FileError(err)
	return errors.New(code + ": " + cause)
}

// encodeEntries writes a letter for each entry's type, its name and a zero byte.
func encodeEntries(entries []hostfuncs.Entry) []byte {
	var data []byte
	for _, entry := range entries {
		data = appendEntry(data, entry)
	}
	return data
}

func appendEntry(data []byte, entry hostfuncs.Entry) []byte {
	letter := byte('?')
	switch entry.Type {
	case 0:
		letter = 'f'
	case fs.ModeDir:
		letter = 'd'
	case fs.ModeSymlink:
		letter = 'l'
	}
	return append(append(append(data, letter), entry.Name...), 0)
}

// encodeDetails writes each entry as encodeEntries does, and then its numbers.
func encodeDetails(details []hostfuncs.Details) []byte {
	data := make([]byte, 0, 80*len(details))
	for _, d := range details {
		data = appendEntry(data, d.Entry)
		for _, n := range [...]uint64{uint64(d.Size), uint64(d.Modified), uint64(d.Changed), d.Device, d.Inode} {
			data = binary.LittleEndian.AppendUint64(data, n)
		}
		for _, n := range [...]uint32{uint32(d.Perm), d.User, d.Group} {
			data = binary.LittleEndian.AppendUint32(data, n)
		}
	}
	return data
}
