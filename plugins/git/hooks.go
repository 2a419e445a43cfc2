package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// hooks returns those of the named hooks that git would run.
func (r *repo) hooks(names ...string) []string {
	dir := r.commonDir + "/hooks"
	given := r.config.values["core.hookspath"]
	if len(given) > 0 {
		dir = from(r.root, given[len(given)-1])
	}
	if dir == "/dev/null" {
		return nil
	}
	// A folder that is out of sight has the hooks that it had at install, or may have any.
	listed := len(r.config.values["mcprun.hook"]) > 0 && r.config.globalHooks == len(given)
	return slices.DeleteFunc(names, func(name string) bool {
		if !visible(dir + "/" + name) {
			return listed && !slices.Contains(r.config.list("mcprun.hook"), name)
		}
		mode, err := mcprun.FileMode(dir + "/" + name)
		return absent(err) || err == nil && mode&0o111 == 0 && r.config.fileMode
	})
}

// noteHooks says which of the hooks that are only told of a change were not.
func (r *repo) noteHooks(names ...string) {
	if found := r.hooks(names...); len(found) > 0 {
		r.note("No hook was run. git would have run: %s.", strings.Join(found, ", "))
	}
}

// checkCommit refuses a commit that git would make differently, unless the user has said to go ahead.
func (r *repo) checkCommit() error {
	if file := r.config.unread; file != "" {
		_, _ = mcprun.FileMode(file) // for mcprun to say what would allow it
		return fmt.Errorf("nothing was committed: the repository's config includes %s, which may name the author or ask for a signature", file)
	}
	if encoding := r.config.get("i18n.commitencoding"); encoding != "" && !strings.EqualFold(strings.ReplaceAll(encoding, "-", ""), "utf8") {
		return fmt.Errorf("nothing was committed: i18n.commitEncoding is %s, and only UTF-8 is supported", encoding)
	}
	if r.onlyGitCanEnd() {
		return fmt.Errorf("nothing was committed: the %s in progress has further steps, or an autostash, so conclude it with git", r.underWay())
	}
	if found := r.hooks("pre-commit", "prepare-commit-msg", "commit-msg"); len(found) > 0 && mcprun.Setting("hooks") != "skip" {
		return fmt.Errorf("nothing was committed: git would run the hook %s, and this plugin cannot run programs. The changes stay staged for git commit. "+
			"To commit without hooks from now on, the user can run: mcprun config git hooks=skip", strings.Join(found, " and "))
	}
	if r.config.flag("commit.gpgsign", false) {
		if mcprun.Setting("signing") != "skip" {
			return errors.New("nothing was committed: commit.gpgSign asks for a signature, and this plugin cannot sign. The changes stay staged for git commit. " +
				"To commit unsigned from now on, the user can run: mcprun config git signing=skip")
		}
		r.note("The commit is not signed, though commit.gpgSign asks for that.")
	}
	return nil
}
