//go:build linux || darwin

package term

import (
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// hide stops f from showing what is typed, and returns a reader of one line. It
// does the editing itself: the terminal's own editor silently cuts a line at
// 4096 bytes (1024 on macOS), and some tokens are longer.
func hide(f *os.File) (func() (string, error), error) {
	mode, err := unix.IoctlGetTermios(int(f.Fd()), getTermios)
	if err != nil {
		return nil, err
	}
	keys := mode.Cc
	mode.Lflag &^= unix.ECHO | unix.ICANON
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	return func() (string, error) {
		var line []byte
		for b := make([]byte, 1); ; {
			if _, err := io.ReadFull(f, b); err != nil {
				return "", err
			}
			switch b[0] {
			case '\n', '\r':
				return string(line), nil
			case keys[unix.VEOF]:
				if len(line) == 0 {
					return "", nil
				}
			case keys[unix.VERASE], '\b':
				_, size := utf8.DecodeLastRune(line)
				line = line[:len(line)-size]
			case keys[unix.VKILL], keys[unix.VWERASE]:
				line = line[:0]
			default:
				line = append(line, b[0])
			}
		}
	}, unix.IoctlSetTermios(int(f.Fd()), setTermios, mode)
}
