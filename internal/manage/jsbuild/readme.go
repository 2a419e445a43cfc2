package jsbuild

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
)

// A bundle reads scores of variables. Those that a user must give are the ones
// in the host's config that nearly every server's README shows.

const maxReadme = 256 << 10

var (
	exampleEnv  = lazy.Regexp(`"env"\s*:\s*\{(?:[^{}]|\$\{[^{}]*\})*\}`)
	exampleKey  = lazy.Regexp(`"([A-Z][A-Z0-9_]{2,63})"\s*:`)
	exampleArgs = lazy.Regexp(`"args"\s*:\s*(\[[^\[\]]*\])`)
	assigned    = lazy.Regexp(`\b([A-Z][A-Z0-9]*_[A-Z0-9_]{1,60})=`)
)

// addReadme adds to a survey what the server's README says.
func (b *surveyor) addReadme(s *Survey) {
	readme := readFirst(b.Dir, "README.md", "readme.md", "Readme.md")
	s.Documented = documented(readme, func(name string) bool {
		return slices.ContainsFunc(b.units, func(u *unit) bool { return bytes.Contains(u.content, []byte(name)) })
	})
	var about struct{ Name string }
	if json.Unmarshal(readFirst(b.Dir, "package.json"), &about) == nil {
		s.Arguments = exampleArguments(readme, about.Name)
	}
}

// readFirst returns the start of the first of these files that a folder has, or nothing.
func readFirst(dir string, names ...string) []byte {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	for _, name := range names {
		if file, err := root.Open(name); err == nil {
			defer file.Close()
			text, _ := io.ReadAll(io.LimitReader(file, maxReadme)) // a part of it serves as well
			return text
		}
	}
	return nil
}

// documented returns the variables of a README's examples that the code has too, in
// the README's order. Those set in a shell count only if no config sets any.
func documented(readme []byte, inCode func(name string) bool) []string {
	find := func(text []byte, pattern *regexp.Regexp) (names []string) {
		for _, match := range pattern.FindAllSubmatch(text, 200) {
			names = append(names, string(match[1]))
		}
		names = lists.Filter(lists.Union(names, nil), func(name string) bool { return !ambient().MatchString(name) && inCode(name) })
		return names[:min(len(names), maxSuggested)]
	}
	if names := find(bytes.Join(exampleEnv().FindAll(readme, -1), nil), exampleKey()); len(names) > 0 {
		return names
	}
	return find(readme, assigned())
}

// exampleArguments returns what follows the package's name in a README's first config that runs it.
func exampleArguments(readme []byte, name string) []string {
	for _, match := range exampleArgs().FindAllSubmatch(readme, -1) {
		var args []string
		_ = json.Unmarshal(match[1], &args) // one with comments is passed over
		if at := slices.IndexFunc(args, func(arg string) bool { return arg == name || strings.HasPrefix(arg, name+"@") }); at >= 0 {
			return args[at+1:]
		}
	}
	return nil
}
