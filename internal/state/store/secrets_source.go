package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
	"unicode"

	"github.com/zalando/go-keyring"

	"github.com/mcprun/mcprun/manifest"
)

const (
	// MaxSecretSize admits a private key or a service account's JSON file.
	MaxSecretSize = 64 << 10
	// secretTimeout leaves a person time to unlock a keyring or a password manager.
	secretTimeout = time.Minute

	keyringService = "mcprun"
)

func (v SecretValue) check(declared manifest.Secret) error {
	given := 0
	for _, field := range []string{v.Value, v.Env, v.Command} {
		given += min(len(field), 1)
	}
	switch {
	case given != 1:
		return errors.New("a secret needs exactly one of a value, a variable and a command")
	case strings.ContainsAny(v.Env, "=$ \t"):
		return errors.New("give the variable's name alone, as in GITHUB_TOKEN")
	case len(v.Value) > MaxSecretSize:
		return fmt.Errorf("the value is over the limit of %d KiB", MaxSecretSize>>10)
	case !declared.Expose && strings.ContainsFunc(v.Value, unicode.IsControl):
		return errors.New("the value has a line break or control character, which a request cannot carry: give just the one line")
	}
	return nil
}

func (s storedSecret) source() string {
	switch {
	case s.Keyring != "":
		return "keyring"
	case s.Env != "":
		return "env"
	case s.Command != "":
		return "command"
	}
	return "file"
}

// resolve's errors reach the guest and the log, so none quotes what a command printed.
func (s storedSecret) resolve(ctx context.Context, dir string) (string, error) {
	switch {
	case s.Keyring != "":
		return askKeyring(ctx, func() (string, error) { return keyring.Get(keyringService, s.Keyring) })
	case s.Env != "":
		if value := strings.TrimSpace(os.Getenv(s.Env)); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("it comes from the variable %s, which is not set where mcprun runs", s.Env)
	case s.Command != "":
		return s.run(ctx, dir, nil)
	}
	return s.Value, nil
}

// TryCommand runs a secret's command as a server would, and reports whether it
// gives a value. What the command has to say goes to stderr.
func (s *Secrets) TryCommand(ctx context.Context, command string, stderr io.Writer) error {
	if err := os.MkdirAll(s.store.home, dirMode); err != nil {
		return err
	}
	_, err := storedSecret{SecretValue: SecretValue{Command: command}}.run(ctx, s.store.home, stderr)
	return err
}

// run runs the command in dir, never in a project whose files could steer it.
func (s storedSecret) run(ctx context.Context, dir string, stderr io.Writer) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, secretTimeout)
	defer cancel()
	cmd := shellCommand(ctx, s.Command)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if s.Path != "" {
		cmd.Env = append(os.Environ(), "PATH="+s.Path)
	}
	var output cappedOutput
	cmd.Stdout, cmd.Stderr = &output, stderr
	// A command may leave an agent running that holds its output open.
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) && len(output) <= MaxSecretSize {
		if ctx.Err() != nil {
			return "", errors.New("its command did not finish in time")
		}
		return "", fmt.Errorf("its command failed (%w)", err)
	}
	value, err := ParseSecret(output)
	if err != nil {
		return "", fmt.Errorf("its command ran, but %w", err)
	}
	return value, nil
}

// cappedOutput stops a command that prints more than a secret can be.
type cappedOutput []byte

func (o *cappedOutput) Write(p []byte) (int, error) {
	if *o = append(*o, p...); len(*o) > MaxSecretSize {
		return len(p), io.ErrShortWrite
	}
	return len(p), nil
}

// moveToKeyring puts the value under a new account, so that replacing the
// secrets file remains the one step that changes a secret and its binding.
func (s *storedSecret) moveToKeyring(label string) error {
	account, value := label+"/"+rand.Text(), s.Value
	_, err := askKeyring(context.Background(), func() (string, error) { return "", keyring.Set(keyringService, account, value) })
	if err == nil {
		s.Keyring, s.Value = account, ""
	}
	return err
}

// forget deletes the value from the keyring, if it is there.
func (s storedSecret) forget() error {
	if s.Keyring == "" {
		return nil
	}
	_, err := askKeyring(context.Background(), func() (string, error) { return "", keyring.Delete(keyringService, s.Keyring) })
	if err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return fmt.Errorf("the secret is no longer used, but its entry %s remains: %w", s.Keyring, err)
	}
	return nil
}

// askKeyring bounds a keyring operation, which can wait forever on a prompt.
func askKeyring(ctx context.Context, operation func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, secretTimeout)
	defer cancel()
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = operation()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", errors.New("the keyring did not answer")
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("the keyring failed: %w", err)
		}
		return value, nil
	}
}
