package hosts

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// variablePattern matches ${NAME} in its several dialects, OpenCode's {env:NAME}
// and {file:PATH}, and Gemini's bare $NAME.
var variablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^}]+\}|\{(?:env|file):[^}]+\}|\$[A-Za-z_]\w*`)
})

// Expand replaces the variables in a value from f as the host would.
// It fails on one whose value only the host
// knows, such as VS Code's ${input:token}, or that is not set.
func (f File) Expand(value string) (string, error) {
	h, m := f.Host, f.Machine
	var err error
	expanded := variablePattern().ReplaceAllStringFunc(value, func(reference string) string {
		if !strings.HasSuffix(reference, "}") && h.Name != "gemini" {
			return reference
		}
		name, fallback, optional := strings.Cut(strings.Trim(reference, "${}"), ":-")
		var found string
		switch name {
		case "userHome":
			found = m.Home
		case "workspaceFolder", "CLAUDE_PROJECT_DIR":
			found = f.Project
		case "pathSeparator", "/":
			found = m.separator()
		default:
			found = m.Getenv(strings.TrimPrefix(name, "env:"))
		}
		if found == "" && !optional {
			err = fmt.Errorf("%s has no value outside %s", reference, h.Title)
		}
		return cmp.Or(found, fallback)
	})
	return expanded, err
}

// Expanded returns s with the variables in all of its values replaced. Those in
// its arguments may also come from its own environment, as mcp-remote's do.
func (f File) Expanded(s Server) (Server, error) {
	var first error
	expand := func(value string) string {
		expanded, err := f.Expand(value)
		first = cmp.Or(first, err)
		return expanded
	}
	s.Env, s.Headers, s.Args = maps.Clone(s.Env), maps.Clone(s.Headers), slices.Clone(s.Args)
	for _, table := range []map[string]string{s.Env, s.Headers} {
		for name, value := range table {
			table[name] = expand(value)
		}
	}
	s.Command, s.Dir, s.URL = expand(s.Command), expand(s.Dir), expand(s.URL)
	outer := f.Machine.Getenv
	f.Machine.Getenv = func(name string) string { return cmp.Or(s.Env[name], outer(name)) }
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	return s, first
}
