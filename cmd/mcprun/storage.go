package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func init() { register(groupPlugins, storageCommand) }

func storageCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "storage NAME",
		Short: "Print the folder that holds a plugin's stored data",
		Long:  "Print the folder that holds a plugin's stored data, to back it up or to bring data in.\nThe folder is created if it does not exist.",
		Example: `  mcprun storage memory
  cp memory.jsonl "$(mcprun storage memory)"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(_ *cobra.Command, args []string) error {
			dir, err := a.manager().Storage(args[0])
			if err == nil {
				_, err = fmt.Fprintln(a.stdout, dir)
			}
			return err
		},
	}
}
