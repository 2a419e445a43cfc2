package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/call"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

func init() { register(groupAuthor, devCommand) }

func devCommand(a *app) *cobra.Command {
	var flags devFlags
	var listen string
	cmd := &cobra.Command{
		Use:   "dev [DIR]",
		Short: "Serve a plugin from its folder, and rebuild it on every save",
		Long: `Dev is an MCP server for the one plugin in DIR, which need not be installed. Add it
to a host in place of 'mcprun serve'. Standard error shows the builds, the plugin's
log, and each denial with the manifest line or flag that would allow it.

The plugin gets what its manifest declares, and the folders, settings and secrets
given here. Its storage is apart from that of an installed copy.`,
		Example: `  mcprun dev
  mcprun dev ~/src/weather --config units=metric --secret api_key
  npx @modelcontextprotocol/inspector mcprun dev`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := a.openDev(cmd.Context(), folderArg(args), &flags)
			if err != nil {
				return err
			}
			return d.serve(cmd.Context(), func(ctx context.Context, chain *call.Chain) error {
				if cmd.Flags().Changed("listen") {
					return a.serveHTTP(ctx, chain, listen)
				}
				return a.serveStdio(ctx, chain)
			})
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&listen, "listen", "", "serve Streamable HTTP at `ADDR`, as serve does")
	return cmd
}

// A devServer serves the latest build of a folder that worked.
type devServer struct {
	*app
	dir, name string
	builder   *author.Builder
	flags     *devFlags
	secrets   map[string]string
	current   *store.Plugin
}

func (a *app) openDev(ctx context.Context, dir string, flags *devFlags) (*devServer, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m, err := author.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	d := &devServer{app: a, dir: dir, name: m.Name, flags: flags}
	if d.secrets, err = flags.secretValues(ctx, a, m); err != nil {
		return nil, err
	}
	if flags.grant.Settings, err = parseSettings(flags.config); err != nil {
		return nil, err
	}
	if d.builder, _, err = a.builder(); err != nil {
		return nil, err
	}
	// Until a build works there are no tools, but the host stays connected.
	return d, d.offer(&pack.Package{Manifest: m, Catalog: &manifest.Catalog{}})
}

func (d *devServer) offer(pkg *pack.Package) error {
	p, err := author.InDevelopment(d.store(), d.name, d.dir, pkg, d.flags.grant, d.flags.declared)
	if err == nil {
		d.current = p
	}
	return err
}

func (d *devServer) rebuild(ctx context.Context) {
	pkg, err := d.builder.Build(ctx, d.dir)
	if err == nil {
		err = d.offer(pkg)
	}
	if err == nil {
		d.reportBuild(d.dir, pkg)
	} else if ctx.Err() == nil {
		d.ui.Printf("The build failed: %s\nAny earlier build is still served. Save to try again.\n", term.CleanLines(err.Error()))
	}
}

func (d *devServer) serve(ctx context.Context, serve func(context.Context, *call.Chain) error) error {
	watcher := author.Watch(d.dir)
	// The first build comes before the first listing, since some hosts never ask for another.
	d.rebuild(ctx)
	chain, stop, err := d.startChain(lineup.Options{
		Scope: policy.Scope{User: d.store()}, Runtime: d.builder.Runtime, DevSecrets: d.secrets,
		Flags: policy.Flags{Only: []string{d.name}, Dev: d.current},
	}, call.Options{OnDenial: func(p *lineup.Plugin, denial *hostfuncs.Denial) {
		d.ui.Printf("%s\n", explainToAuthor(denial, grantInDev(p, denial)))
	}}, true)
	if err != nil {
		return err
	}
	defer stop()
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		for watcher.Changed(ctx) {
			d.rebuild(ctx)
			chain.Live().Develop(d.current)
		}
	})
	return serve(ctx, chain)
}

// devFlags are what the author gives the plugin for one run.
type devFlags struct {
	grant           manifest.Grant
	config, secrets []string
	declared        bool
}

func (f *devFlags) add(cmd *cobra.Command) {
	addGrantFlags(cmd, &f.grant, "allow")
	flags := cmd.Flags()
	flags.BoolVar(&f.declared, "declared", false, "keep the manifest's rules, which --http and --tcp otherwise replace")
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

// explainToAuthor words a denial for someone who can change the manifest. grant
// says how this command would give what is lacking, if it can.
func explainToAuthor(d *hostfuncs.Denial, grant string) string {
	text := "denied: the plugin " + term.Clean(d.Error())
	if d.Declare != "" {
		text += "\n  declare in " + manifest.FileName + ": " + term.Clean(d.Declare)
	}
	if grant != "" {
		text += "\n  to grant it: " + term.Clean(grant)
	}
	return text
}

func grantInDev(p *lineup.Plugin, d *hostfuncs.Denial) string {
	flag := d.Flag
	if n := len(d.Command); n > 0 && (d.Command[0] == "secret" || d.Command[0] == "config") {
		flag = []string{"--" + d.Command[0], d.Command[n-1]}
	}
	if len(flag) == 0 {
		return ""
	}
	return "restart dev with " + term.Quote(p.DevFlags(flag)...)
}
