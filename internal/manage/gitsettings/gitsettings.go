// Package gitsettings reads those of the user's git settings that decide what a
// commit holds. They lie outside every grant, beside tokens that no plugin may
// see, so only the keys that are listed here are passed on.
package gitsettings

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/pack"
)

const (
	// maxListFile is far above any real list of ignored files or attributes.
	maxListFile = 256 << 10
	// maxWait is for a git that never answers, as when it offers to install itself.
	maxWait = 10 * time.Second
)

// These keys are not git's. Each carries one line of a file that git would read,
// or the name of a hook that it would run. An empty value starts the list afresh.
const ignoreKey, attributesKey, hookKey = "mcprun.ignore", "mcprun.attributes", "mcprun.hook"

func passed(key string) bool {
	return slices.Contains([]string{
		"user.name", "user.email", "author.name", "author.email", "committer.name", "committer.email",
		"commit.gpgsign", "i18n.commitencoding", "core.autocrlf", "core.eol", "core.safecrlf", "core.filemode", "core.symlinks",
		"core.ignorecase", "core.precomposeunicode", "core.quotepath", "core.trustctime", "core.hookspath", "status.showuntrackedfiles",
	}, key)
}

// Read returns the system's and the user's settings, a KEY=VALUE on
// each line, the last of a key counting. One that holds only under the condition of
// an includeIf starts with that condition and a tab.
func Read(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	home, _ := os.UserHomeDir()
	dir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	r := reader{home: home, dir: dir}
	if filepath.Separator == '\\' {
		r.add("", "core.eol", "crlf") // which "native" is, as a guest cannot tell
	}
	r.addLines("", ignoreKey, filepath.Join(dir, "ignore"))
	r.addLines("", attributesKey, filepath.Join(dir, "attributes"))
	err := r.read(ctx, "", "")
	return strings.Join(r.lines, "\n"), err
}

type reader struct {
	home, dir string // dir is git's folder among the user's settings
	lines     []string
}

// read takes the settings of one file, or with none, those of the system and the user.
func (r *reader) read(ctx context.Context, condition, file string) error {
	settings, err := askGit(ctx, file)
	if errors.Is(err, exec.ErrNotFound) {
		settings, err = r.parseFiles(file)
	}
	if err != nil {
		return err
	}
	for _, s := range settings {
		from, key, value := filepath.Dir(s.file), s.key, s.value
		if when, ok := strings.CutPrefix(key, "includeif."); ok && strings.HasSuffix(when, ".path") && condition == "" {
			if err := r.include(ctx, strings.TrimSuffix(when, ".path"), from, r.locate(from, value)); err != nil {
				return err
			}
		}
		r.take(condition, key, value)
	}
	return nil
}

func (r *reader) include(ctx context.Context, condition, from, file string) error {
	if _, err := os.Stat(file); err != nil {
		return nil //nolint:nilerr // git passes over it too
	}
	if kind, pattern, _ := strings.Cut(condition, ":"); strings.HasPrefix(pattern, "./") {
		condition = kind + ":" + filepath.ToSlash(from) + pattern[1:]
	} else {
		condition = kind + ":" + r.expand(pattern)
	}
	return r.read(ctx, condition, file)
}

func (r *reader) take(condition, key, value string) {
	switch {
	case key == "core.excludesfile":
		r.add(condition, ignoreKey, "")
		r.addLines(condition, ignoreKey, r.expand(value))
	case key == "core.attributesfile":
		r.add(condition, attributesKey, "")
		r.addLines(condition, attributesKey, r.expand(value))
	case key == "core.hookspath" && filepath.IsAbs(r.expand(value)):
		r.add(condition, key, r.expand(value))
		r.add(condition, hookKey, "")
		entries, _ := os.ReadDir(r.expand(value))
		for _, entry := range entries {
			r.add(condition, hookKey, entry.Name())
		}
	case passed(key):
		r.add(condition, key, value)
	}
}

func (r *reader) expand(name string) string {
	if strings.HasPrefix(name, "~/") {
		return filepath.ToSlash(r.home) + name[1:]
	}
	return name
}

func (r *reader) add(condition, key, value string) {
	line := strings.ReplaceAll(strings.TrimPrefix(condition+"\t"+key+"="+value, "\t"), "\n", " ")
	r.lines = append(r.lines, line)
}

func (r *reader) addLines(condition, key, file string) {
	data, _ := pack.ReadFile(file, maxListFile) // git needs no such file either
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
			r.add(condition, key, line)
		}
	}
}

// Summary shortens what Read returned to one line for a person.
func Summary(text string) string {
	var shown []string
	rules := 0
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Contains(line, ignoreKey+"=") || strings.Contains(line, attributesKey+"=") {
			if !strings.HasSuffix(line, "=") {
				rules++
			}
		} else if line != "" && !strings.Contains(line, hookKey+"=") {
			shown = append(shown, strings.Replace(line, "\t", " ", 1))
		}
	}
	if rules > 0 {
		shown = append(shown, term.Count(rules, "rule")+" for files")
	}
	return strings.Join(shown, ", ")
}
