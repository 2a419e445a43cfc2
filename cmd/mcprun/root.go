package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// An app is what every command shares.
type app struct {
	// home is --home as typed, and the resolved absolute path once a command runs.
	home string
	// stdout is the real standard output, for data alone; os.Stdout is stderr.
	stdin, stdout, stderr *os.File
	// ui is for messages, questions and progress, on stderr.
	ui *term.UI
	// started tells a command's own errors from those of its command line.
	started bool
	// originalSchemas is the flag of serve.
	originalSchemas bool
}

// The sections of the help.
const (
	groupRun     = "run"
	groupPlugins = "plugins"
	groupHosts   = "hosts"
	groupAuthor  = "author"
)

type registration struct {
	group string
	build func(*app) *cobra.Command
}

var registered []registration

// register adds commands to a section of the help, or to none if group is "".
// Each file calls it from init. Commands use RunE.
func register(group string, builds ...func(*app) *cobra.Command) {
	for _, build := range builds {
		registered = append(registered, registration{group, build})
	}
}

// A usageError is a mistake on the command line: exit code 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported gives exit code 1 and no message, for a command that has already
// said what is wrong.
var errReported = errors.New("failed")

// store returns the user's store.
func (a *app) store() *store.Store { return store.Open(a.home) }

// manager returns the operations, for the project of the working directory.
func (a *app) manager() *manage.Manager {
	dir, _ := project.Find("")
	return &manage.Manager{Scope: policy.NewScope(a.store(), dir), UI: screen{a.ui}, CompileCommand: compileCommand()}
}

// printJSON writes v to standard output, for --json.
func (a *app) printJSON(v any) error {
	enc := json.NewEncoder(a.stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// run runs one command line and returns its exit code.
func (a *app) run(ctx context.Context, args []string) int {
	root := a.root()
	root.SetArgs(withDefaultCommand(args))
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	a.ui.Printf("mcprun: %s\n", strings.TrimSpace(term.CleanLines(err.Error())))
	if _, usage := errors.AsType[usageError](err); usage || !a.started {
		a.ui.Printf("Run '%s --help' for usage.\n", cmd.CommandPath())
		return 2
	}
	return 1
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcprun",
		Short: "Run MCP tools as signed, sandboxed WebAssembly plugins",
		Long: `mcprun is an MCP server that runs each tool as a sandboxed WebAssembly plugin.
A plugin reaches only the files and hosts that it declares and you grant.

With no command, mcprun serves: see 'mcprun serve --help' for its flags.`,
		Example: `  mcprun --read ~/notes
  mcprun connect claude-code -- --read ~/notes
  mcprun install memory`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("mcprun {{.Version}}\n")
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVar(&a.home, "home", "", "keep all state in `DIR` (default: $MCPRUN_HOME, else the system's place for app data)")
	root.AddGroup(
		&cobra.Group{ID: groupRun, Title: "Run tools:"},
		&cobra.Group{ID: groupPlugins, Title: "Manage plugins:"},
		&cobra.Group{ID: groupHosts, Title: "Set up hosts and projects:"},
		&cobra.Group{ID: groupAuthor, Title: "Write and publish plugins:"},
	)
	for _, r := range registered {
		cmd := r.build(a)
		cmd.GroupID = r.group
		a.prepare(cmd)
		root.AddCommand(cmd)
	}
	addCompletion(root)
	addHelp(root)
	return root
}

// addHelp adds cobra's help command, and makes an unknown topic bad usage.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
}

// prepare gives cmd and its subcommands the behaviour that all commands share.
func (a *app) prepare(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		a.prepare(sub)
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
			}
			return nil
		}
	}
	run := cmd.RunE
	if run == nil {
		run = needSubcommand
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		a.started = true
		typed := a.home != ""
		if a.home, err = store.Home(a.home); err != nil {
			return err
		}
		if standard, _ := store.DefaultHome(); typed && a.home != standard {
			term.UseHome(a.home)
		}
		if _, err := managed.Current(); err != nil && cmd.Name() != "version" {
			return err
		}
		stop := manage.SendEntries(a.store(), buildVersion(), func(err error) {
			a.ui.Warn("entries are not reaching the OpenTelemetry collector: %s", term.Clean(err.Error()))
		})
		defer stop()
		return run(cmd, args)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	if len(args) > 0 {
		return usagef("%s has no command %q: use one of %s", cmd.Name(), args[0], strings.Join(names, ", "))
	}
	return usagef("%s needs a command: one of %s", cmd.Name(), strings.Join(names, ", "))
}

// withDefaultCommand makes a command line that names no command mean serve.
func withDefaultCommand(args []string) []string {
	rest := args
	if len(rest) > 1 && rest[0] == "--home" {
		rest = rest[2:]
	} else if len(rest) > 0 && strings.HasPrefix(rest[0], "--home=") {
		rest = rest[1:]
	}
	if len(rest) > 0 && (!strings.HasPrefix(rest[0], "-") || slices.Contains([]string{"-h", "--help", "-v", "--version"}, rest[0])) {
		return args
	}
	return append([]string{"serve"}, args...)
}

const compileCommandName = "__compile"

func init() { register("", newCompileCommand) }

func newCompileCommand(*app) *cobra.Command {
	return &cobra.Command{
		Use:    compileCommandName,
		Short:  "Compile a module for the mcprun process that started this one",
		Hidden: true,
		// Not RunE: the child has no environment, and needs no home.
		PreRunE: func(_ *cobra.Command, args []string) error { return runtime.ServeCompile(args) },
	}
}

// compileCommand is the command line that makes this program a compiler, or nil
// if the program cannot find itself.
func compileCommand() []string {
	// On Linux this name still works after an update has replaced the file, so
	// a running server never gets code from another version of the compiler.
	self := "/proc/self/exe"
	if _, err := os.Stat(self); err != nil || goruntime.GOOS != "linux" { // Wine has it too
		if self, err = os.Executable(); err != nil {
			return nil
		}
	}
	return []string{self, compileCommandName}
}
