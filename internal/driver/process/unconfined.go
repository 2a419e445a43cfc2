package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
)

// inherited are the variables without which programs cannot find their own files.
var inherited = []string{
	"HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "TMPDIR", "XDG_RUNTIME_DIR", "DOCKER_HOST", "DOCKER_CONTEXT",
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT",
	"TEMP", "USERNAME", "USERPROFILE",
}

// An unconfined program has all of the user's rights.
type unconfined struct {
	cmd *exec.Cmd
	// killAll ends it and what it started, as far as the system keeps track of that.
	killAll func()
}

func startUnconfined(_ context.Context, s start) (child, error) {
	base := map[string]string{}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			base[name] = value
		}
	}
	m := s.box.Manifest
	command := slices.Concat(m.Process.Command, m.Args)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env, cmd.Dir = s.environ(base), m.Process.Dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.stdio[0], s.stdio[1], s.stdio[2]
	killAll, err := startGroup(cmd)
	if err != nil {
		return nil, fmt.Errorf("its program did not start: %w", err)
	}
	return &unconfined{cmd, killAll}, nil
}

// enter counts all that it says as private, since nothing shows what it has read.
func (*unconfined) enter(ctx context.Context) { hostfuncs.CallFrom(ctx).ReadPrivate() }
func (*unconfined) leave()                    {}
func (u *unconfined) kill()                   { _ = u.cmd.Process.Kill() }

func (u *unconfined) wait() error {
	defer u.killAll()
	if err := u.cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) || u.cmd.ProcessState.ExitCode() < 0 {
		return fmt.Errorf("the program ended: %w", err)
	}
	return exitStatus(u.cmd.ProcessState.ExitCode())
}
