package hosts

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// ruleReaders reads each host's rules that are outside the servers' entries.
var ruleReaders = map[string]func(*ruleReader){
	"claude-code": (*ruleReader).claudeCode,
	"codex":       func(r *ruleReader) { r.hooks("mcp__", "__") },
	"cursor":      (*ruleReader).cursor,
	"gemini":      (*ruleReader).gemini,
	"opencode":    func(r *ruleReader) { r.openCode("", r.document) },
	"vscode":      (*ruleReader).vsCode,
	"zed":         (*ruleReader).zed,
}

func (r *ruleReader) claudeCode() {
	for _, kind := range []string{"deny", "ask"} {
		for _, rule := range texts(dig(r.document, "permissions", kind)) {
			r.addQualified("permissions."+kind+": "+rule, strings.TrimSpace(rule), "mcp__", "__", kind == "deny")
		}
	}
	// A subagent's list is text with commas, or a YAML list.
	for rule := range strings.FieldsFuncSeq(strings.Join(texts(r.document["disallowedTools"]), ","), func(c rune) bool { return c == ',' || c == ' ' }) {
		r.addQualified("disallowedTools: "+rule, rule, "mcp__", "__", false)
	}
	r.listed("disabledMcpjsonServers", r.document["disabledMcpjsonServers"])
	for folder, settings := range sorted(r.document, "projects") {
		for _, key := range []string{"disabledMcpServers", "disabledMcpjsonServers"} {
			r.listed("projects."+folder+"."+key, dig(settings, key))
		}
	}
	// These lists can also go by command or address, neither of which the host
	// sees behind mcprun.
	for _, denied := range items(r.document["deniedMcpServers"]) {
		if name := dig(denied, "serverName"); name == nil || name == r.server {
			r.addWhole("deniedMcpServers")
		}
	}
	if allowed := r.document["allowedMcpServers"]; allowed != nil {
		names := func(name string) bool {
			return slices.ContainsFunc(items(allowed), func(item any) bool { return dig(item, "serverName") == name })
		}
		if !names(r.server) || !names(EntryName) {
			r.addWhole("allowedMcpServers")
		}
	}
	r.hooks("mcp__", "__")
}

// listed notes a list of switched-off servers that has this one.
func (r *ruleReader) listed(setting string, list any) {
	if slices.ContainsFunc(texts(list), func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), r.server) }) {
		r.addWhole(setting)
	}
}

// hooks notes the hooks that can stop a call, and are chosen by a pattern that
// has the server's name or the start of a tool's.
func (r *ruleReader) hooks(start, separator string) {
	anyServer := regexp.MustCompile(regexp.QuoteMeta(start) + `\.[*+]` + separator + `[(\w]`)
	for _, event := range []string{"PreToolUse", "PermissionRequest", "BeforeTool"} {
		for _, hook := range items(dig(r.document, "hooks", event)) {
			matcher := text(dig(hook, "matcher"))
			if strings.Contains(matcher, start) && strings.Contains(matcher, HostSpelling(r.server)) || anyServer.MatchString(matcher) {
				r.addWhole("hooks." + event + ": " + matcher)
			}
		}
	}
}

func (r *ruleReader) cursor() {
	for _, rule := range texts(dig(r.document, "permissions", "deny")) {
		if glob, ok := strings.CutPrefix(strings.TrimSpace(rule), "Mcp("); ok {
			r.addQualified("permissions.deny: "+rule, strings.TrimSuffix(glob, ")"), "", ":", true)
		}
	}
}

func (r *ruleReader) gemini() {
	tool := func(setting, name string, deny bool) {
		switch name, _, _ = strings.Cut(name, "("); {
		case strings.HasPrefix(name, "mcp_"):
			r.addQualified(setting, name, "mcp_", "_", deny)
		case strings.Contains(name, "__"): // as older versions named tools
			r.addQualified(setting, name, "", "__", deny)
		default:
			r.addBare(setting, name)
		}
	}
	for _, key := range []string{"excludeTools", "tools.confirmationRequired", "tools.exclude"} {
		for _, name := range texts(dig(r.document, strings.Split(key, ".")...)) {
			tool(key+": "+name, name, key != "tools.confirmationRequired")
		}
	}
	r.listed("mcp.excluded", dig(r.document, "mcp", "excluded"))
	allowed := texts(dig(r.document, "mcp", "allowed"))
	if len(allowed) > 0 && !slices.ContainsFunc(allowed, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), r.server) }) {
		r.addWhole("mcp.allowed")
	}
	if dig(r.document, strings.ToLower(r.server), "enabled") == false && strings.HasSuffix(r.path, "enablement.json") {
		r.addWhole("enabled")
	}
	// Policies have priorities and conditions, so none is a plain denial.
	for _, policy := range items(r.document["rule"]) {
		setting, server := "rule: "+text(dig(policy, "decision")), text(dig(policy, "mcpName"))
		names := texts(dig(policy, "toolName"))
		switch {
		case dig(policy, "decision") == "allow":
		case server == r.server:
			r.addWhole(setting)
		case server == "" || server == "*":
			for _, name := range names {
				tool(setting, name, false)
			}
		}
	}
	r.hooks("mcp_", "_")
}

// openCode reads a config, or one agent's part of it. The last rule that
// matches wins there, so none is a plain denial.
func (r *ruleReader) openCode(within string, settings any) {
	for _, key := range []string{"permission", "tools"} {
		for glob, action := range sorted(settings, key) {
			if action != true && action != "allow" {
				r.addQualified(within+key+"."+glob, glob, "", "_", false)
			}
		}
	}
	for _, key := range []string{"agent", "mode"} {
		for name, agent := range sorted(settings, key) {
			r.openCode(key+"."+name+".", agent)
		}
	}
}

func (r *ruleReader) vsCode() {
	const key = "chat.tools.eligibleForAutoApproval"
	for name, eligible := range sorted(r.document, key) {
		server, _, qualified := strings.Cut(name, "/")
		// VS Code refers to a server in lower case, with dashes for spaces.
		matches, _ := path.Match(strings.ToLower(server), strings.ToLower(strings.ReplaceAll(r.server, " ", "-")))
		switch {
		case eligible != false:
		case matches || strings.HasPrefix(name, r.server+"/"):
			r.addWhole(key + ": " + name)
		case !qualified:
			r.addBare(key+": "+name, name)
		}
	}
}

func (r *ruleReader) zed() {
	for name, rules := range sorted(r.document, "agent", "tool_permissions", "tools") {
		action := dig(rules, "default")
		if action != nil && action != "allow" || len(items(dig(rules, "always_deny")))+len(items(dig(rules, "always_confirm"))) > 0 {
			r.addQualified("agent.tool_permissions.tools."+name, name, "mcp:", ":", action == "deny")
		}
	}
	for name, profile := range sorted(r.document, "agent", "profiles") {
		for tool, on := range sorted(profile, "context_servers", r.server, "tools") {
			if on == false {
				r.add("agent.profiles."+name, tool, false)
			}
		}
	}
}
