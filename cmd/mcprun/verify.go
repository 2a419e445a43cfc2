package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/manage/install"
)

func init() { register(groupAuthor, verifyCommand) }

func verifyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE [--key PUB]",
		Short: "Check that a package is whole, and signed by a key",
		Long: `Check that every file of a package is as its publisher signed it. The publisher
must be --key, or with no --key, one that you trust. None of its code is run.`,
		Example: "  mcprun verify weather-1.0.0.mcprun --key publisher.pub",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			key, err := keyFlag(cmd)
			if err != nil {
				return err
			}
			pkg, _, err := author.ReadPackage(args[0])
			if err != nil {
				return err
			}
			if err := install.Verify(a.store(), pkg, key); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			_, err = fmt.Fprintf(a.stdout, "%s %s is intact and signed by key %s\n%s\n", pkg.Manifest.Name, pkg.Manifest.Version, pkg.Publisher.ID(), pkg.Digest())
			return err
		},
	}
	cmd.Flags().String("key", "", "the publisher's key `PUB`: a .pub file, or its one line")
	return cmd
}
