package glob

import (
	"slices"
	"strings"
)

// A pattern is one line of an ignore file, or the start of one in an attributes file.
type pattern struct {
	folder      string // of its file, with a final slash unless it is the top
	text        string
	negated     bool
	foldersOnly bool
	anchored    bool // it has a slash, and so is matched against more than the last name
	literal     bool
	suffix      bool // a star, then literal text
	fold        bool
}

func parsePattern(folder, text string, fold bool) pattern {
	p := pattern{folder: folder, fold: fold}
	if fold {
		text = strings.ToLower(text)
	}
	text, p.negated = strings.CutPrefix(text, "!")
	text, p.foldersOnly = strings.CutSuffix(text, "/")
	p.anchored, p.text = strings.Contains(text, "/"), strings.TrimPrefix(text, "/")
	p.literal = !HasWildcard(p.text)
	p.suffix = !p.anchored && strings.HasPrefix(text, "*") && !HasWildcard(text[1:])
	return p
}

// matches takes a path that lies in p.folder.
func (p *pattern) matches(name string, isFolder bool) bool {
	if p.foldersOnly && !isFolder {
		return false
	} else if p.anchored {
		name = name[len(p.folder):]
	} else {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	if p.fold {
		name = strings.ToLower(name)
	}
	switch {
	case p.literal:
		return name == p.text
	case p.suffix:
		return strings.HasSuffix(name, p.text[1:])
	}
	return Match(p.text, name)
}

// Rules are the lines of the ignore files that are in force in a folder.
type Rules []pattern

// With returns r and the lines of one more file, which count for more. folder is
// where they apply: "" or a path with a final slash. With fold, letter case does not count.
func (r Rules) With(folder, text string, fold bool) Rules {
	r = slices.Clip(r) // sibling folders share their parent's
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		trimmed := strings.TrimRight(line, " ")
		if escapes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); escapes%2 == 1 && trimmed != line {
			trimmed += " "
		}
		if trimmed != "" && trimmed[0] != '#' {
			r = append(r, parsePattern(folder, trimmed, fold))
		}
	}
	return r
}

// Match returns what the last line that matches a path says, and whether there is one.
func (r Rules) Match(name string, isFolder bool) (listed, decided bool) {
	for i := len(r) - 1; i >= 0; i-- {
		if r[i].matches(name, isFolder) {
			return !r[i].negated, true
		}
	}
	return false, false
}
