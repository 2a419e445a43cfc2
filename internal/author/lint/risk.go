package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

const (
	destroyingVerbs = "delete destroy drop erase purge truncate wipe"
	changingVerbs   = "add append create edit insert modify move overwrite post publish put remove rename save send set update upload upsert write"
)

func (l *linter) checkRisk(tool manifest.Tool, input schema) {
	verb := firstWord(tool.Name)
	switch {
	case slices.Contains(l.Unrated, tool.Name):
		fix := "State the lowest level that works: public, read, write or destructive."
		if l.Manifest.ABI.Traits().Server {
			fix = "Give the tool annotations: readOnlyHint true if it only reads, and otherwise destructiveHint true or false."
		}
		l.report(ruleRisk, tool.Name, "no risk level is stated, so it runs as write, with the whole grant", fix)
	case among(verb, destroyingVerbs) && tool.Risk != manifest.RiskDestructive:
		l.report(ruleRiskName, tool.Name, fmt.Sprintf("its name says %q, but at risk %s it runs without confirmation", verb, tool.Risk),
			"Make it destructive, unless what it removes is easy to get back.")
	case among(verb, changingVerbs) && tool.Risk == manifest.RiskRead && l.reachesAnything():
		l.report(ruleRiskName, tool.Name, fmt.Sprintf("its name says %q, but at risk read it cannot change files or send a POST", verb),
			"Make it write, or name it for what it reads.")
	}
	if tool.Risk == manifest.RiskDestructive && !l.hasPreview(tool, input) {
		l.report(rulePreview, tool.Name, "it is destructive, and nothing shows beforehand what it would do",
			fmt.Sprintf("Add a boolean parameter dry_run, or a read-only tool preview_%s.", tool.Name))
	}
}

// reachesAnything is false of pure computation, where "add" changes nothing.
func (l *linter) reachesAnything() bool {
	c := l.Manifest.Capabilities
	return c.Files != "" || c.Storage || len(c.HTTP)+len(c.TCP) > 0
}

func (l *linter) hasPreview(tool manifest.Tool, input schema) bool {
	for name := range input.properties() {
		if among(strings.Join(words(name), ""), "dryrun preview") {
			return true
		}
	}
	own := words(tool.Name)
	return slices.ContainsFunc(l.Catalog.Tools, func(other manifest.Tool) bool {
		parts := words(other.Name)
		return other.Risk <= manifest.RiskRead && slices.Contains(parts, "preview") &&
			slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(own, part) })
	})
}
