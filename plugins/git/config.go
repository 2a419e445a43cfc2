package main

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/gcfg"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// A config is the settings in force: the user's own, as mcprun took them at
// install, and then the repository's.
type config struct {
	// values has each key as git config --list spells it.
	values map[string][]string
	// unread is an included file that lies outside the grant.
	unread string
	// globalHooks is how many of the values of core.hooksPath are the user's own.
	globalHooks int

	// These are asked for each file.
	fileMode, symlinks, ignoreCase, precompose, trustCtime bool
}

func (c *config) get(key string) string {
	if values := c.values[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (c *config) flag(key string, otherwise bool) bool {
	if len(c.values[key]) == 0 {
		return otherwise
	}
	value := strings.ToLower(c.get(key))
	n, _ := strconv.Atoi(value)
	return n != 0 || value == "true" || value == "yes" || value == "on"
}

// list returns the values of a key since the last empty one.
func (c *config) list(key string) []string {
	values := c.values[key]
	for slices.Contains(values, "") {
		values = values[slices.Index(values, "")+1:]
	}
	return values
}

type setting struct{ key, value string }

func (r *repo) readConfig() error {
	c := &config{values: map[string][]string{}}
	r.config = c
	local, err := parseConfig(r.commonDir + "/config")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(mcprun.Setting("gitconfig"), "\n") {
		// A tab after the key is part of a value.
		if condition, rest, ok := strings.Cut(line, "\t"); ok && isCondition(condition) {
			if line = rest; !r.holds(condition, "/", local) {
				continue
			}
		}
		key, value, _ := strings.Cut(line, "=")
		c.values[key] = append(c.values[key], value)
	}
	c.globalHooks = len(c.values["core.hookspath"])
	for _, part := range []string{"name", "email"} {
		if value := mcprun.Setting(part); value != "" {
			c.values["user."+part], c.values["author."+part], c.values["committer."+part] = []string{value}, nil, nil
		}
	}
	if err := r.apply(local, r.commonDir, local, 0); err != nil {
		return err
	}
	if c.flag("extensions.worktreeconfig", false) {
		if err := r.include(r.gitDir+"/config.worktree", local, 0); err != nil {
			return err
		}
	}
	c.fileMode, c.symlinks, c.trustCtime = c.flag("core.filemode", true), c.flag("core.symlinks", true), c.flag("core.trustctime", true)
	c.ignoreCase, c.precompose = c.flag("core.ignorecase", false), c.flag("core.precomposeunicode", false)
	if c.unread != "" {
		r.note("The repository's config includes %s, which is not granted, so its settings do not count here.", c.unread)
	}
	return r.checkFormat()
}

func isCondition(text string) bool {
	kind, _, found := strings.Cut(text, ":")
	return found && !strings.Contains(kind, "=")
}

func (r *repo) apply(settings []setting, dir string, local []setting, depth int) error {
	for _, s := range settings {
		r.config.values[s.key] = append(r.config.values[s.key], s.value)
		condition, conditional := strings.CutPrefix(s.key, "includeif.")
		condition, isPath := strings.CutSuffix(condition, ".path")
		if s.key == "include.path" || conditional && isPath && r.holds(condition, dir, local) {
			if err := r.include(from(dir, s.value), local, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *repo) include(file string, local []setting, depth int) error {
	const maxDepth, maxKeys = 10, 100_000 // the first is git's
	if depth > maxDepth || len(r.config.values["include.path"]) > maxKeys {
		return fmt.Errorf("the includes of the repository's config go round in a circle, through %s", file)
	} else if !visible(file) {
		r.config.unread = file
		return nil
	}
	settings, err := parseConfig(file)
	if err != nil {
		return err
	}
	return r.apply(settings, path.Dir(file), local, depth)
}

// holds reports whether the condition of an includeIf, in a file of the folder dir, is true.
func (r *repo) holds(condition, dir string, local []setting) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	switch kind {
	case "gitdir", "gitdir/i":
		if pattern != "" && (pattern[0] == '/' || strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "~/") || strings.Contains(pattern, ":/")) {
			pattern = from(dir, pattern)
		} else {
			pattern = "**/" + pattern
		}
		return glob.Match(pattern, r.gitDir) || kind == "gitdir/i" && glob.Match(strings.ToLower(pattern), strings.ToLower(r.gitDir))
	case "onbranch":
		head, _ := readText(r.gitDir + "/HEAD")
		branch, ok := strings.CutPrefix(head, "ref: "+branches)
		return ok && glob.Match(pattern, branch)
	case "hasconfig":
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		return ok && slices.ContainsFunc(local, func(s setting) bool {
			return strings.HasPrefix(s.key, "remote.") && strings.HasSuffix(s.key, ".url") && glob.Match(pattern, s.value)
		})
	}
	return false
}

// parseConfig returns no settings for a missing file.
func parseConfig(file string) (settings []setting, err error) {
	text, err := readText(file)
	if absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var plain strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(strings.TrimPrefix(text, "\ufeff"), "\ufffd")) {
		plain.WriteString(modernHeading(line))
	}
	err = gcfg.ReadWithCallback(strings.NewReader(plain.String()+"\n"), func(section, subsection, key, value string, bare bool) error {
		if section = strings.ToLower(section) + "."; subsection != "" {
			section += subsection + "."
		}
		if bare {
			value = "true"
		}
		if key != "" {
			settings = append(settings, setting{section + strings.ToLower(key), value})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s is damaged, at line %w", file, err)
	}
	return settings, nil
}

// modernHeading respells two forms that git takes and gcfg does not: [a.b], and a key on its heading's line.
func modernHeading(line string) string {
	heading, rest, closed := strings.Cut(strings.TrimLeft(line, " \t"), "]")
	if !closed || !strings.HasPrefix(heading, "[") || strings.Count(heading, `"`)%2 == 1 {
		return line
	}
	if section, subsection, dotted := strings.Cut(heading, "."); dotted && !strings.Contains(heading, `"`) {
		heading = section + ` "` + strings.ToLower(subsection) + `"`
	} else if strings.TrimSpace(rest) == "" || strings.ContainsAny(heading[:strings.IndexByte(heading+`"`, '"')], "=$") {
		return line
	}
	return heading + "]\n" + rest
}

// checkFormat refuses, by name, a repository that only git itself can read.
func (r *repo) checkFormat() error {
	c := r.config
	version := cmp.Or(c.get("core.repositoryformatversion"), "0")
	if version != "0" && version != "1" {
		return fmt.Errorf("the repository has format version %s, which is not supported", version)
	}
	for key := range c.values {
		name, ok := strings.CutPrefix(key, "extensions.")
		switch value := strings.ToLower(c.get(key)); {
		case !ok || name == "objectformat" && value == "sha1" || name == "refstorage" && value == "files":
		case name == "objectformat":
			return fmt.Errorf("the repository names its objects by %s, and only sha1 is supported", value)
		case name == "refstorage":
			return fmt.Errorf("the repository keeps its refs in a %s, which is not supported; to convert it: git refs migrate --ref-format=files", value)
		case version == "1" && !slices.Contains([]string{"noop", "noop-v1", "partialclone", "preciousobjects", "worktreeconfig", "relativeworktrees"}, name):
			return fmt.Errorf("the repository needs the extension %s, which is not supported", name)
		}
	}
	if r.gitDir != r.commonDir || r.root == "" {
		return nil
	} else if c.flag("core.bare", false) {
		r.root = ""
	} else if elsewhere := c.get("core.worktree"); elsewhere != "" && from(r.gitDir, elsewhere) != r.root {
		return fmt.Errorf("the repository's core.worktree is another folder, %s, which is not supported", elsewhere)
	}
	return nil
}
