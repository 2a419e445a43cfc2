package store

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"
)

// shellCommand runs a line that the user typed, with their quoting and pipes.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	// cmd.exe does not undo the quoting that package exec would add.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`, HideWindow: true}
	return cmd
}
