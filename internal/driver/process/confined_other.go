//go:build !linux

package process

import (
	"context"
	"errors"
)

// Available reports why native programs cannot be confined here.
func Available(bool) error {
	return errors.New("a native program can be confined only on Linux, WSL 2 included. To run it with all of your rights, install it with --unconfined")
}

func startConfined(context.Context, start) (child, error) { return nil, Available(false) }
