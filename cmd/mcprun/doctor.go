package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/doctor"
)

func init() { register(groupHosts, doctorCommand) }

func doctorCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the plugins and hosts, and say how to fix each problem",
		Long: `Check each plugin, the current project, and mcprun's entry in each host, by
starting it as that host would. The exit code is 1 if there is a problem.`,
		Example: `  mcprun doctor
  mcprun doctor --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			done := a.ui.Working("Checking")
			report, err := a.manager().Doctor(cmd.Context())
			done()
			if err = cmp.Or(err, cmd.Context().Err()); err != nil {
				return err
			}
			if asJSON {
				err = a.printJSON(report)
			} else {
				err = a.printReport(report)
			}
			if err == nil && !report.OK {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func (a *app) printReport(report *manage.Report) error {
	table := term.NewTable()
	problems := 0
	for _, f := range report.Checks {
		status := string(f.Status)
		if f.Status == doctor.Problem {
			status = strings.ToUpper(status)
			problems++
		}
		table.Row(status, f.Subject, f.Message)
		if f.Fix != "" {
			table.Row("", "", map[bool]string{false: "fix: ", true: "to change that: "}[f.Status == doctor.OK]+f.Fix)
		}
	}
	text := table.String()
	if len(report.Servers) > 0 {
		text += "\n" + serverTable(report.Servers)
	}
	_, err := fmt.Fprintf(a.stdout, "%s\n%s found.\n", text, term.Count(problems, "problem"))
	return err
}

func serverTable(rows []manage.ServerRow) string {
	table := term.NewTable("HOST", "SERVER", "STATE", "")
	for _, row := range rows {
		table.Row(row.Host, row.Server, row.State, row.Detail)
	}
	return table.String()
}
