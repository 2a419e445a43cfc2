package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/pack"
)

const passwordVariable = "MCPRUN_KEY_PASSWORD"

func init() { register(groupAuthor, keygenCommand) }

func keygenCommand(a *app) *cobra.Command {
	var name, replaces string
	var noPassword bool
	cmd := &cobra.Command{
		Use:   "keygen -o NAME",
		Short: "Make a key for signing your plugins",
		Long: `Make a minisign key pair: NAME.key, which you keep secret, and NAME.pub, which
you publish. The public key's one line is printed.

The password comes from $` + passwordVariable + `, the terminal, or standard input.`,
		Example: "  mcprun keygen -o ~/publisher",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.keygen(cmd.Context(), strings.TrimSuffix(name, ".key"), replaces, noPassword)
		},
	}
	cmd.Flags().StringVarP(&name, "output", "o", "", "write `NAME`.key and NAME.pub")
	cmd.Flags().BoolVar(&noPassword, "no-password", false, "leave the secret key unencrypted")
	cmd.Flags().StringVar(&replaces, "replaces", "", "have the old secret `KEY` sign that the new one replaces it")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (a *app) keygen(ctx context.Context, name, replaces string, noPassword bool) (err error) {
	secretPath, publicPath := name+".key", name+".pub"
	for _, path := range []string{secretPath, publicPath} {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s already exists, and a lost key cannot sign updates: choose another name", path)
		}
	}
	key, err := pack.GenerateKey()
	if err != nil {
		return err
	}
	var succession pack.Succession
	if replaces != "" {
		if succession, err = a.handOver(ctx, replaces, key.Public()); err != nil {
			return err
		}
	}
	var password string
	if !noPassword {
		if password, err = a.newPassword(ctx); err != nil {
			return fmt.Errorf("%w, or add --no-password", err)
		}
	}
	done := a.ui.Working("Encrypting the key")
	secret, err := key.File(password)
	done()
	if err != nil {
		return err
	}
	if statement := author.SuccessionPath(secretPath); replaces != "" {
		if err := atomicfile.Write(statement, succession.Encode(), 0o644); err != nil {
			return err
		}
		a.ui.Printf("Wrote %s (keep it beside the new key: pack puts it in each package).\n", term.Clean(statement))
	}
	if err := atomicfile.Create(secretPath, secret, 0o600); err != nil {
		return err
	}
	if err := atomicfile.Create(publicPath, key.Public().File(), 0o644); err != nil {
		return errors.Join(err, os.Remove(secretPath))
	}
	a.ui.Printf("Wrote %s (keep it secret, and keep a copy: updates need the same key)\nand %s (publish it).\n", term.Clean(secretPath), term.Clean(publicPath))
	_, err = fmt.Fprintln(a.stdout, key.Public())
	return err
}

// handOver has the secret key in the file old sign that next replaces it.
func (a *app) handOver(ctx context.Context, old string, next pack.Key) (pack.Succession, error) {
	key, err := a.secretKey(ctx, old)
	if err != nil {
		return pack.Succession{}, err
	}
	earlier, err := author.ReadSuccession(old, key.Public())
	return earlier.HandOver(key, next), err
}

func (a *app) secretKey(ctx context.Context, path string) (*pack.SecretKey, error) {
	return pack.LoadSecretKey(path, func() (string, error) { return a.keyPassword(ctx, "Password for "+path+":") })
}

func (a *app) newPassword(ctx context.Context) (string, error) {
	password, err := a.keyPassword(ctx, "Password for the new key:")
	if err != nil || os.Getenv(passwordVariable) != "" || !a.ui.Interactive() {
		return password, err
	}
	again, err := a.ui.Hidden(ctx, "The same again:")
	if err == nil && again != password {
		err = errors.New("the two passwords differ: try again")
	}
	return password, err
}

// keyPassword takes a password from the environment, the terminal or a pipe.
func (a *app) keyPassword(ctx context.Context, prompt string) (password string, err error) {
	switch password = os.Getenv(passwordVariable); {
	case password != "":
	case a.ui.Interactive():
		password, err = a.ui.Hidden(ctx, prompt)
	case !term.IsTerminal(a.stdin):
		password, err = firstLine(a.stdin)
	}
	if err == nil && password == "" {
		err = errors.New("the key needs a password: type it on a terminal, pipe it in, or set " + passwordVariable)
	}
	return password, err
}

func firstLine(r io.Reader) (string, error) {
	const longest = 4096
	data, err := io.ReadAll(io.LimitReader(r, longest))
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r"), err
}
