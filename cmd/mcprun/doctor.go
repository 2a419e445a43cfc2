package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/doctor"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/manage/migrate"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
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
			report, err := a.examine(cmd.Context())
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

type doctorReport struct {
	OK      bool             `json:"ok"`
	Checks  []doctor.Finding `json:"checks"`
	Servers []serverRow      `json:"servers"`
}

// A serverRow says where one of a host's servers runs now.
type serverRow struct {
	Host   string `json:"host"`
	Server string `json:"server"`
	// State is "moved", "unsandboxed", "remote" or "off".
	State  string `json:"state"`
	Detail string `json:"detail"`
}

func (a *app) examine(ctx context.Context) (*doctorReport, error) {
	report := &doctorReport{Checks: doctor.Home(a.store()), Servers: []serverRow{}}
	for _, st := range a.stores() {
		report.Checks = append(report.Checks, doctor.Plugins(ctx, st, a.loadCode)...)
	}
	machine, err := hosts.ThisMachine()
	if err != nil {
		return nil, err
	}
	dir, err := project.Root()
	if err != nil {
		return nil, err
	}
	files := doctor.Files(machine, dir)
	if len(files) == 0 {
		report.Checks = append(report.Checks, doctor.Finding{Subject: "hosts", Status: doctor.Warning, Message: "none was found", Fix: term.Command("connect", "HOST")})
	}
	for _, file := range files {
		report.Checks = append(report.Checks, doctor.Host(ctx, file, a.home)...)
		// A file that cannot be read has just been reported.
		rows, _ := a.serverRows(file, nil)
		report.Servers = append(report.Servers, rows...)
	}
	report.OK = doctor.Healthy(report.Checks)
	return report, nil
}

// loadCode loads a plugin's code, which rebuilds a damaged entry of the cache.
func (a *app) loadCode(ctx context.Context, p *store.Plugin) error {
	rt, err := a.runtime()
	if err != nil {
		return nil //nolint:nilerr // it is config.toml's problem, which is reported once
	}
	defer rt.Close()
	access, err := p.Access()
	if err != nil {
		return err
	}
	spec := sandbox.Spec(p, access)
	return rt.Plugin(spec).Compile(ctx)
}

func (a *app) printReport(report *doctorReport) error {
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

// serverRows lists what import has moved out of a host's file, and what is
// still in it. failed gives the reason for each move that has just gone wrong.
func (a *app) serverRows(file hosts.File, failed map[string]error) ([]serverRow, error) {
	config, err := file.Open()
	if err != nil {
		return nil, err
	}
	st := a.storeOf(file)
	moved, err := migrate.Moved(st, file)
	var rows []serverRow
	for _, name := range slices.Sorted(maps.Keys(moved)) {
		if _, back := config.Server(name); !back && st.Has(moved[name]) {
			rows = append(rows, serverRow{doctor.Subject(file), name, "moved", "now the plugin " + moved[name]})
		}
	}
	for _, m := range migrate.Plan(config) {
		row := serverRow{doctor.Subject(file), m.Server, "unsandboxed", m.Reason}
		if m.Off {
			row.State = "off"
		} else if m.Remote {
			row.State = "remote"
		}
		if cause := failed[m.Server]; cause != nil {
			row.Detail = cause.Error()
		} else if m.Reason == "" {
			row.Detail = "can move: " + file.Command("import")
		}
		rows = append(rows, row)
	}
	return rows, err
}

// storeOf returns the store that has the same scope as a host's file.
func (a *app) storeOf(file hosts.File) *store.Store {
	if file.Project != "" {
		return a.store().Project(file.Project)
	}
	return a.store()
}

func serverTable(rows []serverRow) string {
	table := term.NewTable("HOST", "SERVER", "STATE", "")
	for _, row := range rows {
		table.Row(row.Host, row.Server, row.State, row.Detail)
	}
	return table.String()
}
