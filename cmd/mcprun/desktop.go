package main

import (
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/state/policy"
)

func init() { register("", desktopCommand) }

// desktopCommand is what the Claude Desktop bundle starts. A bundle's manifest
// can only put values into a fixed command line, so its switches arrive as
// true or false and its folders as a bare list, which serve's flags cannot take.
func desktopCommand(a *app) *cobra.Command {
	var writable, fetch, memory bool
	cmd := &cobra.Command{
		Use:     "desktop [FOLDER]...",
		Short:   "Serve with the settings of the Claude Desktop bundle",
		Example: "  mcprun desktop --writable=false --fetch=true --memory=true -- ~/notes",
		Hidden:  true,
		RunE: func(cmd *cobra.Command, folders []string) error {
			// A switch that is off also overrides what was installed from a terminal.
			flags := serveFlags{changed: cmd.Flags().Changed, Flags: policy.Flags{ReadOnly: !writable && cmd.Flags().Changed("writable")}}
			for name, on := range map[string]bool{"fetch": fetch, "memory": memory} {
				if on {
					flags.With = append(flags.With, name)
				} else if flags.changed(name) {
					flags.Without = append(flags.Without, name)
				}
			}
			for _, folder := range folders {
				// With no folder picked, the host leaves the placeholder in place.
				if folder == "" || folder == "${user_config.folders}" {
					continue
				}
				if err := (pathFlag{&flags.Paths, writable}).Set(folder); err != nil {
					return usageError{err}
				}
			}
			return a.serve(cmd, &flags, "")
		},
	}
	cmd.Flags().BoolVar(&writable, "writable", false, "let the file tools change the folders")
	cmd.Flags().BoolVar(&fetch, "fetch", false, "add the fetch plugin")
	cmd.Flags().BoolVar(&memory, "memory", false, "add the memory plugin")
	return cmd
}
