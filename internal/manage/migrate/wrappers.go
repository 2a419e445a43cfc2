package migrate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/manage/hosts"
)

var (
	assignment = lazy.Regexp(`^([A-Za-z_]\w*)=(.*)$`)
	// plainScript is one command, perhaps after a cd, in words that a shell leaves as they are.
	plainScript = lazy.Regexp(`^ *(?:cd +([\pL\pN_./@+-]+) *&& *)?(?:exec +)?([\pL\pN_./@+=:, -]+)$`)
)

// unwrap takes off a command line what only starts the rest of it: cmd /c, env, and a
// shell with a plain script. Their variables and their folder become l's.
func (l *launch) unwrap(line []string) []string {
	switch program := hosts.ProgramName(line[0]); {
	case len(line) > 2 && program == "cmd" && strings.EqualFold(line[1], "/c"):
		return l.unwrap(line[2:])
	case program == "env":
		at := 1 + slices.IndexFunc(line[1:], func(word string) bool { return !assignment().MatchString(word) })
		if at == 0 || strings.HasPrefix(line[at], "-") {
			return line
		}
		for _, word := range line[1:at] {
			name, value, _ := strings.Cut(word, "=")
			l.env[name] = value
		}
		return l.unwrap(line[at:])
	case len(line) == 3 && line[1] == "-c" && slices.Contains([]string{"sh", "bash", "dash", "zsh"}, program):
		script := plainScript().FindStringSubmatch(line[2])
		if script == nil || script[1] != "" && !filepath.IsAbs(script[1]) {
			return line
		}
		inner := l.unwrap(append([]string{"env"}, strings.Fields(script[2])...))
		if inner[0] == "env" {
			return line
		} else if script[1] != "" {
			l.dir = script[1]
		}
		return inner
	}
	return line
}
