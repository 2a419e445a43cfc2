package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A glob matches a slash-separated relative path.
type glob func(relative string) bool

func compileGlob(pattern string) (glob, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%q is not a valid glob: close each [ and {, or put a backslash before it", pattern)
	}
	pattern = strings.TrimPrefix(pattern, "./")
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*" // what is inside the folder, without the folder itself
	}
	// The commonest patterns need no matcher, which matters over many files.
	if suffix, ok := strings.CutPrefix(pattern, "**/*"); ok && isPlainName(suffix) {
		return func(relative string) bool { return strings.HasSuffix(relative, suffix) }, nil
	}
	match := func(pattern, name string) bool { return doublestar.MatchUnvalidated(pattern, name) }
	name, anywhere := strings.CutPrefix(pattern, "**/")
	switch {
	case !anywhere || strings.Contains(name, "/") || strings.Contains(name, "**"):
		return func(relative string) bool { return match(pattern, relative) }, nil
	case isPlainName(name):
		return func(relative string) bool { return baseName(relative) == name }, nil
	}
	return func(relative string) bool { return match(name, baseName(relative)) }, nil
}

// listedGlobs matches what text does, or any of its parts between commas. One without a slash matches at any depth.
func listedGlobs(text string) (glob, error) {
	depth := 0
	patterns := strings.FieldsFunc(text, func(r rune) bool {
		depth += strings.Count("{[", string(r)) - strings.Count("}]", string(r))
		return r == ',' && depth == 0
	})
	if len(patterns) != 1 {
		patterns = append(patterns, text)
	}
	for i, pattern := range patterns {
		if patterns[i] = strings.TrimSpace(pattern); !strings.Contains(pattern, "/") {
			patterns[i] = "**/" + patterns[i]
		}
	}
	return anyGlob(patterns, false)
}

func isPlainName(pattern string) bool { return !strings.ContainsAny(pattern, `*?[{\/`) }

func baseName(relative string) string { return relative[strings.LastIndexByte(relative, '/')+1:] }

// anyGlob matches what one of the patterns does. With anywhere, a pattern that
// has no * also matches at any depth.
func anyGlob(patterns []string, anywhere bool) (glob, error) {
	var globs []glob
	for _, pattern := range patterns {
		if anywhere && !strings.Contains(pattern, "*") {
			pattern = "**/" + strings.TrimPrefix(pattern, "./")
		}
		g, err := compileGlob(strings.TrimSuffix(pattern, "/"))
		if err != nil {
			return nil, err
		}
		globs = append(globs, g)
	}
	return func(relative string) bool {
		return slices.ContainsFunc(globs, func(g glob) bool { return g(relative) })
	}, nil
}
