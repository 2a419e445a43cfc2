package consent

import (
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/manifest"
)

// outside says what a host will run or load for a plugin, where no gate sees it.
func outside(c *manifest.Catalog) (warnings []string) {
	for _, p := range c.Pages {
		sites, permissions := apps.Reach(p.Meta)
		reach := "It asks to reach no site."
		if len(sites) > 0 {
			reach = "It may load from and send to " + strings.Join(sites, ", ") + "."
		}
		if len(permissions) > 0 {
			reach += " It asks for your " + strings.Join(permissions, ", ") + "."
		}
		warnings = append(warnings, fmt.Sprintf("Your host runs its page %.80q outside the sandbox. %s", p.URI, reach))
	}
	if len(c.Pages) > 0 {
		warnings = append(warnings, "Through your host, a page can call the tools of any plugin that has a page, and see the names of other plugins' resources.")
	}
	var icons []manifest.Icons
	for _, t := range c.Tools {
		icons = append(icons, t.Icons)
	}
	for _, p := range c.Prompts {
		icons = append(icons, p.Icons)
	}
	for _, r := range c.Resources {
		icons = append(icons, r.Icons)
	}
	for _, t := range c.Templates {
		icons = append(icons, t.Icons)
	}
	if sites := apps.IconSites(icons); len(sites) > 0 {
		warnings = append(warnings, "Your host loads its icons from "+strings.Join(sites, ", ")+".")
	}
	return warnings
}
