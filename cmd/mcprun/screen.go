package main

import (
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/manifest"
)

// A screen is the consent.User at a terminal. Every line that holds a plugin's words
// is indented or starts with ours, so that none can pass for a heading or a question.
type screen struct{ *term.UI }

// screenWidth fits the narrowest common terminal.
const screenWidth = 79

func (ui screen) ShowPlugin(s *consent.Summary) {
	ui.printSummary(s, false)
	ui.Printf("\n")
}

func (ui screen) ShowDescription(text string) { ui.paragraph("  ", "  ", text) }

func (ui screen) ShowList(heading string, items ...string) {
	ui.Printf("%s\n", ui.Bold(term.Clean(heading)))
	for _, item := range items {
		ui.Printf("  %s\n", term.Clean(item))
	}
}

// printSummary writes the summary. With full it cuts nothing; otherwise a tool gets one
// line, and the permissions come last, where the question follows.
func (ui screen) printSummary(s *consent.Summary, full bool) {
	ui.Printf("%s\n", ui.Bold(s.Name+" "+term.Clean(s.Version)))
	ui.paragraph("  ", "  ", shortUnless(s.Description, full))
	ui.Printf("\n")
	ui.printOrigin(s, full)
	ui.printTools(s, full)
	if s.Instructions != "" {
		ui.Printf("\n%s\n", ui.Bold("Its advice to the model"))
		ui.paragraph("  ", "  ", shortUnless(s.Instructions, full))
	}
	ui.printSettings(s, full)
	ui.printAnswers(s)
	ui.Printf("\n")
	ui.ShowPowers("It", s)
}

func shortUnless(text string, full bool) string {
	if full {
		return text
	}
	return term.Shorten(text, 4*screenWidth)
}

func (ui screen) paragraph(first, rest, text string) {
	for _, line := range term.Wrap(text, screenWidth-len(rest)) {
		ui.Printf("%s%s\n", first, line)
		first = rest
	}
}

func (ui screen) printOrigin(s *consent.Summary, full bool) {
	t := &term.Table{Indent: "  "}
	t.Row("Publisher", s.DescribePublisher())
	for _, row := range s.Evidence() {
		t.Row(row[:]...)
	}
	if !s.Bundled {
		t.Row("Source", s.Source)
	}
	if s.Pin != "" {
		t.Row("Pinned to", s.Pin)
	}
	t.Row("Confinement", consent.DescribeConfinement(s.Confinement))
	if len(s.Command) > 0 && (full || s.Confinement == "none") {
		t.Row("Command", term.Quote(s.Command...))
	}
	if full && s.Digest != "" {
		t.Row("Digest", s.Digest)
	}
	if full && s.Previous != "" {
		t.Row("Previous", s.Previous)
	}
	if full {
		t.Row("Limits", fmt.Sprintf("%s of memory, %s a call", s.Limits.Memory, s.Limits.Timeout))
	}
	if s.Disabled {
		t.Row("Status", "disabled")
	}
	ui.Printf("%s", t)
}

func (ui screen) printTools(s *consent.Summary, full bool) {
	for _, group := range s.ToolGroups() {
		var rows [][2]string
		for _, t := range group.Tools {
			if !t.Enabled {
				t.Name += " (disabled)"
			}
			rows = append(rows, [2]string{t.Name, t.Description})
		}
		ui.printEntries(group.Heading, rows, full)
	}
	var rows [][2]string
	for _, e := range s.Extras {
		rows = append(rows, [2]string{e.Kind + " " + e.Name, e.Description})
	}
	ui.printEntries("Prompts and resources", rows, full)
}

// printEntries writes names with their descriptions, under a heading.
func (ui screen) printEntries(heading string, rows [][2]string, full bool) {
	if len(rows) == 0 {
		return
	}
	ui.Printf("\n%s\n", ui.Bold(heading))
	const widestName, narrowestText = 60, 15
	width := 0
	for _, row := range rows {
		width = max(width, min(len(row[0]), widestName))
	}
	t := &term.Table{Indent: "  "}
	for _, row := range rows {
		if full {
			ui.paragraph("  ", "    ", row[0])
			ui.paragraph("      ", "      ", row[1])
		} else {
			t.Row(term.Shorten(row[0], widestName), term.Shorten(row[1], max(screenWidth-4-width, narrowestText)))
		}
	}
	ui.Printf("%s", t)
}

func (ui screen) printSettings(s *consent.Summary, full bool) {
	var rows [][2]string
	for _, setting := range s.Settings {
		if !full && setting.From == "optional" && setting.Description == "" && (s.ABI.Traits().Script || s.ABI.Traits().Native) {
			continue // a bundle reads many variables, and a note names those that matter
		}
		rows = append(rows, [2]string{setting.Name + " = " + setting.Shown(), setting.Description})
	}
	ui.printEntries("Settings", rows, full)
}

// ShowPowers writes the permissions and the warnings, calling the plugin subject.
func (ui screen) ShowPowers(subject string, s *consent.Summary) {
	if len(s.Can) == 0 {
		ui.Printf("%s: no files, no network, no secrets.\n", ui.Bold(subject+" can only compute"))
	} else {
		ui.Printf("%s\n", ui.Bold(subject+" can"))
		for _, phrase := range s.Can {
			// Not wrapped: a path or an address is judged, and copied, whole.
			ui.Printf("  - %s\n", term.Clean(phrase))
		}
		if s.Confinement != "none" {
			ui.Printf("  and nothing else.\n")
		}
	}
	if len(s.NotGranted) > 0 {
		ui.paragraph("  ", "    ", "Declared, but not granted: "+strings.Join(s.NotGranted, "; "))
	}
	ui.printWarnings(s)
}

func (ui screen) printAnswers(s *consent.Summary) {
	if len(s.Always)+len(s.AlwaysSites) == 0 && !s.AlwaysFlow {
		return
	}
	ui.Printf("\n%s\n", ui.Bold(`You answered "always"`))
	for _, tool := range s.Always {
		ui.Printf("  - %s runs without asking\n", tool)
	}
	for _, site := range s.AlwaysSites {
		ui.Printf("  - it reaches %s without asking, even after private data was read\n", term.Clean(site))
	}
	if s.AlwaysFlow {
		ui.Printf("  - it reaches any granted site without asking, even after private data was read\n")
	}
	ui.Printf("  To be asked again: %s\n", term.Command("revoke", s.Name, "--always"))
}

func (ui screen) printWarnings(s *consent.Summary) {
	if len(s.Notes)+len(s.Warnings) > 0 {
		ui.Printf("\n")
	}
	for _, note := range s.Notes {
		ui.Printf("Note: %s\n", term.Clean(note))
	}
	// Many small warnings must not scroll the permissions out of sight.
	const most = 12
	for _, warning := range s.Warnings[:min(len(s.Warnings), most)] {
		ui.Printf("%s %s\n", ui.Alert("Warning:"), term.Clean(warning))
	}
	if more := len(s.Warnings) - most; more > 0 {
		ui.Printf("%s and %d more, which inspect --json lists.\n", ui.Alert("Warning:"), more)
	}
}

func (ui screen) ShowUpdate(headline string, s *consent.Summary, changes []manifest.Change, newRelease bool) {
	ui.ShowList(headline)
	ui.printOrigin(s, false)
	if len(changes) > 0 {
		ui.Printf("\n%s\n", ui.Bold("Changes (! gives it more power, or alters what the model reads)"))
		ui.ShowChanges(changes)
	} else if newRelease {
		ui.Printf("\nIt asks for the same permissions, and describes its tools in the same words.\n")
	}
	ui.Printf("\n")
	ui.ShowPowers("It", s)
	ui.Printf("\n")
}

// ShowChanges writes every change whole. A "!" marks those that need consent.
func (ui screen) ShowChanges(changes []manifest.Change) {
	for _, c := range changes {
		mark := " "
		if c.Widens {
			mark = ui.Alert("!")
		}
		ui.Printf("%s %s\n", mark, term.Clean(c.Subject))
		for _, line := range changedLines(c) {
			ui.Printf("    %s\n", line)
		}
	}
}

// changedLines returns the lines of a diff, each starting with -, + or a space.
func changedLines(c manifest.Change) (lines []string) {
	for _, line := range consent.ChangedLines(c) {
		if line[0] == '@' {
			lines = append(lines, "  …")
			continue
		}
		const deepest = 16
		text := line[1:]
		indent := strings.Repeat(" ", min(len(text)-len(strings.TrimLeft(text, " ")), deepest))
		for _, piece := range term.Wrap(text, screenWidth-6-len(indent)) {
			lines = append(lines, line[:1]+" "+indent+piece)
		}
	}
	return lines
}
