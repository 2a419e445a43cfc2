package hostfuncs

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcprun/mcprun/internal/base/lazy"
)

// A --deny value can be meant in several ways: "app/[id]" as a folder's name or
// as a pattern, "/hr" from the root or as in .gitignore. This file lists the
// readings, and the gate hides what any of them matches.

// maxReadings bounds the work that braces cause: each pair multiplies the readings.
const maxReadings = 4096

// A glob is one reading, split at its slashes. It has no braces left.
type glob struct {
	parts    []string
	absolute bool
}

var (
	// globToken is an escaped character, a character class, or any other character.
	globToken = lazy.Regexp(`(?s)\\.|\[[!^]?(?:\\.|[^\\])(?:\\.|[^\]\\])*\]|.`)
	stars     = lazy.Regexp(`(^|[^\\])\*\*+`)
	// homePrefix is the user's home as it arrives where no shell has expanded it.
	homePrefix = lazy.Regexp(`^(~|\$HOME|\$\{HOME\}|\$\{userHome\}|%USERPROFILE%)(/|$)`)

	escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `,`, `\,`).Replace
	unescape   = strings.NewReplacer(`\\`, `\`, `\`, ``).Replace
)

// parseDeny returns the readings of a --deny value.
func parseDeny(value string) ([]glob, error) {
	value = filepath.ToSlash(value)
	if !doublestar.ValidatePattern(value) {
		return nil, errors.New("not a valid glob; close each [ and {, or escape it with a backslash")
	}
	spellings := []string{value, escapeGlob(value), strings.ReplaceAll(value, `\`, "/")}
	if !strings.Contains(value, "/") && strings.Contains(value, ",") {
		spellings = append(spellings, "{"+value+"}") // a list
	}
	var texts []string
	for _, spelling := range slices.Compact(spellings) {
		if doublestar.ValidatePattern(spelling) && !expandBraces(globToken().FindAllString(spelling, -1), &texts) {
			return nil, errors.New("its braces stand for too many names; split it into several globs")
		}
	}
	for _, text := range texts {
		bare := strings.TrimPrefix(strings.Trim(text, " \t\r\n\ufeff\"'"), "file://")
		texts = append(texts, bare)
		if prefix := homePrefix().FindString(unescape(bare)); prefix != "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return nil, err
			}
			_, rest, _ := strings.Cut(bare, "/")
			texts = append(texts, escapeGlob(slashForm(home))+"/"+rest)
		}
	}
	slices.Sort(texts)
	var globs []glob
	for _, text := range slices.Compact(texts) {
		if text != "" {
			globs = append(globs, splitGlob(slashForm(text)))
		}
	}
	return globs, nil
}

// expandBraces appends the pattern with each pair of braces replaced by each of
// its alternatives, and kept as plain text. It reports false past maxReadings.
func expandBraces(tokens []string, texts *[]string) bool {
	open := slices.Index(tokens, "{")
	if open < 0 {
		*texts = append(*texts, strings.Join(tokens, ""))
		return len(*texts) <= maxReadings
	}
	var choices [][]string
	end, start := open, open+1
	for depth := 1; depth > 0 && end < len(tokens)-1; {
		end++
		if depth += map[string]int{"{": 1, "}": -1}[tokens[end]]; depth == 0 || depth == 1 && tokens[end] == "," {
			choices, start = append(choices, tokens[start:end]), end+1
		}
	}
	choices = append(choices, slices.Concat([]string{`\{`}, tokens[open+1:max(end, open+1)], []string{`\}`}))
	return !slices.ContainsFunc(choices, func(choice []string) bool {
		return !expandBraces(slices.Concat(tokens[:open], choice, tokens[end+1:]), texts)
	})
}

func splitGlob(text string) glob {
	g, part := glob{absolute: path.IsAbs(text)}, ""
	for _, token := range globToken().FindAllString(text+"/", -1) {
		if token != "/" && token != `\/` {
			part += token
			continue
		}
		// No judged path holds "..", so a glob that kept it would hide nothing.
		if part != "" && part != "." && part != ".." {
			g.parts = append(g.parts, part)
		}
		part = ""
	}
	return g
}

// A pattern matches one name in any letter case and Unicode form.
type pattern struct {
	folded string
	// exact is tried on the name as it is spelled, since folding changes what
	// "?" and "[!a]" stand for. It is "" for a pattern that has neither.
	exact string
}

// newPattern compiles one part of a glob. A character class also matches its own text.
func newPattern(part string) pattern {
	if part != "**" {
		part = stars().ReplaceAllString(part, "$1*")
	}
	if !strings.ContainsAny(part, "?[") {
		return pattern{folded: fold(part)}
	}
	part = globToken().ReplaceAllStringFunc(part, func(token string) string {
		if token[0] != '[' || len(token) == 1 {
			return token
		}
		class := strings.NewReplacer(`\\`, `\\`, `\,`, `\,`, `\{`, `\{`, `\}`, `\}`, `,`, `\,`, `{`, `\{`, `}`, `\}`).Replace(token)
		return "{" + class + "," + escapeGlob(unescape(token)) + "}"
	})
	return pattern{fold(part), part}
}

func (p pattern) matches(name string) bool {
	return doublestar.MatchUnvalidated(p.folded, fold(name)) || p.exact != "" && doublestar.MatchUnvalidated(p.exact, name)
}

func newPatterns(parts []string) (patterns []pattern) {
	for _, part := range parts {
		patterns = append(patterns, newPattern(part))
	}
	return patterns
}

// matchPath reports whether patterns match the names of a relative path.
func matchPath(patterns []pattern, rest string) bool {
	star, resume := -1, "" // the last "**", and the names that it has not taken yet
	for i := 0; ; {
		name, after, _ := strings.Cut(rest, "/")
		switch {
		case i < len(patterns) && patterns[i].folded == "**":
			if star, resume, i = i, rest, i+1; i == len(patterns) {
				return true
			}
		case rest == "":
			return i == len(patterns)
		case i < len(patterns) && patterns[i].matches(name):
			i, rest = i+1, after
		case star < 0:
			return false
		default:
			_, resume, _ = strings.Cut(resume, "/")
			i, rest = star+1, resume
		}
	}
}

// tails returns what is left of g to match below a granted folder, for each way
// in which its first parts match the path of that folder. An empty tail hides
// the folder itself.
func (g glob) tails(granted string) [][]string {
	switch {
	case g.absolute || len(g.parts) > 0 && g.parts[0] == "**":
		return tailsOf(append(slices.Clone(g.parts), "**"), granted)
	default:
		// The last name has to match the folder or something in it, so that
		// "tmp" and "tmp/**" do not hide a grant in /tmp.
		return tailsOf(slices.Concat([]string{"**"}, g.named()), granted)
	}
}

// rootedTails is tails for an absolute glob read as in .gitignore, where "/"
// is the granted folder or a project's folder above it.
func (g glob) rootedTails(granted string, isFile bool) (tails [][]string) {
	parts := g.named()
	for i := 0; g.absolute && (i < len(parts) || i == len(parts) && isFile); i++ {
		if tail, ok := cutGlob(slices.Concat([]string{"**"}, parts), i+1, granted); i == 0 {
			tails = append(tails, parts)
		} else if ok {
			tails = append(tails, tail)
		}
	}
	return tails
}

// named returns the parts without any final "**".
func (g glob) named() []string {
	parts := g.parts
	for len(parts) > 0 && parts[len(parts)-1] == "**" {
		parts = parts[:len(parts)-1]
	}
	return parts
}

func tailsOf(parts []string, granted string) (tails [][]string) {
	for i := range len(parts) + 1 {
		if tail, ok := cutGlob(parts, i, granted); ok {
			tails = append(tails, glob{parts: tail}.named())
		}
	}
	return tails
}

// cutGlob reports whether the first n parts match an absolute path, and returns
// the rest. A "**" at the cut goes on matching after it.
func cutGlob(parts []string, n int, name string) (tail []string, ok bool) {
	if tail = parts[n:]; n > 0 && parts[n-1] == "**" {
		tail = parts[n-1:]
	}
	return tail, matchPath(newPatterns(parts[:n]), name[1:])
}
