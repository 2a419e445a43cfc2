//go:build unix

package hostfuncs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	wasi "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/manifest"
)

// disk describes all that is in the bench's folder.
func (b *fileBench) disk() (state string) {
	b.must(filepath.Walk(b.base, func(name string, info fs.FileInfo, _ error) error {
		if state += fmt.Sprintln(name, info.Mode()); info.Mode().IsRegular() && !isTemporary(name) {
			data, _ := os.ReadFile(name)
			state += fmt.Sprintln(info.ModTime(), string(data))
		}
		return nil
	}))
	return state
}

func TestEveryChangeIsAnnouncedFirstAndCanBeRefused(t *testing.T) {
	for _, dir := range []string{"@/a", storagePath} {
		b := newFileBench(t, "a/f", "state/mcprun/data/f").grant("write @/a")
		at := func(name string) string { return b.abs(dir + "/" + name) }
		open := func(name string, flag wasi.Oflag) wasi.Errno {
			file, errno := b.OpenFile(at(name), flag, 0)
			if errno == 0 {
				_ = file.Close()
			}
			return errno
		}
		second := func(_ int, errno wasi.Errno) wasi.Errno { return errno }
		b.must(b.Replace(at("f"), []byte("abc")))
		file, _ := b.OpenFile(at("f"), wasi.O_RDWR, 0) // in an earlier call than its writes
		appender, _ := b.OpenFile(at("f"), wasi.O_WRONLY|wasi.O_APPEND, 0)
		for _, c := range []struct {
			want string
			do   func() wasi.Errno
		}{
			{"write f . 0 2", func() wasi.Errno { return second(file.Write([]byte("xy"))) }},
			{"append f . 3 1", func() wasi.Errno { return second(file.Pwrite([]byte("z"), 3)) }},
			{"append f . 4 1", func() wasi.Errno { return second(appender.Write([]byte("z"))) }},
			{"truncate f . 2 0", func() wasi.Errno { return file.Truncate(2) }},
			{"times f . 0 0", func() wasi.Errno { return file.Utimens(1, 1) }},
			{"times f . 0 0", func() wasi.Errno { return b.Utimens(at("f"), 2e9, 2e9) }},
			{"mode f . 0 0", func() wasi.Errno { return errnoOf(b.Files.Chmod(at("f"), 0o700)) }},
			{"rename g f 0 0", func() wasi.Errno { return b.Rename(at("f"), at("g")) }},
			{"write g . 0 1", func() wasi.Errno { return second(file.Pwrite([]byte("q"), 0)) }},
			{"link h g 0 0", func() wasi.Errno { return b.Link(at("g"), at("h")) }},
			{"link l . 0 0", func() wasi.Errno { return b.Symlink("g", at("l")) }},
			{"truncate g . 0 0", func() wasi.Errno { return open("l", wasi.O_WRONLY|wasi.O_TRUNC) }},
			{"replace g . 0 3", func() wasi.Errno { return errnoOf(b.Replace(at("l"), []byte("new"))) }},
			{"replace g . 0 1", func() wasi.Errno { return errnoOf(b.ReplaceIf(at("g"), []byte("new"), []byte("n"))) }},
			{"create n . 0 0", func() wasi.Errno { return open("n", wasi.O_WRONLY|wasi.O_CREAT) }},
			{"mkdir d . 0 0", func() wasi.Errno { return b.Mkdir(at("d"), 0) }},
			{"rename e d 0 0", func() wasi.Errno { return errnoOf(b.Move(at("d"), at("e"))) }},
			{"delete e . 0 0", func() wasi.Errno { return b.Rmdir(at("e")) }},
			{"delete l . 0 0", func() wasi.Errno { return b.Unlink(at("l")) }},
		} {
			for _, refusal := range []error{errors.New("the journal is full"), nil} {
				b.begin(manifest.RiskWrite)
				before, told := b.disk(), []string{}
				b.beforeChange = func(change Change) error {
					told = append(told, fmt.Sprint(change.Kind, " ", filepath.Base(change.Path), " ", filepath.Base(change.From), " ", change.Offset, change.Size))
					_, err := os.Lstat(change.Path)
					b.expect(c.want+": something is there", change.Before != nil, err == nil)
					b.expect(c.want+": storage", change.Storage, dir == storagePath)
					b.expect(c.want+": call", change.Call, b.current)
					return refusal
				}
				errno := c.do()
				b.expect("announced", strings.Join(told, ", "), c.want)
				b.expect(c.want+": failed", errno != 0, refusal != nil)
				b.expect(c.want+": unchanged", b.disk() == before, refusal != nil)
				if refusal != nil {
					b.expect(c.want+": reason", b.current.Denials()[0].Reason, refusal.Error())
				}
			}
		}
	}
}
