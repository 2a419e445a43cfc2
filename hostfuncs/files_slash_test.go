//go:build linux

package hostfuncs

import (
	"os"
	"strings"
	"syscall"
	"testing"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
)

func TestAFinalSlashMeansWhatItDoesToTheKernel(t *testing.T) {
	open := func(gate wasi.Oflag, kernel int) func(*fileBench, string, string) (wasi.Errno, error) {
		return func(b *fileBench, ours, theirs string) (wasi.Errno, error) {
			_, errno := b.OpenFile(ours, gate, 0)
			fd, err := syscall.Open(theirs, kernel, 0o666)
			_ = syscall.Close(fd)
			return errno, err
		}
	}
	operations := map[string]func(b *fileBench, ours, theirs string) (wasi.Errno, error){
		"read":     open(wasi.O_RDONLY, os.O_RDONLY),
		"nofollow": open(wasi.O_NOFOLLOW, syscall.O_NOFOLLOW),
		"write":    open(wasi.O_WRONLY, os.O_WRONLY),
		"create":   open(wasi.O_WRONLY|wasi.O_CREAT, os.O_WRONLY|os.O_CREATE),
		"excl":     open(wasi.O_WRONLY|wasi.O_CREAT|wasi.O_EXCL, os.O_WRONLY|os.O_CREATE|os.O_EXCL),
		"replace": func(b *fileBench, o, k string) (wasi.Errno, error) {
			return errnoOf(b.Replace(o, nil)), os.WriteFile(k, nil, 0o666)
		},
		"lstat": func(b *fileBench, o, k string) (wasi.Errno, error) {
			_, errno := b.Lstat(o)
			return errno, syscall.Lstat(k, new(syscall.Stat_t))
		},
		"readlink": func(b *fileBench, o, k string) (wasi.Errno, error) {
			_, errno := b.Readlink(o)
			_, err := os.Readlink(k)
			return errno, err
		},
		"times":   func(b *fileBench, o, k string) (wasi.Errno, error) { return b.Utimens(o, 0, 0), syscall.Utime(k, nil) },
		"mkdir":   func(b *fileBench, o, k string) (wasi.Errno, error) { return b.Mkdir(o, 0), syscall.Mkdir(k, 0o777) },
		"rmdir":   func(b *fileBench, o, k string) (wasi.Errno, error) { return b.Rmdir(o), syscall.Rmdir(k) },
		"unlink":  func(b *fileBench, o, k string) (wasi.Errno, error) { return b.Unlink(o), syscall.Unlink(k) },
		"symlink": func(b *fileBench, o, k string) (wasi.Errno, error) { return b.Symlink("g", o), syscall.Symlink("g", k) },
	}
	for name, other := range map[string]string{"a file": "g", "a folder": "e", "a new name": "n"} {
		operations["rename to "+name] = func(b *fileBench, o, k string) (wasi.Errno, error) {
			return b.Rename(o, b.abs("@/ours/"+other)), syscall.Rename(k, b.abs("@/theirs/"+other))
		}
		operations["rename from "+name] = func(b *fileBench, o, k string) (wasi.Errno, error) {
			return b.Rename(b.abs("@/ours/"+other), o), syscall.Rename(b.abs("@/theirs/"+other), k)
		}
	}
	operations["link from a file"] = func(b *fileBench, o, k string) (wasi.Errno, error) {
		return b.Link(b.abs("@/ours/g"), o), syscall.Link(b.abs("@/theirs/g"), k)
	}
	names := []string{"f", "g", "d/", "e/", "to-file -> f", "to-folder -> d", "dangling -> gone"}
	for operation, do := range operations {
		for _, name := range []string{"f/", "d/", "to-file/", "to-folder/", "dangling/", "new/"} {
			var tree []string
			for _, entry := range names {
				tree = append(tree, "ours/"+entry, "theirs/"+entry)
			}
			b := newFileBench(t, tree...).grant("write @/ours")
			errno, err := do(b, b.abs("@/ours/"+name), b.abs("@/theirs/"+name))
			list := func(dir string) (text string) {
				entries, _ := os.ReadDir(b.abs(dir))
				for _, entry := range entries {
					text += entry.Name() + entry.Type().String()
				}
				return strings.ReplaceAll(text, "-", "")
			}
			if errno != errnoOf(err) || list("@/ours") != list("@/theirs") {
				t.Errorf("%s %s: got %v, and the kernel %v", operation, name, errno, err)
			}
		}
	}
}
