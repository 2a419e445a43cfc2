package gitsettings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-git/gcfg"

	"github.com/mcprun/mcprun/internal/state/pack"
)

// A setting has its key as git config --list spells it.
type setting struct{ file, key, value string }

// askGit lists a file's settings, or all but a repository's. Only git knows where the system's are.
func askGit(ctx context.Context, file string) (settings []setting, _ error) {
	cmd := exec.CommandContext(ctx, "git", "config", "--list", "--includes", "--show-origin", "-z")
	if file != "" {
		cmd.Args = append(cmd.Args, "--file", file)
	}
	cmd.Env = append(os.Environ(), "GIT_DIR="+os.DevNull)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git says %q", bytes.TrimSpace(exit.Stderr))
	}
	for fields := strings.Split(string(out), "\x00"); len(fields) > 1; fields = fields[2:] {
		key, value, valued := strings.Cut(fields[1], "\n")
		if !valued {
			value = "true"
		}
		settings = append(settings, setting{strings.TrimPrefix(fields[0], "file:"), key, value})
	}
	return settings, err
}

// parseFiles is askGit for a user whose git is inside another program, and not on PATH.
func (r *reader) parseFiles(file string) ([]setting, error) {
	if file != "" {
		return r.parse(file, 0)
	}
	first, errFirst := r.parse(filepath.Join(r.dir, "config"), 0)
	second, errSecond := r.parse(filepath.Join(r.home, ".gitconfig"), 0)
	return append(first, second...), errors.Join(errFirst, errSecond)
}

func (r *reader) parse(file string, depth int) (settings []setting, _ error) {
	const maxDepth = 10 // of includes, as in git
	data, err := pack.ReadFile(file, maxListFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if depth > maxDepth {
		err = errors.New("its includes go round in a circle")
	}
	if err == nil {
		err = gcfg.ReadWithCallback(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))), func(section, subsection, key, value string, bare bool) error {
			if bare {
				value = "true"
			}
			key = strings.TrimSuffix(strings.ToLower(section)+"."+subsection, ".") + "." + strings.ToLower(key)
			if key != "include.path" {
				settings = append(settings, setting{file, key, value})
				return nil
			}
			included, err := r.parse(r.locate(filepath.Dir(file), value), depth+1)
			settings = append(settings, included...)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return settings, nil
}

// locate returns the file that an include names, in a file of the folder dir.
func (r *reader) locate(dir, name string) string {
	if name = r.expand(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
