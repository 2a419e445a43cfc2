package jsbuild

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/base/term"
)

// maxComplaintLines is how much of npm's output explains a failure.
const maxComplaintLines = 6

// npm runs npm on a temporary project, and lets it run no package's code. The
// user's own configuration, such as a private registry, applies.
func npm(ctx context.Context, dir string, args ...string) error {
	return runNPM(ctx, dir, nil, []string{
		// Preparing a dependency from git runs that repository's code.
		"npm_config_git=" + filepath.Join(dir, "no-git-dependencies"),
		"npm_config_bin_links=false", "npm_config_global=false", "npm_config_workspaces=false",
	}, args...)
}

// runNPM runs npm with install scripts off, and with more settings as variables.
func runNPM(ctx context.Context, dir string, stdout io.Writer, settings []string, args ...string) error {
	program, err := exec.LookPath("npm")
	if err != nil {
		return errors.New("npm is not on PATH: install Node.js, which is needed to fetch and bundle JavaScript, though not to run it")
	}
	always := []string{"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"}
	cmd := term.NoShell(exec.CommandContext(ctx, program, append(always, args...)...))
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, append(os.Environ(), settings...), stdout, &stderr, time.Second
	if err := cmd.Run(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return npmError(args[0], stderr.String(), err)
	}
	return nil
}

func npmError(verb, output string, err error) error {
	if strings.Contains(output, "no-git-dependencies") || strings.Contains(output, "EALLOWGIT") {
		return errors.New("it has a dependency from git, which npm cannot fetch without running its code")
	}
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line, "npm error"), "npm ERR!"))
		if len(lines) < maxComplaintLines && line != "" && line != "404" && !strings.Contains(line, "complete log") {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return fmt.Errorf("npm %s failed: %w", verb, err)
	}
	return fmt.Errorf("npm %s failed:\n  %s", verb, strings.Join(lines, "\n  "))
}
