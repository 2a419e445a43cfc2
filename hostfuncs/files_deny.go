package hostfuncs

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/manifest"
)

// A denyRule hides what its patterns match below a real folder.
type denyRule struct {
	dir      string // folded
	patterns []pattern
}

func (d denyRule) hides(host, folded string) bool {
	if !within(folded, d.dir) {
		return false
	}
	// Folding changes the length of names, but not their number.
	for range strings.Count(child(d.dir, "x"), "/") {
		_, host, _ = strings.Cut(host, "/")
	}
	return matchPath(d.patterns, host)
}

// deny adds the rules for one reading of a --deny value.
func (s *survey) deny(g glob, grants []*mount) {
	for _, g := range g.resolved() {
		for _, m := range grants {
			for _, spelling := range m.spellings() {
				for _, tail := range slices.Concat(g.tails(spelling), g.rootedTails(spelling, m.file)) {
					if steps := 4 * maxSurveyed; s.hide(m.real, tail) {
						s.hideTargets(m.real, tail, &steps)
					}
				}
			}
		}
	}
}

// hide adds a rule, and reports whether it is new.
func (s *survey) hide(dir string, parts []string) bool {
	rule := denyRule{fold(dir), newPatterns(slices.Concat(parts, []string{"**"}))}
	known := slices.ContainsFunc(s.denied, func(d denyRule) bool { return d.dir == rule.dir && slices.Equal(d.patterns, rule.patterns) })
	if !known {
		s.denied = append(s.denied, rule)
	}
	return !known
}

// hideTargets hides the real location of what parts reach from dir through
// links, and reports whether they reach anything. It takes "**" for no folder
// at all, since finding links at any depth would mean reading the whole grant.
// Each folder and link uses up a step.
func (s *survey) hideTargets(dir string, parts []string, steps *int) (found bool) {
	for len(parts) > 0 && parts[0] == "**" {
		parts = parts[1:]
	}
	if len(parts) == 0 {
		return true
	}
	name := newPattern(parts[0])
	for _, entry := range s.list(dir) {
		if !name.matches(entry.Name()) {
			continue
		}
		if entry.Type().IsRegular() || entry.IsDir() && len(parts) == 1 {
			found = found || len(parts) == 1
			continue
		}
		if *steps--; *steps < 0 {
			break
		}
		var links []string
		target := resolve(dir, entry.Name(), func(link, _ string) { links = append(links, fold(link)) })
		if links != nil {
			s.hide(target, parts[1:])
		}
		reached := s.hideTargets(target, parts[1:], steps)
		if found = found || reached; reached || !strings.ContainsAny(parts[0], "*?") {
			s.links = append(s.links, links...)
		}
	}
	return found
}

// resolved returns g, and for an absolute one that starts with links, the same
// from their targets.
func (g glob) resolved() []glob {
	globs, dir := []glob{g}, "/"
	for i := 0; g.absolute && i < len(g.parts); i++ {
		spelled := child(dir, unescape(g.parts[i]))
		if dir = resolve(dir, unescape(g.parts[i]), nil); dir != spelled {
			globs = append(globs, glob{append(splitGlob(escapeGlob(dir)).parts, g.parts[i+1:]...), true})
		}
	}
	return globs
}

// looksLikePath is a value that its author expects to lead somewhere from a
// fixed start, or that uses syntax which globs lack. As a name at any depth, it
// would hardly ever match.
var looksLikePath = lazy.Regexp(`^["' ]*(/|\.\./|~\w*(/|$)|\$\{|\$[A-Z_]+/|%\w+%|[A-Za-z]:[\\/]|file:|!)`)

// CheckDeny returns an error if a deny glob can match nothing in the granted
// paths, so that the user believes something to be hidden that is not. With no
// paths there is nothing to believe, and only its syntax is checked.
func CheckDeny(value string, paths []manifest.PathGrant) error {
	globs, err := parseDeny(value)
	if err != nil {
		return fmt.Errorf("--deny %s: %w", value, err)
	}
	if !strings.Contains(value, `\`) { // nobody meant a name with "**" in it
		globs = slices.DeleteFunc(globs, func(g glob) bool { return strings.Contains(strings.Join(g.parts, "/"), `\*\*`) })
	}
	matches := func(grant manifest.PathGrant) bool {
		m := grantMount(grant)
		return slices.ContainsFunc(globs, func(g glob) bool { return g.canMatch(m, looksLikePath().MatchString(value)) })
	}
	if len(paths) == 0 || slices.ContainsFunc(paths, matches) {
		return nil
	}
	for _, grant := range paths {
		if slices.ContainsFunc(globs, func(g glob) bool { return !g.absolute && g.above(slashForm(grant.Path)) }) {
			return fmt.Errorf("--deny %s hides nothing at the top of %s: to hide a folder that lies above a grant, give its whole path", value, grant.Path)
		}
	}
	return fmt.Errorf("--deny %s hides nothing: it matches no path in what is granted", value)
}

// above reports whether g names a folder above a granted path, as "docs/**" and
// "docs" do for docs/notes. A relative glob does not hide that folder.
func (g glob) above(granted string) bool {
	return len(g.parts) > 0 && g.parts[0] != "**" && (len(g.parts) > 1 || !strings.ContainsAny(g.parts[0], "*?")) &&
		matchPath(newPatterns(slices.Concat([]string{"**"}, g.named(), []string{"*", "**"})), granted[1:])
}

// canMatch reports whether g can hide something in m. A reading that the user
// is unlikely to have meant counts only if its first name is there.
func (g glob) canMatch(m *mount, isPath bool) bool {
	possible := func(tail []string) bool { return len(tail) == 0 || !m.file || m.missing && g.absolute }
	present := func(tail []string) bool {
		if len(tail) > 0 && tail[0] == "**" && !g.absolute {
			tail = tail[1:]
		}
		if len(tail) == 0 || !m.file && strings.Contains(tail[0], "*") && g.absolute {
			return true
		}
		name := newPattern(tail[0])
		entries, _ := os.ReadDir(nativeForm(m.real))
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return name.matches(e.Name()) })
	}
	for _, g := range g.resolved() {
		for _, spelling := range m.spellings() {
			counts := possible
			if !g.absolute && (isPath || g.above(spelling)) {
				counts = present
			}
			if slices.ContainsFunc(g.tails(spelling), counts) || slices.ContainsFunc(g.rootedTails(spelling, m.file), present) {
				return true
			}
		}
	}
	return false
}
