package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/audit"
)

const (
	// logRows is how many calls the table shows unless told otherwise.
	logRows = 50
	// followInterval feels immediate and costs nothing.
	followInterval = 200 * time.Millisecond
)

func init() { register(groupRun, logCommand) }

type logOptions struct {
	json, denied, follow, summary, all, verify bool
	since                                      time.Time
	plugin                                     string
	limit                                      int
}

func logCommand(a *app) *cobra.Command {
	var o logOptions
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what plugins did and what they were refused",
		Long: `Show the audit log: each call with its outcome, the files and hosts that it
touched, and what it was refused. The newest call comes last.`,
		Example: `  mcprun log
  mcprun log --denied --plugin fetch
  mcprun log --follow --json
  mcprun log --summary
  mcprun log --all --since 7d
  mcprun log --verify`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.limit < 0 {
				return usagef("--limit must be 0 (every call) or more")
			}
			if o.verify {
				return a.verifyLog(o.json)
			}
			if o.follow && o.summary {
				return usagef("--follow and --summary cannot be used together")
			}
			if !cmd.Flags().Changed("limit") && !o.json && !o.summary && o.since.IsZero() {
				o.limit = logRows
			}
			return a.showLog(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "print one JSON object a line")
	flags.BoolVar(&o.denied, "denied", false, "show only calls that were refused something")
	flags.StringVar(&o.plugin, "plugin", "", "show only the calls of the plugin `NAME`")
	_ = cmd.RegisterFlagCompletionFunc("plugin", a.completePlugin)
	flags.BoolVarP(&o.follow, "follow", "f", false, "keep showing calls as they happen")
	flags.BoolVar(&o.summary, "summary", false, "show which tools cost the most calls and text")
	flags.BoolVar(&o.all, "all", false, "also show installs, grants, approvals and other changes, and who made them")
	flags.Var(sinceFlag{&o.since}, "since", "show only the entries since `WHEN`: "+sinceForms)
	flags.BoolVar(&o.verify, "verify", false, "check that no line of the whole log was edited, removed or moved")
	flags.IntVarP(&o.limit, "limit", "n", 0, fmt.Sprintf("take only the last `N` calls; 0 takes all (default: %d for the table, else all)", logRows))
	return cmd
}

func (a *app) showLog(ctx context.Context, o logOptions) error {
	reader := audit.Open(a.store().Home()).Reader()
	reader.Events = o.all && !o.summary
	entries, total, err := a.readLog(reader, o)
	if err != nil {
		return err
	}
	if reader.Damaged > 0 {
		a.ui.Warn("skipped %s of the log", term.Count(reader.Damaged, "damaged line"))
	}
	if reader.Newer > 0 {
		a.ui.Warn("skipped %s in a format newer than %d: update mcprun", term.Count(reader.Newer, "line"), audit.Format)
	}
	switch {
	case total == 0 && !o.json && !o.follow:
		a.ui.Printf("No matching calls in %s.\n", audit.Open(a.store().Home()).Path())
		return nil
	case o.summary:
		return a.printLogSummary(entries, o.json)
	case total > len(entries) && !o.json:
		a.ui.Printf("Showing the last %d of %d calls; --limit 0 shows all.\n", len(entries), total)
	}
	err = a.printLog(entries, o.json, true)
	for o.limit = 0; o.follow && err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
		if entries, _, err = a.readLog(reader, o); err == nil {
			err = a.printLog(entries, o.json, false)
		}
	}
	return err
}

// readLog returns the last unseen entries that match, and how many matched in
// all. A whole log can be large, so as JSON it is printed at once instead.
func (a *app) readLog(reader *audit.Reader, o logOptions) (entries []*audit.Entry, total int, err error) {
	err = reader.Read(func(e *audit.Entry) error {
		if o.denied && !e.Denied() || o.plugin != "" && e.Plugin != o.plugin || e.Time.Before(o.since) {
			return nil
		}
		if total++; o.json && o.limit == 0 && !o.summary {
			return printJSONLines(a, []any{e.Stored()})
		}
		if entries = append(entries, e); o.limit > 0 && len(entries) > o.limit {
			entries = entries[1:]
		}
		return nil
	})
	return entries, total, err
}

func (a *app) printLog(entries []*audit.Entry, asJSON, header bool) error {
	if asJSON {
		var stored []any
		for _, e := range entries {
			stored = append(stored, e.Stored())
		}
		return printJSONLines(a, stored)
	}
	table := term.NewTable()
	if header {
		table.Row("TIME", "PLUGIN", "TOOL", "RISK", "OUTCOME", "TOOK", "RESULT", "DETAIL")
	}
	for _, e := range entries {
		if e.Event != "" {
			table.Row(e.Time.Local().Format(time.DateTime), cmp.Or(e.Plugin, "-"), "("+e.Event+")", "-", "-", "-", "-",
				term.Shorten(fmt.Sprintf("by %s (%s): %s", e.User, e.By, strings.Join(e.Details, ", ")), 300))
			continue
		}
		details := logDetails(e)
		table.Row(e.Time.Local().Format(time.DateTime), e.Plugin, e.Tool, e.Risk, e.Outcome,
			formatMillis(e.DurationMS), humanize.Bytes(uint64(e.ResultBytes)), details[0])
		for _, detail := range details[1:] {
			table.Row("", "", "", "", "", "", "", detail)
		}
	}
	return table.Print(a.stdout)
}

func printJSONLines[T any](a *app, values []T) error {
	lines := json.NewEncoder(a.stdout)
	lines.SetEscapeHTML(false)
	for _, value := range values {
		if err := lines.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

// logDetails returns a line for each denial and one for what was touched: at
// least one line, which may be empty.
func logDetails(e *audit.Entry) []string {
	const shown = 3
	var details []string
	if e.Confinement == "none" {
		details = append(details, "unconfined: what it touched is not known")
	}
	for _, d := range e.Denials {
		details = append(details, fmt.Sprintf("may not %s: %s", strings.TrimSpace(d.Action+" "+d.Resource), cmp.Or(d.Reason, "refused")))
	}
	touched := append(e.Hosts, e.Files...)
	if more := len(touched) - shown; more > 0 {
		touched = append(touched[:shown:shown], fmt.Sprintf("and %d more", more))
	}
	if len(touched) > 0 || len(details) == 0 {
		details = append(details, strings.Join(touched, ", "))
	}
	if e.Change != "" {
		details[len(details)-1] = strings.TrimSpace(details[len(details)-1] + " (change " + e.Change + ")")
	}
	return details
}

func formatMillis(ms float64) string {
	switch {
	case ms < 10:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0fms", ms)
	}
	return fmt.Sprintf("%.1fs", ms/1000)
}
