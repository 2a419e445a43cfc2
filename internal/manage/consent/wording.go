package consent

import (
	"cmp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// DescribePublisher says who made the plugin, and whether the user trusts them.
func (s *Summary) DescribePublisher() string {
	switch {
	case s.Bundled:
		return "mcprun (bundled)"
	case s.ABI.Traits().Remote && s.Publisher == "":
		return "none: a remote service"
	case s.Publisher == "" && s.Signature != nil:
		return s.Signature.Signer.Short() + ", pinned but not trusted"
	case s.Publisher == "":
		return "none: it is unsigned"
	case !s.Trusted:
		return s.Publisher.Short() + ", unknown until now"
	case s.PublisherName != "":
		return s.PublisherName + ", " + s.Publisher.Short() + ", trusted"
	}
	return s.Publisher.Short() + ", trusted"
}

// Evidence returns what more is known of who made the plugin, as pairs of a label and a text.
func (s *Summary) Evidence() (rows [][2]string) {
	add := func(label, text string) {
		if text != "" {
			rows = append(rows, [2]string{label, text})
		}
	}
	signature := cmp.Or(s.Signature, &store.Signature{Signer: s.Publisher})
	if _, issuer := signature.Signer.Identity(); issuer != "" {
		add("Vouched for by", issuer)
	} else {
		add("Key", string(signature.Signer))
	}
	built := "Signed in"
	if signature.Provenance {
		built = "Built from"
	}
	add(built, strings.TrimSuffix(signature.Repository+" at "+signature.Commit, " at "))
	add("By the workflow", strings.TrimPrefix(signature.Workflow, signature.Repository+"/"))
	if signature.Provenance {
		add("That covers", "this package, and not its dependencies")
	}
	add("Listed as", s.Entry)
	add("Its arguments", term.Quote(s.Args...))
	return rows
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
