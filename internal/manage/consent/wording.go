package consent

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/manifest"
)

// DescribePublisher says who made the plugin, and whether the user trusts them.
func (s *Summary) DescribePublisher() string {
	switch {
	case s.Bundled:
		return "mcprun (bundled)"
	case s.ABI.Traits().Remote && s.Publisher == "":
		return "none: a remote service"
	case s.Publisher == "":
		return "none: it is unsigned"
	case !s.Trusted:
		return "key " + s.Publisher.ID() + ", unknown until now"
	case s.PublisherName != "":
		return s.PublisherName + ", key " + s.Publisher.ID() + ", trusted"
	}
	return "key " + s.Publisher.ID() + ", trusted"
}

// A ToolGroup is the tools of one risk level, under a heading that says what it means.
type ToolGroup struct {
	Heading string
	Tools   []ToolSummary
}

// ToolGroups returns the groups that have tools, from the mildest.
func (s *Summary) ToolGroups() (groups []ToolGroup) {
	readOnly := "read-only"
	if len(s.Grant.TCP) > 0 || len(s.Declares.TCP) > 0 && s.Declares.TCP[0] != manifest.AnyTCP || s.ABI.Traits().Remote || s.Confinement == "none" {
		readOnly = "read-only, not enforced"
	}
	add := func(risk manifest.Risk, heading string) {
		if tools := lists.Filter(s.Tools, func(t ToolSummary) bool { return t.Risk == risk }); len(tools) > 0 {
			groups = append(groups, ToolGroup{heading, tools})
		}
	}
	add(manifest.RiskPublic, "Tools that use only public data (public)")
	add(manifest.RiskRead, "Tools that look ("+readOnly+")")
	add(manifest.RiskWrite, "Tools that change things (write)")
	add(manifest.RiskDestructive, "Tools that ask you first (destructive)")
	return groups
}

// ChangedLines returns a change as the lines of a diff. Each starts with -, + or
// a space, or with @ where lines were left out.
func ChangedLines(c manifest.Change) []string {
	ended := func(s string) string {
		if s == "" {
			return ""
		}
		return s + "\n"
	}
	const header = 3 // two file names and the first hunk's position
	lines := strings.Split(udiff.Unified("old", "new", ended(c.Old), ended(c.New)), "\n")
	return lists.Filter(lines[min(header, len(lines)):], func(line string) bool { return line != "" })
}
