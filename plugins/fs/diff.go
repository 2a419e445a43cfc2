package main

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// diffContext is the number of unchanged lines that the reference server shows.
const diffContext = 4

// maxDiffLine keeps the change in a minified file from being lost among megabytes that are the same.
const maxDiffLine = 64 << 10

// A change is a stretch of the edited text, and how much longer it is than it was.
type change struct{ start, end, growth int }

// changes lists, in order and apart, where edits have been made. Comparing only
// those stretches keeps the diff of a large file as cheap as that of a small one.
type changes []change

// with returns the changes once s has been applied too.
func (all changes) with(s splice) changes {
	growth := len(s.text) - (s.end - s.start)
	merged := change{s.start, s.end, growth}
	var earlier, later changes
	for _, c := range all {
		switch {
		case c.end < s.start:
			earlier = append(earlier, c)
		case c.start > s.end:
			later = append(later, change{c.start + growth, c.end + growth, c.growth})
		default:
			merged = change{min(merged.start, c.start), max(merged.end, c.end), merged.growth + c.growth}
		}
	}
	merged.end += growth
	return append(append(earlier, merged), later...)
}

// widened returns the changes with their lines and context, joined where those meet.
func (all changes) widened(text string) (windows changes) {
	for _, c := range all {
		c.start = lineStart(asBytes(text[:c.start]))
		for i := 0; i < diffContext && c.start > 0; i++ {
			c.start = lineStart(asBytes(text[:c.start-1]))
		}
		for range diffContext + 1 {
			_, c.end = lineAround(asBytes(text), c.end, c.end)
		}
		if last := len(windows) - 1; last >= 0 && c.start <= windows[last].end {
			windows[last].end, windows[last].growth = c.end, windows[last].growth+c.growth
		} else {
			windows = append(windows, c)
		}
	}
	return windows
}

// diff returns a unified diff in a Markdown fence.
func (all changes) diff(name, before, after string) (string, error) {
	whole := udiff.UnifiedDiff{From: name + "\toriginal", To: name + "\tmodified"}
	var done, growth, oldLine, newLine int // up to the end of the last window
	for _, w := range all.widened(after) {
		old, edited := withoutCR(before[w.start-growth:w.end-growth-w.growth]), withoutCR(after[w.start:w.end])
		part, err := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, edited), diffContext)
		if err != nil {
			return "", err
		}
		unchanged := countLines(asBytes(after[done:w.start]))
		for _, hunk := range part.Hunks {
			unclipped := slices.Clone(hunk.Lines)
			for i, line := range unclipped {
				hunk.Lines[i].Content = clip(line.Content, differsAt(unclipped, i))
			}
			hunk.FromLine += oldLine + unchanged
			hunk.ToLine += newLine + unchanged
			whole.Hunks = append(whole.Hunks, hunk)
		}
		oldLine += unchanged + countLines(asBytes(old))
		newLine += unchanged + countLines(asBytes(edited))
		done, growth = w.end, growth+w.growth
	}
	text := whole.String()
	if text == "" {
		text = "--- " + whole.From + "\n+++ " + whole.To + "\n"
	}
	return fenced("Index: " + name + "\n" + strings.Repeat("=", 67) + "\n" + text), nil
}

// differsAt returns where a changed line first differs from the changed line next to it.
func differsAt(lines []udiff.Line, i int) int {
	switch {
	case lines[i].Kind == udiff.Delete && i+1 < len(lines) && lines[i+1].Kind == udiff.Insert:
		return sharedPrefix(lines[i].Content, lines[i+1].Content)
	case lines[i].Kind == udiff.Insert && i > 0 && lines[i-1].Kind == udiff.Delete:
		return sharedPrefix(lines[i].Content, lines[i-1].Content)
	}
	return 0
}

// clip returns a line, or the part of a very long one around an offset.
func clip(line string, at int) string {
	if len(line) <= maxDiffLine {
		return line
	}
	return excerpt(asBytes(strings.TrimSuffix(line, "\n")), at) + " (part of a line of " + formatSize(int64(len(line))) + ")\n"
}

func fenced(diff string) string {
	longest, run := 2, 0
	for i := range len(diff) {
		if run++; diff[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "diff\n" + diff + fence + "\n\n"
}
