package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/source"
)

func init() { register(groupAuthor, pushCommand) }

func pushCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "push FILE oci://REGISTRY/NAME[:TAG]",
		Short: "Publish a package to an OCI registry",
		Long: `Publish a package to an OCI registry, with the credentials of 'docker login', and
print the line that installs it. With no tag, it gets its version and "latest".`,
		Example: "  mcprun push weather-1.0.0.mcprun oci://ghcr.io/example/weather",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !strings.HasPrefix(args[1], "oci://") {
				return usagef("%s is not a registry reference: write oci://REGISTRY/NAME[:TAG]", args[1])
			}
			pkg, data, err := author.ReadPackage(args[0])
			if err != nil {
				return err
			}
			return a.manager().WithEnv(func(env *source.Env) error {
				reference, digest, err := env.Push(cmd.Context(), pkg, data, args[1])
				if err != nil {
					return err
				}
				a.ui.Printf("Pushed %s (%s). For your README:\n", term.Clean(reference), digest)
				return a.printInstallLine(reference, pkg.Publisher)
			})
		},
	}
}
