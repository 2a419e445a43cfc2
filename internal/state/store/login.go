package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// loginKey names the one entry of a login's file.
const loginKey = "login"

// A Login is where a remote plugin's OAuth tokens are kept, as one value. It
// is a secrets file of its own, so that a renewal does not restart the plugin.
type Login struct{ file Secrets }

// Login returns a plugin's login. It touches no file.
func (s *Store) Login(p *Plugin) *Login {
	// A renewal spends the old refresh token, so the new one has to be kept.
	return &Login{Secrets{s.Urgent(), filepath.Join(s.secretsDir(), p.Owner()+".login.json"), p}}
}

// Read returns the value, or "" if there is none.
func (l *Login) Read(ctx context.Context) (string, error) {
	stored, err := l.file.read()
	if err != nil {
		return "", err
	}
	return stored[loginKey].resolve(ctx, l.file.store.home)
}

// Stamp returns a token that changes whenever the value does.
func (l *Login) Stamp() [sha256.Size]byte { return l.file.Stamp() }

// Write replaces the value, even a damaged one. Its results are those of Secrets.Set.
func (l *Login) Write(value string) (fallback, err error) {
	if _, err := l.file.read(); err != nil {
		if _, newer := errors.AsType[*NewerFormatError](err); !newer {
			_ = os.Remove(l.file.path) // it holds nothing else, and put reports what is left
		}
	}
	return l.file.put(loginKey, storedSecret{SecretValue: SecretValue{Value: value}})
}

// Remove deletes the value, which must be there.
func (l *Login) Remove() error {
	return l.file.store.logged(l.file.remove(loginKey), "logout", l.file.plugin.Name)
}

// Lock keeps every other process from renewing this login until unlock is
// called. Unlike the home's lock, it may be held across a request.
func (l *Login) Lock(ctx context.Context) (unlock func(), err error) {
	const retry = 20 * time.Millisecond
	dir := filepath.Join(l.file.store.scope, "locks")
	lock := flock.New(filepath.Join(dir, l.file.plugin.Owner()))
	// What would make Write fail must do so before a refresh token is spent.
	if _, err = l.file.store.Config(); err == nil {
		err = os.MkdirAll(dir, dirMode)
	}
	if err == nil {
		_, err = lock.TryLockContext(ctx, retry)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot change the login: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
