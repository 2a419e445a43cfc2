package main

import (
	"bufio"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/journal"
)

type changesOptions struct {
	journal.Query
	diff, json bool
}

func changesCommand(a *app) *cobra.Command {
	var o changesOptions
	cmd := &cobra.Command{
		Use:   "changes [ID]",
		Short: "Show what calls changed in files",
		Long: `List the calls that changed files or a plugin's storage, through any host. The
newest comes last. With an ID, show all that one call changed, with its diffs.
'mcprun undo' takes a call back.`,
		Example: `  mcprun changes
  mcprun changes 3f9c0a7be214
  mcprun changes --since 1h --diff`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeChange,
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := changeID(args, o.Since)
			if err != nil {
				return err
			} else if o.Limit < 0 {
				return usagef("--limit must be 0 (every change) or more")
			}
			if !cmd.Flags().Changed("limit") && !o.json && o.Since.IsZero() {
				o.Limit = logRows
			}
			debug.SetGCPercent(400) // nearly all that a list allocates stays alive
			out := bufio.NewWriterSize(a.stdout, 64<<10)
			if err := a.showChanges(out, id, o); err != nil {
				return err
			}
			return out.Flush()
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.diff, "diff", false, "show what changed in each file")
	flags.Var(sinceFlag{&o.Since}, "since", "show only the changes since `WHEN`: "+sinceForms)
	flags.BoolVar(&o.json, "json", false, "print one JSON object a line")
	flags.StringVar(&o.Plugin, "plugin", "", "show only the changes of the plugin `NAME`")
	_ = cmd.RegisterFlagCompletionFunc("plugin", a.completePlugin)
	flags.IntVarP(&o.Limit, "limit", "n", 0, fmt.Sprintf("take only the last `N` changes; 0 takes all (default: %d, or all with --since or --json)", logRows))
	return cmd
}

func (a *app) showChanges(out io.Writer, id string, o changesOptions) error {
	j, err := a.manager().Journal()
	if err != nil {
		return err
	}
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	inFull := func(e *journal.Entry, diffs []journal.Diff) error {
		if !o.json {
			return printDiffs(out, e, diffs)
		} else if !o.diff {
			return lines.Encode(e)
		}
		return lines.Encode(struct {
			*journal.Entry
			Diffs []journal.Diff `json:"diffs"`
		}{e, diffs})
	}
	if id != "" {
		return j.EachDiffs([]string{id}, nil, inFull)
	}
	entries, err := a.listChanges(j, o)
	switch {
	case err != nil || len(entries) == 0:
		return err
	case o.diff:
		var ids []string
		for _, e := range entries {
			ids = append(ids, e.ID)
		}
		return j.EachDiffs(ids, nil, inFull)
	case !o.json:
		return printChanges(out, entries)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		err = lines.Encode(entries[i])
	}
	return err
}

// listChanges returns entries with the newest last, and says if that is not all.
func (a *app) listChanges(j *journal.Journal, o changesOptions) ([]*journal.Entry, error) {
	q := o.Query
	if q.Limit > 0 {
		q.Limit++
	}
	entries, err := j.List(q)
	if o.Limit > 0 && len(entries) > o.Limit {
		if entries = entries[:o.Limit]; !o.json {
			a.ui.Printf("Showing the last %s; --limit 0 shows all.\n", term.Count(o.Limit, "change"))
		}
	}
	if j.Off() {
		a.ui.Warn("changes are not being kept: config.toml sets undo.size to 0")
	} else if err == nil && len(entries) == 0 && !o.json {
		a.ui.Printf("No changes.\n")
	}
	slices.Reverse(entries)
	return entries, err
}

// printChanges lines up its own columns, which takes a tenth of a table's time.
func printChanges(out io.Writer, entries []*journal.Entry) error {
	const shown, row = 3, "%-12s  %-19s  %-*s  %s\n"
	width := len("TOOL")
	for _, e := range entries {
		width = max(width, len(e.Tool))
	}
	_, err := fmt.Fprintf(out, row, "ID", "TIME", width, "TOOL", "CHANGES")
	for _, e := range entries {
		var details []string
		for _, file := range e.Files[:min(len(e.Files), shown)] {
			details = append(details, term.Clean(file.String()))
		}
		if more := len(e.Files) + e.Omitted - len(details); more > 0 {
			details = append(details, fmt.Sprintf("and %d more", more))
		}
		if notes := e.Notes(); len(notes) > 0 {
			details = append(details, "("+strings.Join(notes, ", ")+")")
		}
		id, when, tool := e.ID, e.Time.Local().Format(time.DateTime), term.Clean(e.Tool)
		for _, detail := range details {
			_, err = fmt.Fprintf(out, row, id, when, width, tool, detail)
			id, when, tool = "", "", ""
		}
	}
	return err
}

// printDiffs spells out control characters for a pipe too, which may lead to a pager. --json has them.
func printDiffs(out io.Writer, e *journal.Entry, diffs []journal.Diff) error {
	var b strings.Builder
	heading := append([]string{e.ID + " " + e.Tool, "at " + e.Time.Local().Format(time.DateTime)}, e.Notes()...)
	b.WriteString(term.Clean(strings.Join(heading, ", ")) + "\n")
	for _, d := range diffs {
		b.WriteString(term.Clean(d.Heading()) + "\n" + term.CleanLines(strings.ReplaceAll(d.Text, "\r\n", "\n")))
	}
	_, err := fmt.Fprintln(out, b.String())
	return err
}
