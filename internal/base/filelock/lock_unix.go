//go:build unix

package filelock

import (
	"errors"
	"os"
	"syscall"
)

// Try locks f without waiting, and reports whether it could.
func Try(f *os.File) (bool, error) {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// Unlock ends a lock that Try took. So does closing f.
func Unlock(f *os.File) { _ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }

func tryFolder(f *os.File) (bool, error) { return Try(f) }
