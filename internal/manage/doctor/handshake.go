package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/hosts"
)

const (
	// handshakeTimeout is the shortest that any host waits for a server to start.
	handshakeTimeout = 10 * time.Second
	// maxStderr is enough for the error that a failed start ends with.
	maxStderr = 600
)

// handshake starts an entry's command, speaks MCP to it and counts its tools.
// A user-scope entry gets what the harshest host gives: the root as its working
// directory, and only a few basic variables.
func handshake(ctx context.Context, file hosts.File, entry hosts.Server) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	cmd := term.NoShell(exec.CommandContext(ctx, entry.Command, entry.Args...))
	cmd.Dir = cmp.Or(entry.Dir, file.Project, filepath.VolumeName(file.Machine.Home)+string(filepath.Separator))
	if file.Project == "" {
		cmd.Env = bareEnvironment(entry.Env)
	}
	var stderr tail
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second

	tools, err := countTools(ctx, cmd)
	if err == nil {
		return tools, nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no reply in %s", handshakeTimeout)
	}
	if said := stderr.String(); said != "" {
		err = fmt.Errorf("it said %q", said)
	}
	return 0, err
}

func countTools(ctx context.Context, cmd *exec.Cmd) (int, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "mcprun-doctor", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}, nil)
	if err != nil {
		return 0, err
	}
	defer session.Close()
	count := 0
	for _, err := range session.Tools(ctx, nil) {
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

func bareEnvironment(own map[string]string) []string {
	env := []string{}
	for _, name := range []string{"HOME", "LOGNAME", "PATH", "SHELL", "USER", "TMPDIR", "SYSTEMROOT", "USERPROFILE", "TEMP", "PATHEXT"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	return env
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-maxStderr):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.data))
}
