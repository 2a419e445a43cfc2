package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/pack"
)

func init() { register(groupAuthor, packCommand, pushCommand, verifyCommand) }

func packCommand(a *app) *cobra.Command {
	var keyPath, output, url, entry string
	var unsigned bool
	cmd := &cobra.Command{
		Use:   "pack [DIR] --sign-key KEY",
		Short: "Make a signed package of a built plugin",
		Long: `Make a signed package of the manifest, catalog, module and assets in DIR, and
print the line that installs it. The same files and key give the same bytes.
If the source is newer than the module, it is built first.

The key's password comes from $` + passwordVariable + `, the terminal, or standard input.`,
		Example: `  mcprun pack --sign-key ~/publisher.key
  mcprun pack ./weather --sign-key ~/publisher.key -o weather.mcprun`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if keyPath == "" && !unsigned {
				return usagef("give --sign-key KEY, which 'mcprun keygen' makes, or --unsigned")
			}
			pkg, err := a.pack(cmd.Context(), append(args, ".")[0], keyPath)
			if err != nil {
				return err
			}
			if entry != "" {
				if err := a.writeEntry(entry, url, pkg); err != nil {
					return err
				}
			}
			if output, err = author.WritePackage(pkg, output); err != nil {
				return err
			}
			a.ui.Printf("Wrote %s (%s). For your README:\n", term.Clean(output), pkg.Digest())
			return a.printInstallLine(cmp.Or(url, output), pkg.Publisher)
		},
	}
	cmd.Flags().StringVar(&keyPath, "sign-key", "", "sign with the minisign secret key in the file `KEY`")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` (default: NAME-VERSION.mcprun)")
	cmd.Flags().StringVar(&url, "url", "", "the `URL` where you will publish it, for the install line")
	cmd.Flags().StringVar(&entry, "entry", "", "also write server.json, which lists it in a registry as `NAME`; needs --url")
	cmd.Flags().BoolVar(&unsigned, "unsigned", false, "do not sign it")
	cmd.MarkFlagsMutuallyExclusive("sign-key", "unsigned")
	return cmd
}

func (a *app) writeEntry(name, address string, pkg *pack.Package) error {
	text, err := registry.ServerJSON(name, address, pkg)
	if err == nil {
		err = atomicfile.Write(registry.FileName, text, 0o644)
	}
	if err == nil {
		a.ui.Printf("Wrote %s.\n", registry.FileName)
	}
	return err
}

func (a *app) pack(ctx context.Context, dir, keyPath string) (*pack.Package, error) {
	pkg, err := pack.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if file := author.Unbuilt(dir, pkg.Manifest); file != "" {
		a.ui.Printf("%s has changed since the module was built, so it is built first.\n", term.Clean(file))
		if pkg, err = a.build(ctx, dir); err != nil {
			return nil, fmt.Errorf("nothing was packed: %w", err)
		}
	}
	var key *pack.SecretKey
	if keyPath != "" {
		if key, err = a.secretKey(ctx, keyPath); err != nil {
			return nil, err
		}
		succession, err := author.ReadSuccession(keyPath, key.Public())
		if err != nil {
			return nil, err
		} else if len(succession.Steps) > 0 {
			pkg.Files[pack.SuccessionFile] = succession.Encode()
		}
	}
	return pkg, a.manager().WithEnv(func(env *source.Env) error { return author.Seal(ctx, &env.Probe, pkg, key) })
}

// printInstallLine prints a command for other people, whose mcprun is not here.
func (a *app) printInstallLine(from string, key pack.Key) error {
	line := []string{"mcprun", "install", from, "--unsigned"}
	if key != "" {
		line = append(line[:3], "--key", string(key))
	}
	_, err := fmt.Fprintln(a.stdout, term.Quote(line...))
	return err
}

func pushCommand(a *app) *cobra.Command {
	var entry string
	cmd := &cobra.Command{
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
			if err := registry.CheckName(entry); entry != "" && err != nil {
				return usageError{err}
			}
			pkg, data, err := author.ReadPackage(args[0])
			if err != nil {
				return err
			}
			return a.manager().WithEnv(func(env *source.Env) error {
				reference, digest, err := env.Push(cmd.Context(), pkg, data, args[1], entry)
				if err != nil {
					return err
				}
				a.ui.Printf("Pushed %s (%s). For your README:\n", term.Clean(reference), digest)
				return a.printInstallLine(reference, pkg.Publisher)
			})
		},
	}
	cmd.Flags().StringVar(&entry, "entry", "", "label it as the entry `NAME`, as the MCP Registry requires")
	return cmd
}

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
