package hosts

import (
	"slices"
	"strings"
)

// server decodes the entry name, with what the rest of the file says about it.
func (c *Config) server(name string, entry any) Server {
	s := decodeServer(name, entry)
	if c.Host.Name == "gemini" {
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
