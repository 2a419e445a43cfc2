package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/install"
)

func init() { sourceFlags = append(sourceFlags, remoteFlags) }

func remoteFlags(_ *app, cmd *cobra.Command) func(*install.Request) error {
	options := map[string]*[]string{
		"header": cmd.Flags().StringArray("header", nil, "send a remote: server its secret token in the header `LINE`, as in 'X-API-Key: {}'"),
		"client": cmd.Flags().StringArray("client", nil, "let a remote: server use the client `FEATURE` sampling or roots"),
	}
	return func(r *install.Request) error {
		for name, values := range options {
			if len(*values) > 0 {
				r.Options[name] = *values
			}
		}
		return nil
	}
}
