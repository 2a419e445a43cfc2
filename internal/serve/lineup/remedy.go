package lineup

import (
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/policy"
)

// GrantRemedy tells the user how to give p what a grant flag names.
func (p *Plugin) GrantRemedy(flag ...string) string {
	switch {
	case p.WritesOff && flag[0] == "--write":
		return `switch on "Allow changes" in the extension's settings`
	case p.ByFlags || p.Origin == policy.InDev:
		return "add " + term.Quote(flag...) + " to mcprun's arguments"
	case p.Origin == policy.Bundled:
		return term.Command(append([]string{"install", p.Name}, flag...)...)
	}
	return term.Command(append([]string{"grant", p.Name}, flag...)...)
}

// LimitRemedy tells the user how to set the limit that a flag of `mcprun limit` names.
func (p *Plugin) LimitRemedy(flag ...string) string {
	if p.Origin == policy.InDev {
		return "set " + strings.TrimPrefix(flag[0], "--") + " under [limits] in plugin.toml"
	}
	return term.Command(append([]string{"limit", p.Name}, flag...)...)
}

// CommandRemedy tells the user how to do for p what an mcprun command does. A
// plugin under development has no record, and takes flags instead.
func (p *Plugin) CommandRemedy(args ...string) string {
	if flag := args[0]; p.Origin == policy.InDev && (flag == "secret" || flag == "config") {
		return p.GrantRemedy("--"+flag, args[len(args)-1])
	}
	return term.Command(args...)
}
