package hosts

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// server decodes the entry name, with what the rest of the file says about it.
func (c *Config) server(name string, entry any) Server {
	s := decodeServer(name, entry)
	switch c.Host.Name {
	case "gemini":
		lists, _ := c.document["mcp"].(map[string]any)
		has := func(list string) bool {
			return slices.ContainsFunc(texts(lists[list]), func(item string) bool { return strings.EqualFold(strings.TrimSpace(item), name) })
		}
		if len(texts(lists["allowed"])) > 0 && !has("allowed") {
			s.OffBy = "mcp.allowed"
		} else if has("excluded") {
			s.OffBy = "mcp.excluded"
		}
		s.Disabled = s.Disabled || s.OffBy != ""
	case "opencode":
		for _, key := range []string{"permission", "tools"} {
			rules, _ := c.document[key].(map[string]any)
			for _, glob := range slices.Sorted(maps.Keys(rules)) {
				// Tools are named SERVER_TOOL. A rule for every tool also holds under mcprun.
				all, _ := path.Match(glob, name+"_")
				if names := all && glob != "*" || strings.HasPrefix(glob, name+"_"); names && rules[glob] != true && rules[glob] != "allow" {
					s.Filter = key + "." + glob
				}
			}
		}
	}
	return s
}

// HowToSwitchOn says where the user can switch on an entry of f that is off.
func (f File) HowToSwitchOn(s Server) string {
	if s.OffBy != "" {
		return "change the list " + s.OffBy + " in " + f.Path + " to let " + s.Name + " start"
	}
	return "switch it on in " + f.Host.Title
}
