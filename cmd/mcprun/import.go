package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/manage/migrate"
)

func init() { register(groupHosts, importCommand) }

func importCommand(a *app) *cobra.Command {
	var importer migrate.Importer
	var choices migrate.Choices
	var scope string
	var dryRun, undo bool
	cmd := &cobra.Command{
		Use:   "import HOST",
		Short: "Move a host's other MCP servers into the sandbox",
		Long: `Move the servers in a host's config under mcprun: as a bundled plugin, an npm:
or pypi: package, a local program or a remote: server. Each gets the strongest
confinement that works: Wasm, or else the operating system's. An old entry is
taken out only once its plugin answers, and its tokens move to the secret store.
The rest stay, with the reason.`,
		Example: `  mcprun import claude-desktop --dry-run
  mcprun import claude-desktop
  mcprun import claude-desktop --undo`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeHost,
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := parseLimitFlags(cmd)
			if importer.Limits = set.Limits; err != nil {
				return usageError{err}
			}
			file, err := findHostFile(args[0], scope)
			if err != nil {
				return err
			}
			if undo {
				return a.manager().UndoImport(file)
			}
			if importer.Config, err = file.Open(); err != nil {
				return err
			}
			moves := choices.Plan(importer.Config)
			if !a.propose(file, moves, dryRun) || dryRun {
				return nil
			}
			return a.runImport(cmd, &importer, moves)
		},
	}
	scopeFlag(cmd, &scope)
	addLimitFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "show what would move, and change nothing")
	flags.BoolVar(&undo, "undo", false, "reverse the last import from this host")
	flags.BoolVarP(&importer.Yes, "yes", "y", false, "accept the permissions shown")
	flags.BoolVar(&importer.Unsigned, "unsigned", false, "with --yes, accept packages and programs, which nobody signed")
	flags.BoolVar(&choices.Native, "native", false, "run Node servers as confined processes, without trying Wasm first")
	flags.BoolVar(&choices.Unconfined, "unconfined", false, "also move containers, and what this system cannot confine, with no sandbox")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "undo")
	return cmd
}

// propose shows the plan, which is the data of a dry run, and reports whether
// anything can move.
func (a *app) propose(file hosts.File, moves []migrate.Move, isData bool) (possible bool) {
	table := term.NewTable("SERVER", "BECOMES", "CONFINEMENT", "")
	for _, m := range moves {
		if m.Reason != "" {
			table.Row(m.Server, "stays", "-", m.Reason)
		} else if last := a.manager().LastFailure(file, m); last != "" {
			table.Row(m.Server, m.Source, m.Wall(), "failed when last tried: "+last)
			possible = true
		} else {
			table.Row(m.Server, m.Source, m.Wall(), m.Carries())
			possible = true
		}
	}
	switch {
	case len(moves) == 0:
	case isData:
		fmt.Fprint(a.stdout, table)
	default:
		a.ui.Printf("%s", table)
	}
	if !possible {
		a.ui.Printf("There is nothing to move in %s.\n", term.Clean(file.Path))
	}
	return possible
}

func (a *app) runImport(cmd *cobra.Command, importer *migrate.Importer, moves []migrate.Move) (err error) {
	if !importer.Yes && !a.ui.Interactive() {
		return errors.New("there is no terminal to ask on: to make these moves, add --yes, and --unsigned for packages and programs")
	}
	file := importer.Config.File
	if importer.Command, importer.Args, err = a.entryLine(cmd, file, nil); err != nil {
		return err
	}
	result, err := a.manager().Import(cmd.Context(), importer, moves)
	if err != nil && len(result.Moved) == 0 {
		return err
	}
	rows, errRows := a.manager().ServerRows(file, result.Failed)
	fmt.Fprintf(a.stdout, "\n%s", serverTable(rows))
	if len(result.Moved) > 0 {
		a.ui.Printf("\nRestart %s. To put everything back: %s\n", file.Host.Title, file.Command("import", "--undo"))
	}
	for _, cause := range result.Failed {
		if err == nil && errRows == nil && !errors.Is(cause, consent.ErrDeclined) {
			return errReported
		}
	}
	return errors.Join(err, errRows)
}
