//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a session of its own, away from mcprun's terminal.
func startGroup(cmd *exec.Cmd) (killAll func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}
