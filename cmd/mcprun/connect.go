package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupHosts, connectCommand) }

func connectCommand(a *app) *cobra.Command {
	var scope string
	var printOnly, asJSON bool
	cmd := &cobra.Command{
		Use:   "connect [HOST] [-- SERVE FLAGS]",
		Short: "Add mcprun to an MCP host",
		Long: `Add mcprun to a host's config file, or list the hosts if none is named.
Everything else in the file stays as it is, and a backup is kept.

Hosts: ` + strings.Join(hosts.Names(), ", "),
		Example: `  mcprun connect
  mcprun connect claude-desktop -- --read ~/notes --with memory
  mcprun connect vscode --scope project
  mcprun connect zed --print`,
		ValidArgsFunction: completeHost,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && !printOnly {
				return a.listHosts(asJSON)
			}
			dash := cmd.ArgsLenAtDash()
			if dash < 0 {
				dash = len(args)
			}
			if dash != 1 {
				return usagef("name one host, with serve's flags after --, as in: mcprun connect cursor -- --read ~/notes")
			}
			target, err := findHostFile(args[0], scope)
			if err != nil {
				return err
			}
			command, serveArgs, err := a.entryLine(cmd, target, args[dash:])
			if err != nil {
				return err
			}
			if printOnly {
				return a.printEntry(target, command, serveArgs)
			}
			return a.manager().Connect(target, command, serveArgs)
		},
	}
	scopeFlag(cmd, &scope)
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the entry and change nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "list the hosts as JSON")
	return cmd
}

func scopeFlag(cmd *cobra.Command, scope *string) {
	cmd.Flags().StringVar(scope, "scope", "user", "which of the host's files: `user|project`")
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]string{"user", "project"}, cobra.ShellCompDirectiveNoFileComp))
}

func completeHost(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return hosts.Names(), cobra.ShellCompDirectiveNoFileComp
}

// findHostFile resolves a command's HOST and --scope.
func findHostFile(name, scope string) (hosts.File, error) {
	host, err := hosts.Lookup(name)
	if err != nil {
		return hosts.File{}, usageError{err}
	}
	machine, err := hosts.ThisMachine()
	if err != nil {
		return hosts.File{}, err
	}
	switch scope {
	case "user":
		return host.UserFile(machine), nil
	case "project":
		dir, err := project.Root()
		if err != nil {
			return hosts.File{}, err
		}
		file, ok := host.ProjectFile(machine, dir)
		if !ok {
			return file, usagef("%s has no config file per project; use --scope user", host.Title)
		}
		return file, nil
	}
	return hosts.File{}, usagef("--scope is user or project, not %q", scope)
}

// entryLine returns the command line that the host is to run. The flags are
// checked now, because a host shows little of why a server did not start.
func (a *app) entryLine(cmd *cobra.Command, target hosts.File, typed []string) (command string, args []string, err error) {
	serve, _, err := cmd.Root().Find([]string{"serve"})
	if err != nil {
		return "", nil, err
	}
	serve.Flags().AddFlagSet(cmd.Root().PersistentFlags())
	var flags []string
	err = serve.Flags().ParseAll(typed, func(f *pflag.Flag, value string) error {
		switch {
		case f.Name == "listen":
			return fmt.Errorf("%s starts mcprun on standard input and output, so --listen does not apply", target.Host.Title)
		case f.Name == "home":
		case f.NoOptDefVal == value && value != "":
			flags = append(flags, "--"+f.Name)
		default:
			flags = append(flags, "--"+f.Name+"="+value)
		}
		return serve.Flags().Set(f.Name, value)
	})
	if err != nil {
		return "", nil, usagef("in serve's flags: %w", err)
	}
	if extra := serve.Flags().Args(); len(extra) > 0 {
		return "", nil, usagef("%q is not one of serve's flags; to share a folder, write --read %s", extra[0], term.Quote(extra[0]))
	}
	if a.home, err = store.Home(a.home); err != nil {
		return "", nil, err
	}
	return a.manager().EntryLine(target, flags)
}

func (a *app) printEntry(target hosts.File, command string, args []string) error {
	config, err := target.Parse(nil)
	if err == nil {
		err = config.Set(hosts.EntryName, command, args)
	}
	if err != nil {
		return err
	}
	a.ui.Printf("For %s:\n", term.Clean(target.Path))
	_, err = a.stdout.Write(config.Bytes())
	return err
}

func (a *app) listHosts(asJSON bool) error {
	states, err := a.manager().Hosts()
	if err != nil {
		return err
	}
	type row struct {
		Host   string `json:"host"`
		Status string `json:"status"`
		File   string `json:"file"`
	}
	rows, missing, next := []row{}, []string{}, ""
	table := term.NewTable("HOST", "STATUS", "FILE")
	for _, state := range states {
		r := row{state.File.Host.Name, state.Status, state.File.Path}
		switch state.Status {
		case manage.HostNotFound:
			missing = append(missing, r.Host)
			continue
		case manage.HostUnreadable:
			a.ui.Warn("%v", state.Err)
		case manage.HostNotConnected:
			next = cmp.Or(next, r.Host)
		}
		rows = append(rows, r)
		table.Row(r.Host, r.Status, r.File)
	}
	if asJSON {
		return a.printJSON(rows)
	}
	if len(rows) > 0 {
		err = table.Print(a.stdout)
	}
	if len(missing) > 0 {
		a.ui.Printf("Not found on this machine: %s\n", strings.Join(missing, ", "))
	}
	a.ui.Printf("To add mcprun to a host: %s\n", term.Command("connect", cmp.Or(next, "HOST")))
	return err
}
