package linediff

import (
	"fmt"
	"strconv"
	"strings"
)

// WriteHunks writes the hunks of a unified diff, with context lines around each change.
func WriteHunks(out *strings.Builder, oldText, newText string, context int) {
	old, new := Lines(oldText), Lines(newText)
	var edits []Edit
	if context == 0 {
		edits = BareEdits(oldText, newText)
	} else {
		edits = Edits(old, new)
	}
	heading, searched := "", 0
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Old-edits[n-1].OldEnd <= 2*context {
			n++
		}
		first, last := edits[0], edits[n-1]
		before, after := min(context, first.Old), min(context, len(old)-last.OldEnd)
		at := first.Old - before
		for ; searched < at; searched++ {
			if c := old[searched][0]; c == '_' || c == '$' || 'a' <= c|0x20 && c|0x20 <= 'z' {
				heading = old[searched]
			}
		}
		fmt.Fprintf(out, "@@ -%s +%s @@%s\n", span(at, last.OldEnd+after), span(first.New-before, last.NewEnd+after), shorten(heading))
		for _, e := range edits[:n] {
			writeLines(out, ' ', old[at:e.Old])
			writeLines(out, '-', old[e.Old:e.OldEnd])
			writeLines(out, '+', new[e.New:e.NewEnd])
			at = e.OldEnd
		}
		writeLines(out, ' ', old[at:at+after])
		edits = edits[n:]
	}
}

func span(start, end int) string {
	switch end - start {
	case 0:
		return strconv.Itoa(start) + ",0"
	case 1:
		return strconv.Itoa(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// shorten gives the line that names what a hunk lies in, as it follows the hunk's numbers.
func shorten(heading string) string {
	const maxHeading = 80
	return strings.TrimRight(" "+strings.ToValidUTF8(heading[:min(len(heading), maxHeading)], ""), " \t\r\n")
}

func writeLines(out *strings.Builder, mark byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(mark)
		if out.WriteString(line); !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
