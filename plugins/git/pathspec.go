package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
)

// A pathspec picks paths as git's commands do: by name, by a folder above them, or
// by a glob whose wildcards take slashes too. A nil one picks all.
type pathspec []string

func (r *repo) parsePathspec(typed ...string) (spec pathspec, _ error) {
	for _, text := range typed {
		if text == "" {
			return nil, errors.New(`a path is empty: use "." for everything`)
		} else if strings.HasPrefix(text, ":") {
			return nil, fmt.Errorf("%q starts with a colon, and git's magic pathspecs are not supported: give a path or a glob", text)
		}
		name, err := r.inside(text)
		if err == nil && name != "" && !glob.HasWildcard(name) {
			err = r.mustSee(name)
		}
		if err != nil {
			return nil, err
		}
		spec = append(spec, name)
	}
	return spec, nil
}

// within reports whether name is folder, or lies in it.
func within(name, folder string) bool {
	return folder == "" || strings.HasPrefix(name, folder) && (len(name) == len(folder) || name[len(folder)] == '/')
}

func picks(pattern, name string) bool {
	return within(name, pattern) || glob.HasWildcard(pattern) && glob.MatchAcross(pattern, name)
}

func (s pathspec) picks(name string) bool {
	return s == nil || slices.ContainsFunc(s, func(pattern string) bool { return picks(pattern, name) })
}

// reaches reports whether s may pick something in a folder.
func (s pathspec) reaches(folder string) bool {
	return s == nil || slices.ContainsFunc(s, func(pattern string) bool {
		if at := strings.IndexAny(pattern, `*?[\`); at >= 0 && strings.HasPrefix(folder, pattern[:at]) {
			return true
		}
		return within(folder, pattern) || within(pattern, folder)
	})
}
