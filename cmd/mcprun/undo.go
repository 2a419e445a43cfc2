package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/journal"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupRun, changesCommand, undoCommand) }

func undoCommand(a *app) *cobra.Command {
	var o manage.UndoOptions
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back what a call changed in files",
		Long: `Undo puts back what a call changed in files or in a plugin's storage. With no ID,
it takes the newest call that has not been undone. An undo is listed by
'mcprun changes' too, and can itself be undone.

If something has changed those files since, it names them and changes nothing.
If it is interrupted, run it again.`,
		Example: `  mcprun undo
  mcprun undo 3f9c0a7be214
  mcprun undo --since 10m --dry-run`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeChange,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if o.ID, err = changeID(args, o.Since); err != nil {
				return err
			}
			plan, err := a.manager().Undo(cmd.Context(), o)
			switch {
			case errors.Is(err, manage.ErrNothingToUndo) && !o.Since.IsZero():
				a.ui.Printf("There is nothing to undo since %s.\n", o.Since.Local().Format(time.DateTime))
			case err != nil:
				return err
			case o.DryRun:
				a.ui.Printf("Nothing was changed. Without --dry-run, that would be undone.\n")
			case plan.ID == "":
				a.ui.Printf("Undone, but the journal could not record it.\n")
			default:
				a.ui.Printf("%s To bring it back: %s\n", plan.Outcome(), term.Command("undo", plan.ID))
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.Var(sinceFlag{&o.Since}, "since", "take back every call since `WHEN`: "+sinceForms)
	flags.BoolVar(&o.DryRun, "dry-run", false, "show what would be undone, and any conflicts")
	flags.BoolVar(&o.Force, "force", false, "overwrite what was changed afterwards")
	flags.BoolVarP(&o.Yes, "yes", "y", false, "do not ask")
	return cmd
}

// changeID returns the ID on a command line, or "".
func changeID(args []string, since time.Time) (string, error) {
	switch {
	case len(args) == 0:
		return "", nil
	case !since.IsZero():
		return "", usagef("give an ID or --since, not both")
	case strings.TrimSpace(args[0]) == "":
		return "", usagef("the ID is empty")
	}
	return args[0], nil
}

func (a *app) completeChange(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(typed, func(m *manage.Manager) (ids []string) {
		if j, err := m.Journal(); err == nil && len(args) == 0 {
			entries, _ := j.List(journal.Query{Limit: logRows})
			for _, e := range entries {
				ids = append(ids, e.ID)
			}
		}
		return ids
	})
}

const sinceForms = "a time ago, such as 10m or 2d, or one such as 14:30 or 2026-03-01"

// A sinceFlag is a time, given as such or by how long ago it was.
type sinceFlag struct{ *time.Time }

func (sinceFlag) Type() string   { return "time" }
func (sinceFlag) String() string { return "" }

func (f sinceFlag) Set(typed string) error {
	var age store.Age
	typed, now := strings.TrimSpace(typed), time.Now()
	if age.UnmarshalText([]byte(strings.TrimSuffix(typed, " ago"))) == nil {
		*f.Time = now.Add(-time.Duration(age))
		return nil
	}
	for _, text := range []string{strings.Replace(typed, " ", "T", 1), now.Format(time.DateOnly) + "T" + typed} {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			if when, err := time.ParseInLocation(layout, strings.ToUpper(text), time.Local); err == nil {
				*f.Time = when
				return nil
			}
		}
	}
	return errors.New("give " + sinceForms)
}
