package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/install"
)

func init() { sourceFlags = append(sourceFlags, npmFlags) }

func npmFlags(_ *app, cmd *cobra.Command) func(*install.Request) error {
	variables := cmd.Flags().StringArray("env", nil, "give an npm: server a variable, as `KEY=VALUE`")
	secrets := cmd.Flags().StringArray("secret", nil, "give an npm: server the variable `KEY` as a secret that it cannot see")
	return func(r *install.Request) error {
		for _, variable := range *variables {
			if key, _, ok := strings.Cut(variable, "="); !ok || key == "" {
				return usagef("--env takes KEY=VALUE, not %.80q", variable)
			}
			r.Options["env"] = append(r.Options["env"], variable)
		}
		if len(*secrets) > 0 {
			r.Options["secret"] = *secrets
		}
		return nil
	}
}
