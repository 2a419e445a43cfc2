package console

import (
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

type change = manifest.Change

// A diff is the lines of a comparison.
type diff []diffLine

// A diffLine's Kind is "added", "removed", "same", or "gap" where lines were left out.
type diffLine struct{ Kind, Text string }

func diffOf(lines []string) (d diff) {
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "+"):
			d = append(d, diffLine{"added", line[1:]})
		case strings.HasPrefix(line, "-"):
			d = append(d, diffLine{"removed", line[1:]})
		case strings.HasPrefix(line, " "):
			d = append(d, diffLine{"same", line[1:]})
		default:
			d = append(d, diffLine{"gap", describeGap(line)})
		}
	}
	return d.withoutReturns()
}

// withoutReturns hides Windows' line endings, unless some lines have another kind.
func (d diff) withoutReturns() diff {
	for i, line := range d {
		mayBeUnended := i+1 < len(d) && d[i+1].Kind == "gap" && !strings.HasPrefix(d[i+1].Text, fromLine)
		if line.Kind != "gap" && !strings.HasSuffix(line.Text, "\r") && !mayBeUnended {
			return d
		}
	}
	for i := range d {
		d[i].Text = strings.TrimSuffix(d[i].Text, "\r")
	}
	return d
}

const fromLine = "From line "

// describeGap puts a hunk's heading in plain words.
func describeGap(line string) string {
	if _, position, ok := strings.Cut(line, " +"); ok && strings.HasPrefix(line, "@@ -") {
		start, _, _ := strings.Cut(strings.TrimSuffix(position, " @@"), ",")
		if start == "0" {
			return "Nothing is left of it"
		}
		return fromLine + start
	}
	return strings.Trim(line, `@\ `)
}

// unified reads a unified diff, without the names of its files if it starts with them.
func unified(text string) diff {
	if text == "" {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") && strings.HasPrefix(lines[2], "@@") {
		lines = lines[2:]
	}
	return diffOf(lines)
}
