package atomicfile

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// maxBusy is longer than a reader, an indexer or a virus scanner keeps a file open.
const maxBusy = 3 * time.Second

// Rename is [os.Rename], under [Retry].
func Rename(from, to string) error { return Retry(func() error { return os.Rename(from, to) }) }

// Busy reports whether a rename may have failed because another process has one
// of its files open, as happens only on Windows.
func Busy(err error) bool {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	return runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation))
}

// Retry runs a rename again while it is [Busy], for a few seconds.
func Retry(rename func() error) error {
	for start, pause := time.Now(), time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		err := rename()
		if !Busy(err) || time.Since(start) > maxBusy {
			return err
		}
		time.Sleep(pause)
	}
}
