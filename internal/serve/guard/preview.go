package guard

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/manifest"
)

// maxPreviewed bounds the texts that are compared for a question.
const maxPreviewed = 1 << 20

// withDiffs shows an edit as a diff in place of its JSON: the edits of any tool
// that spells them as fs does, and what the bundled fs is to write over a file.
func withDiffs(r *Request, shown []approval.Argument) []approval.Argument {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(canonicalJSON(r.Args), &members) // what is no object has no arguments
	for i, a := range shown {
		var diff string
		if p := r.Tool.Plugin; a.Name == "edits" && len(members["edits"]) <= maxPreviewed {
			diff = diffOfEdits(members["edits"])
		} else if a.Name == "content" && p.Bundled && p.Source == "fs" && r.Tool.Name == "write_file" {
			diff = diffOfWrite(r, members["path"], members["content"])
		}
		if diff != "" {
			shown[i].Value, shown[i].Diff = strings.TrimSuffix(diff, "\n"), true
		}
	}
	return shown
}

// diffOfEdits returns "" unless the diff would show all that the edits say.
func diffOfEdits(raw json.RawMessage) string {
	var edits []map[string]any
	if json.Unmarshal(raw, &edits) != nil {
		return ""
	}
	var b strings.Builder
	for i, edit := range edits {
		before, hasOld := edit["oldText"].(string)
		after, hasNew := edit["newText"].(string)
		everywhere, hasAll := edit["replaceAll"].(bool)
		if !hasOld || !hasNew || len(edit) > 3 || len(edit) == 3 && !hasAll {
			return ""
		}
		where := ""
		if everywhere {
			where = ", wherever it occurs"
		}
		fmt.Fprintf(&b, "@@ edit %d of %d%s @@\n", i+1, len(edits), where)
		// The texts are pieces of lines, so each gets a line break, and all of both is shown.
		if hunks := hunksOf(before+"\n", after+"\n", len(before)+1); len(hunks) > 0 {
			writeLines(&b, hunks[0])
		}
	}
	return b.String()
}

// diffOfWrite reads the file as the plugin would, so it shows nothing that the gate hides.
func diffOfWrite(r *Request, rawPath, rawContent json.RawMessage) string {
	var path, after string
	if json.Unmarshal(rawPath, &path) != nil || json.Unmarshal(rawContent, &after) != nil || len(after) > maxPreviewed {
		return ""
	}
	var b strings.Builder
	before, err := readAs(r, path)
	if err != nil {
		b.WriteString("@@ the whole file, in place of anything that is there @@\n")
	}
	hunks := hunksOf(Hide(r.Lineup, r.Tool.Plugin, before), after, udiff.DefaultContextLines)
	for _, hunk := range hunks {
		if err == nil {
			fmt.Fprintf(&b, "@@ line %d @@\n", hunk.FromLine)
		}
		writeLines(&b, hunk)
	}
	if len(hunks) == 0 && err == nil {
		return "@@ the file holds this already @@"
	}
	return b.String()
}

func readAs(r *Request, path string) (string, error) {
	gate, err := Gate(r.Tool.Plugin)
	if err != nil {
		return "", err
	}
	defer gate.Close()
	gate.Enter(&hostfuncs.Call{Risk: manifest.RiskRead})
	data := make([]byte, maxPreviewed)
	size, err := gate.ReadFile(gate.GuestPath(path), data)
	if err != nil || size > maxPreviewed || !utf8.Valid(data[:size]) {
		return "", errors.New("it is missing, hidden, large or not text")
	}
	return string(data[:size]), nil
}

func hunksOf(before, after string, context int) []*udiff.Hunk {
	diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), context) // the edits are its own
	return diff.Hunks
}

// writeLines starts each line with a sign, so that none can pass for our own words.
func writeLines(b *strings.Builder, hunk *udiff.Hunk) {
	for _, line := range hunk.Lines {
		b.WriteString(map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}[line.Kind])
		for i, piece := range strings.Split(strings.TrimSuffix(line.Content, "\n"), "\t") {
			if i > 0 {
				b.WriteByte('\t')
			}
			b.WriteString(visible([]byte(piece)))
		}
		b.WriteByte('\n')
	}
}
