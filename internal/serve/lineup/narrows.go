package lineup

import (
	"fmt"
	"slices"

	"github.com/mcprun/mcprun/manifest"
)

// Narrows reports whether p may lack anything that it had as before. A rule or
// a secret that was replaced counts, even if the new one allows more.
func (p *Plugin) Narrows(before *Plugin) bool {
	now, was := p.Access, before.Access
	lostPath := func(old manifest.PathGrant) bool {
		return !slices.ContainsFunc(now.Paths(), func(g manifest.PathGrant) bool {
			return g.Path == old.Path && g.Guest == old.Guest && (g.Write || !old.Write)
		})
	}
	for name, value := range was.Settings() {
		if now.Settings()[name] != value {
			return true
		}
	}
	return slices.ContainsFunc(was.Paths(), lostPath) || lost(now.Deny(), was.Deny()) || lost(p.deniedHosts, before.deniedHosts) ||
		lost(was.HTTPRules(), now.HTTPRules()) || lost(was.TCPRules(), now.TCPRules()) ||
		was.Storage() && !now.Storage() || was.Git() && !now.Git() || lost(was.Env(), now.Env()) ||
		lost(before.Grant.Accepted.Client, p.Grant.Accepted.Client) || p.secretsStamp != before.secretsStamp ||
		lost(before.Always, p.Always) || before.AlwaysFlow && !p.AlwaysFlow || lost(before.AlwaysSites, p.AlwaysSites)
}

// lost reports whether anything in from is missing from to.
func lost[T any](from, to []T) bool {
	return slices.ContainsFunc(from, func(a T) bool {
		return !slices.ContainsFunc(to, func(b T) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	})
}
