package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
)

func init() { register(groupHosts, policyCommand) }

func policyCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show the rules in force, and where each comes from",
		Long: `Show the rules in force, and where each comes from: the managed policy of this
machine, your config.toml, the project, or the defaults.`,
		Example: "  mcprun policy\n  mcprun policy --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			report, err := a.manager().Policy()
			if err != nil {
				return err
			} else if asJSON {
				return a.printJSON(report)
			}
			return a.printPolicy(report)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) printPolicy(report *manage.PolicyReport) error {
	if len(report.Managed) == 0 {
		a.ui.Printf("No managed policy is set. It would be %s.\n", term.Clean(report.Places[0]))
	}
	table := term.NewTable("RULE", "VALUE", "SET BY")
	for _, file := range report.Managed {
		var rules map[string]json.RawMessage
		data, _ := json.Marshal(file) // of strings and numbers: cannot fail
		_ = json.Unmarshal(data, &rules)
		// The guards follow, with the values that all layers together give them.
		for _, name := range lists.Minus(lists.Keys(rules), strings.Fields("file confirm flow_guard log_arguments max_output rate otel")) {
			table.Row(name, strings.ReplaceAll(string(rules[name]), `","`, `", "`), file.File)
		}
	}
	for _, g := range report.Guards {
		table.Row(strings.TrimSuffix(g.Name+" for "+g.Plugin, " for "), cmp.Or(fmt.Sprint(g.Value), "none"), string(g.From))
	}
	err := table.Print(a.stdout)
	for _, name := range lists.Keys(report.Refused) {
		a.ui.Warn("%s does not run: %s", name, term.Clean(report.Refused[name]))
	}
	return err
}
