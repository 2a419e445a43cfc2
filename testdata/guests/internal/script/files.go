//go:build wasip1 || linux

package script

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func onFiles(op, a, b string) (string, error) {
	switch op {
	case "read":
		data, err := os.ReadFile(a)
		return string(data), err
	case "list":
		entries, err := os.ReadDir(a)
		return fmt.Sprint(entries), err
	case "stat":
		return describe(os.Stat(a))
	case "lstat":
		return describe(os.Lstat(a))
	case "mtime":
		info, err := os.Stat(a)
		if err != nil {
			return "", err
		}
		return strconv.FormatInt(info.ModTime().UnixMicro(), 10), nil
	case "readlink":
		return os.Readlink(a)
	case "write":
		return "", os.WriteFile(a, []byte(b), 0o666)
	case "truncate":
		return "", os.Truncate(a, number(b))
	case "touch":
		return "", os.Chtimes(a, time.UnixMicro(number(b)), time.UnixMicro(number(b)))
	case "mkdir":
		return "", os.Mkdir(a, 0o777)
	case "mkdirall":
		return "", os.MkdirAll(a, 0o777)
	case "unlink":
		return "", syscall.Unlink(a)
	case "rmdir":
		return "", syscall.Rmdir(a)
	case "removeall":
		return "", os.RemoveAll(a)
	case "rename":
		return "", syscall.Rename(a, b)
	case "link":
		return "", os.Link(a, b)
	case "symlink":
		return "", os.Symlink(a, b)
	case "open":
		return "", open(a, b)
	}
	if strings.HasPrefix(op, "file_") {
		return callHost(op, a, b)
	}
	return onOpenFile(op, a, b)
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func describe(info os.FileInfo, err error) (string, error) {
	if err != nil || info.IsDir() {
		return "folder", err
	}
	return fmt.Sprint(info.Mode().Type(), info.Size()), nil
}

// opened holds every file that was opened, so that none is closed by the collector.
var opened []*os.File

func open(name, letters string) error {
	flags := 0
	for _, letter := range letters {
		flags |= map[rune]int{
			'w': os.O_WRONLY, '+': os.O_RDWR, 'a': os.O_APPEND, 'c': os.O_CREATE, 'x': os.O_EXCL, 't': os.O_TRUNC,
			'd': syscall.O_DIRECTORY, 'n': syscall.O_NOFOLLOW,
		}[letter]
	}
	file, err := os.OpenFile(name, flags, 0o666)
	if err == nil {
		opened = append(opened, file)
	}
	return err
}

// onOpenFile works on the file that was opened last.
func onOpenFile(op, a, b string) (string, error) {
	if len(opened) == 0 {
		return "", errors.New("no file is open")
	}
	file, buf := opened[len(opened)-1], make([]byte, 4)
	var n int
	var err error
	switch op {
	case "put":
		_, err = file.WriteString(a)
	case "putat":
		_, err = file.WriteAt([]byte(a), number(b))
	case "get":
		n, err = file.Read(buf)
	case "getat":
		n, err = file.ReadAt(buf, number(a))
	case "seek":
		position, err := file.Seek(number(a), int(number(b)))
		return fmt.Sprint(position), err
	case "size":
		return describe(file.Stat())
	case "resize":
		err = file.Truncate(number(a))
	case "sync":
		err = file.Sync()
	case "flags":
		return fmt.Sprint(setFlags(int32(file.Fd()), int32(number(a)))), nil
	case "count":
		names, err := file.Readdirnames(-1)
		return strconv.Itoa(len(names)), err
	case "names":
		names, err := file.Readdirnames(-1)
		slices.Sort(names)
		return fmt.Sprint(names), err
	case "close":
		opened, err = opened[:len(opened)-1], file.Close()
	default:
		panic("unknown operation " + op)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(buf[:n]), err
}
