//go:build unix

package store

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"
)

// readSmall is os.ReadFile without the system calls that try to make a file
// pollable. Start-up reads five files for each plugin, and those took a fifth of it.
func readSmall(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	for errors.Is(err, syscall.EINTR) {
		fd, err = syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer func() { _ = syscall.Close(fd) }()
	const usualSize = 1 << 10
	for data := make([]byte, 0, usualSize); ; {
		if len(data) == cap(data) {
			data = slices.Grow(data, 3*len(data))
		}
		switch n, err := syscall.Read(fd, data[len(data):cap(data)]); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		case n == 0:
			return data, nil
		default:
			data = data[:len(data)+n]
		}
	}
}
