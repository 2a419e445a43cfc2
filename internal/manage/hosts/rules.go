package hosts

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
)

// A Rule is a host's setting that forbids a server or some of its tools, or has
// the host ask first. It goes by names, which change when the server moves.
type Rule struct {
	// Setting is the rule's key, and Path the file that has it.
	Setting, Path string
	// Tool is set if the rule is about one tool, and on no condition.
	Tool string
	// Deny is set if the rule forbids Tool wherever the entry applies, and the
	// user is free to change it.
	Deny bool
	// AnyServer is set if the rule names Tool without its server.
	AnyServer bool
}

// A Settings is all the files in which a host may have rules about the entries
// of one config.
type Settings struct {
	host   string
	layers []layer
}

// A layer is one of those files.
type layer struct {
	path     string
	document map[string]any
	// peer is set for a file that applies to the same folders as the config, and
	// is the same person's to edit.
	peer bool
}

// Rules returns what would stop applying to a server if it had another name.
func (s *Settings) Rules(server string) []Rule {
	var rules []Rule
	for _, l := range s.layers {
		r := &ruleReader{layer: l, server: server}
		r.entry()
		if read := ruleReaders[s.host]; read != nil {
			read(r)
		}
		rules = append(rules, r.rules...)
	}
	return rules
}

// A ruleReader collects one file's rules about one server.
type ruleReader struct {
	layer
	server string
	rules  []Rule
}

// add notes a rule about the tools that match a glob.
func (r *ruleReader) add(setting, glob string, deny bool) {
	rule := Rule{Setting: setting, Path: r.path}
	if glob != "" && !strings.ContainsAny(glob, "*?[(") {
		rule.Tool, rule.Deny = glob, deny && r.peer
	}
	r.rules = append(r.rules, rule)
}

// addWhole notes a rule that is not about one tool.
func (r *ruleReader) addWhole(setting string) { r.add(setting, "", false) }

// addBare notes a rule about every tool of a name, whichever server has it.
func (r *ruleReader) addBare(setting, tool string) {
	r.rules = append(r.rules, Rule{Setting: setting, Path: r.path, Tool: tool, AnyServer: true})
}

// addQualified notes a rule if glob, which is over names such as
// "mcp__SERVER__TOOL", can match one of the server's tools. Rules for every tool
// of every server go on applying under mcprun.
func (r *ruleReader) addQualified(setting, glob, start, separator string, deny bool) {
	if rest := strings.TrimPrefix(glob, start); strings.Trim(rest, "*"+separator) == "" || strings.HasSuffix(glob, "*") && strings.HasPrefix(start, strings.TrimRight(glob, "*")) {
		return
	}
	for _, name := range []string{r.server, HostSpelling(r.server)} {
		prefix := start + name + separator
		if tool, named := strings.CutPrefix(glob+separator, prefix); named {
			r.add(setting, strings.TrimSuffix(tool, separator), deny)
			return
		}
		for end := range len(glob) {
			if matches, _ := path.Match(glob[:end+1], prefix); matches && (start == "" || strings.HasPrefix(glob, start) || strings.Contains(glob, name)) {
				r.addWhole(setting)
				return
			}
		}
	}
}

var unspellable = lazy.Regexp(`[^A-Za-z0-9_-]`)

// HostSpelling returns a server's or a tool's name as hosts give it to a model.
func HostSpelling(name string) string { return unspellable().ReplaceAllString(name, "_") }

// entry reads the filters in the server's own entry. Several hosts merge the
// entries of one name from all their files.
func (r *ruleReader) entry() {
	for _, list := range []string{"mcpServers", "servers", "mcp_servers", "context_servers", "mcp"} {
		for key, value := range sorted(r.document, list, r.server) {
			r.filter(key, value)
		}
	}
}

// filter reads one key of such an entry.
func (r *ruleReader) filter(key string, value any) {
	switch strings.ToLower(strings.ReplaceAll(key, "_", "")) {
	case "excludetools", "disabledtools":
		for _, tool := range texts(value) {
			r.add(key, tool, true)
		}
	case "includetools", "enabledtools", "allowedtools", "sandboxenabled":
		if value != nil && value != false {
			r.addWhole(key)
		}
	case "disabled", "enabled":
		if value == (key == "disabled") {
			r.addWhole(key)
		}
	case "defaulttoolsapprovalmode":
		if asks(value) {
			r.addWhole(key)
		}
	case "tools":
		if names, isList := value.([]any); isList && !slices.Contains(names, "*") {
			r.addWhole(key)
		}
		for tool, settings := range sorted(value) {
			if off := dig(settings, "enabled") == false; off || asks(dig(settings, "approval_mode")) {
				r.add("tools."+tool, tool, off)
			}
		}
	}
}

// asks reports whether one of Codex's approval modes asks more than its default.
func asks(mode any) bool { return mode != nil && mode != "auto" && mode != "approve" }

// dig returns the value under keys in nested tables, or nil.
func dig(value any, keys ...string) any {
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// sorted yields the members of the table under keys, in order.
func sorted(value any, keys ...string) func(func(string, any) bool) {
	table, _ := dig(value, keys...).(map[string]any)
	return func(yield func(string, any) bool) {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if !yield(key, table[key]) {
				return
			}
		}
	}
}

// items returns the elements of a list, and a lone value as a list of one.
func items(value any) []any {
	switch list := value.(type) {
	case nil:
		return nil
	case []any:
		return list
	case []map[string]any: // a TOML array of tables
		result := make([]any, len(list))
		for i, table := range list {
			result[i] = table
		}
		return result
	}
	return []any{value}
}
