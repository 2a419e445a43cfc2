package policy

import (
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/manifest"
)

// IdleDenies returns a warning for each of the globs that hides nothing in paths.
// Those of the managed policy get none: they are for all plugins on all machines,
// and not the user's to correct.
func IdleDenies(globs []string, paths []manifest.PathGrant) (warnings []error) {
	for _, glob := range globs {
		if err := hostfuncs.CheckDeny(glob, paths); err != nil && !isManaged(glob) {
			warnings = append(warnings, err)
		}
	}
	return warnings
}

func isManaged(glob string) bool {
	rules, _ := managed.Current() // a broken policy is reported by whatever would run
	return slices.Contains(rules.Deny(), glob)
}
