package lineup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/manifest"
)

// A remedy is one that this process's user can follow, and it takes nothing away.

const allowChanges = `switch on "Allow changes" in the extension's settings`

// ConsoleHint returns the line that ends a remedy for the Desktop bundle's user, who may have no terminal.
func (l *Lineup) ConsoleHint() string {
	if !l.desktop {
		return ""
	}
	return "\nThe easiest way: call mcprun_open_console, which opens a page where the user can do that."
}

func addFolder(which string) string {
	return "add " + which + ` under "Folders" in the extension's settings`
}

// Remedy tells the user how to allow what a gate denied p, or returns "".
func (p *Plugin) Remedy(d *hostfuncs.Denial) string {
	switch {
	case len(d.Flag) > 0:
		return p.grantRemedy(d.Exact, d.Flag)
	case len(d.Command) > 0:
		return p.CommandRemedy(d.Command...)
	case d.Secret != "":
		if again := p.InstallAgain(d.Secret); again != nil {
			return p.command(again...)
		}
	}
	return ""
}

// GrantRemedy tells the user how to give p what a grant flag names.
func (p *Plugin) GrantRemedy(flag ...string) string { return p.grantRemedy(false, flag) }

func (p *Plugin) grantRemedy(exact bool, flag []string) string {
	if flag[0] != "--write" || !p.flags.ReadOnly {
		return p.addToGrant(exact, flag)
	}
	path, _, _ := strings.Cut(flag[1], "::")
	if !exact && slices.ContainsFunc(p.HeldBack, func(held manifest.PathGrant) bool { return grants.Within(path, held.Path) }) {
		return allowChanges
	}
	return allowChanges + ", and also: " + p.addToGrant(exact, flag)
}

func (p *Plugin) addToGrant(exact bool, flag []string) string {
	isPath := flag[0] == "--read" || flag[0] == "--write"
	switch {
	case p.Origin == policy.InDev:
		return "add " + term.Quote(p.DevFlags(flag)...) + " to mcprun's arguments"
	case p.ByFlags && isPath && !p.flags.Desktop:
		return "add " + term.Quote(flag...) + " to mcprun's arguments"
	case p.ByFlags && isPath && !exact:
		if flag[1] == "FOLDER" {
			return addFolder("a folder")
		}
		return addFolder(term.Quote(flag[1]) + ", or the folder that holds it,")
	case p.Origin == policy.Bundled: // It has no record yet, and install's rules would replace the declared ones.
		flag = append(slices.Clip(flag), "--declared")
	}
	return p.command(append([]string{"grant", p.Name}, flag...)...)
}

// DevFlags returns the flags of `mcprun dev` that add what flag names. A rule
// alone would replace the declared ones.
func (p *Plugin) DevFlags(flag []string) []string {
	if kept := p.Grant.Accepted; flag[0] == "--http" && len(kept.HTTP) > 0 || flag[0] == "--tcp" && len(kept.TCP) > 0 {
		return append(slices.Clip(flag), "--declared")
	}
	return flag
}

// LimitRemedy tells the user how to set the limit that a flag of `mcprun limit` names.
func (p *Plugin) LimitRemedy(flag ...string) string {
	switch {
	case flag[0] == "--rate" && filepath.IsAbs(string(p.Guards.Rate.From)):
		return "ask whoever manages this machine, since it is rate in " + string(p.Guards.Rate.From)
	case flag[0] == "--rate" && (p.Guards.RateInConfig || p.Origin == policy.InDev):
		return "set a higher rate under [plugins." + p.Name + "] in " + p.Store.ConfigPath()
	case p.Origin == policy.InDev:
		return "set " + strings.TrimPrefix(flag[0], "--") + " under [limits] in plugin.toml"
	}
	return p.command(append([]string{"limit", p.Name}, flag...)...)
}

// CommandRemedy tells the user how to do for p what an mcprun command does. A
// plugin under development has no record, and takes flags instead.
func (p *Plugin) CommandRemedy(args ...string) string {
	if flag := args[0]; p.Origin == policy.InDev && (flag == "secret" || flag == "config") {
		return p.GrantRemedy("--"+flag, args[len(args)-1])
	} else if flag == "approve" { // which names no plugin
		return term.Command(args...)
	}
	return p.command(args...)
}

// command spells a command about p. Outside its project, the name would mean another plugin.
func (p *Plugin) command(args ...string) string {
	if cwd, _ := os.Getwd(); p.Origin == policy.InProject && !grants.Within(cwd, p.Store.ProjectDir()) {
		return "in " + term.Quote(p.Store.ProjectDir()) + ", run " + term.Command(args...)
	}
	return term.Command(args...)
}
