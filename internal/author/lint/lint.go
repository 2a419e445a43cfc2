package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/manage/scan"
	"github.com/mcprun/mcprun/manifest"
)

// The rules, by the names that a manifest's lint.allow uses.
const (
	ruleNameVerb         = "name-verb"
	ruleNameCase         = "name-case"
	ruleNameLength       = "name-length"
	ruleDescription      = "description"
	ruleParamDescription = "param-description"
	ruleParamID          = "param-id"
	ruleParamCount       = "param-count"
	ruleParamCredential  = "param-credential"
	ruleRisk             = "risk"
	ruleRiskName         = "risk-name"
	rulePreview          = "preview"
	ruleSchema           = "schema"
	ruleToolCount        = "tool-count"
	ruleCapability       = "capability"
	ruleScan             = "scan"
	// ruleAllow reports a mistake in lint.allow itself.
	ruleAllow = "allow"
)

// Rules lists the rules that a manifest can exempt.
func Rules() []string {
	return []string{
		ruleNameVerb, ruleNameCase, ruleNameLength, ruleDescription, ruleParamDescription, ruleParamID, ruleParamCount,
		ruleParamCredential, ruleRisk, ruleRiskName, rulePreview, ruleSchema, ruleToolCount, ruleCapability, ruleScan,
	}
}

// maxTools is the cap of the strictest host, for all of its servers together.
const maxTools = 40

// A Plugin is what lint judges.
type Plugin struct {
	Manifest *manifest.Manifest
	Catalog  *manifest.Catalog
	// Module is nil for a plugin that has none.
	Module *admit.Interface
	// Unrated names the tools that state no risk.
	Unrated []string
}

// A Finding is one thing to fix. Its text may quote the plugin.
type Finding struct {
	Rule string `json:"rule"`
	// Tool is "" for a finding about the plugin as a whole.
	Tool    string `json:"tool,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

type linter struct {
	Plugin
	findings []Finding
	tools    map[string]bool
	allowed  map[string]bool
}

// Check returns the findings that the manifest does not exempt, tool by tool.
func Check(p Plugin) []Finding {
	l := &linter{Plugin: p, findings: []Finding{}, tools: map[string]bool{}, allowed: map[string]bool{}}
	for _, tool := range p.Catalog.Tools {
		l.tools[tool.Name], l.tools[manifest.ClientName(p.Manifest.Name, tool.Name)] = true, true
	}
	l.readExemptions()
	if strings.TrimSpace(p.Manifest.Description) == "" {
		l.report(ruleDescription, "", "the plugin has no description",
			"Add description to plugin.toml: users read it when they decide to install.")
	}
	if n := len(p.Catalog.Tools); n > maxTools {
		l.report(ruleToolCount, "", fmt.Sprintf("the plugin has %d tools, and some hosts take only %d in all", n, maxTools),
			"Merge tools that differ only in a value, or split the plugin.")
	}
	l.checkCapabilities()
	l.checkCases()
	for _, tool := range p.Catalog.Tools {
		l.checkName(tool)
		l.checkDescription(tool)
		l.checkRisk(tool, l.checkSchemas(tool))
	}
	for _, f := range scan.Plugin(p.Manifest, p.Catalog) {
		// What install refuses cannot be waved through here.
		if f.Refuses || !l.allowed[ruleScan] {
			l.findings = append(l.findings, Finding{Rule: ruleScan, Message: f.String(), Fix: f.Fix})
		}
	}
	return l.findings
}

// readExemptions takes entries of the form RULE and RULE:TOOL.
func (l *linter) readExemptions() {
	for _, entry := range l.Manifest.Lint.Allow {
		rule, tool, narrow := strings.Cut(entry, ":")
		var err error
		if !slices.Contains(Rules(), rule) {
			err = textfile.Unknown("rule", rule, Rules())
		} else if narrow && l.Catalog.Tool(tool) == nil {
			err = fmt.Errorf("there is no tool %q", tool)
		}
		if err != nil {
			l.report(ruleAllow, "", fmt.Sprintf("lint.allow has %q: %v", entry, err), "Write RULE or RULE:TOOL, or remove the entry.")
			continue
		}
		l.allowed[entry] = true
	}
}

func (l *linter) report(rule, tool, message, fix string) {
	if !l.allowed[rule] && !l.allowed[rule+":"+tool] {
		l.findings = append(l.findings, Finding{rule, tool, message, fix})
	}
}
