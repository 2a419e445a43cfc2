//go:build !linux && !darwin

package term

import (
	"os"

	"golang.org/x/term"
)

// hide returns a reader of one line that f does not show.
func hide(f *os.File) (func() (string, error), error) {
	return func() (string, error) {
		secret, err := term.ReadPassword(int(f.Fd()))
		return string(secret), err
	}, nil
}
