package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
)

func init() { register(groupPlugins, newLimitCommand) }

func newLimitCommand(a *app) *cobra.Command {
	var reset, asJSON bool
	cmd := &cobra.Command{
		Use:   "limit NAME",
		Short: "Show or change a plugin's limits on time, memory and calls",
		Long: `Show the limits that a plugin runs under, or change them. Yours override the
plugin's manifest, and running servers follow. NAME may be a bundled plugin that
is not installed, such as fs.`,
		Example: `  mcprun limit fs
  mcprun limit fs --timeout 2m --memory 512MiB
  mcprun limit github --rate 60/min
  mcprun limit fs --reset`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugin,
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := parseLimitFlags(cmd)
			if err != nil {
				return usageError{err}
			}
			limits, rate, err := a.manager().Limit(args[0], set, reset)
			if err != nil {
				return err
			}
			return a.printLimits(args[0], limits, rate, asJSON)
		},
	}
	addLimitFlags(cmd)
	cmd.Flags().String("rate", "", "allow `N/min` calls; 0 is no limit")
	cmd.Flags().BoolVar(&reset, "reset", false, "forget the limits that you set before")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the limits as JSON")
	return cmd
}

// addLimitFlags adds the flags that install and import share with limit.
func addLimitFlags(cmd *cobra.Command) {
	cmd.Flags().String("timeout", "", "stop a call after `DURATION`, such as 90s or 5m")
	cmd.Flags().String("memory", "", "let an instance use `SIZE`, from 2MiB to 4GiB")
}

func parseLimitFlags(cmd *cobra.Command) (set store.Overrides, err error) {
	parse := func(name string, read func([]byte) error) error {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			if err := read([]byte(flag.Value.String())); err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
		}
		return nil
	}
	err = errors.Join(
		parse("timeout", set.Limits.Timeout.UnmarshalText),
		parse("memory", set.Limits.Memory.UnmarshalText),
		parse("rate", func(text []byte) (err error) {
			set.Rate, err = parseRate(string(text))
			return err
		}),
	)
	return set, cmp.Or(err, set.Limits.Check())
}

func parseRate(text string) (*int, error) {
	number, unit, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "/")
	n, err := strconv.ParseUint(number, 10, 31)
	if err != nil || !strings.HasPrefix("minute", unit) {
		return nil, fmt.Errorf(`%.40q is not a rate: write the calls in a minute, as in "60/min", or 0 for no limit`, text)
	}
	return new(int(n)), nil
}

func (a *app) printLimits(name string, limits policy.Limits, rate policy.Setting[int], asJSON bool) error {
	if asJSON {
		return a.printJSON(map[string]any{"name": name, "timeout": limits.Timeout, "memory": limits.Memory, "rate": rate.Value})
	}
	rateText := fmt.Sprintf("%d/min", rate.Value)
	if rate.Value == 0 {
		rateText = "no limit"
	}
	table := term.NewTable("LIMIT", "VALUE", "SET BY")
	table.Row("timeout", limits.Timeout.String(), string(limits.TimeoutFrom))
	table.Row("memory", limits.Memory.String(), string(limits.MemoryFrom))
	table.Row("rate", rateText, string(rate.From))
	return table.Print(a.stdout)
}
