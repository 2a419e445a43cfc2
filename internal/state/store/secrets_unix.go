//go:build !windows

package store

import (
	"context"
	"os/exec"
)

// shellCommand runs a line that the user typed, with their quoting and pipes.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}
