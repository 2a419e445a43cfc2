package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/manifest"
)

// devFlags are what the author gives the plugin for one run.
type devFlags struct {
	grant           manifest.Grant
	config, secrets []string
}

func (f *devFlags) add(cmd *cobra.Command) {
	addGrantFlags(cmd, &f.grant, "allow")
	flags := cmd.Flags()
	flags.StringArrayVar(&f.config, "config", nil, "give a setting, as `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&f.secrets, "secret", nil, "give the secret `KEY` from the variable of that name or a prompt; KEY=VALUE for a dummy (repeatable)")
}

func (f *devFlags) secretValues(ctx context.Context, a *app, m *manifest.Manifest) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range f.secrets {
		key, value, _ := strings.Cut(pair, "=")
		variable := cmp.Or(m.Secrets[key].Env, strings.ToUpper(strings.ReplaceAll(key, "-", "_")))
		values[key] = cmp.Or(value, os.Getenv(key), os.Getenv(variable))
		if err := author.CheckSecrets(m, values); err != nil {
			return nil, err
		}
		if values[key] != "" {
			continue
		}
		var err error
		if values[key], err = a.ui.Hidden(ctx, "The secret "+key+":"); errors.Is(err, term.ErrNoTerminal) {
			return nil, fmt.Errorf("--secret %s has no value: set the variable %s", key, variable)
		} else if err != nil {
			return nil, err
		}
	}
	return values, nil
}
