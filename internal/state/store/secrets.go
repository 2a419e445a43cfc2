package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
)

// Secrets is one plugin's credentials: a file of mode 0600 that belongs to its
// publisher and installed name together. It is a hostfuncs.SecretSource.
type Secrets struct {
	store  *Store
	path   string
	plugin *Plugin
}

// A SecretValue is a secret or where to get it. Exactly one field is set.
type SecretValue struct {
	Value string `json:"value,omitempty"`
	// Env is a variable of the serving process.
	Env string `json:"env,omitempty"`
	// Command is a shell command that prints the value.
	Command string `json:"command,omitempty"`
}

// Present returns the value, or what its variable now holds. It runs no command.
func (v SecretValue) Present() string {
	if v.Env != "" {
		return strings.TrimSpace(os.Getenv(v.Env))
	}
	return v.Value
}

type storedSecret struct {
	SecretValue
	// Keyring is the account under which the OS keyring holds the value.
	Keyring string `json:"keyring,omitempty"`
	// Path is the PATH that Command was given with. Desktop hosts strip theirs.
	Path    string    `json:"path,omitempty"`
	Origins []string  `json:"origins"`
	SetAt   time.Time `json:"set_at"`
}

type secretsFile struct {
	Format  int                     `json:"format"`
	Secrets map[string]storedSecret `json:"secrets"`
}

// Secrets returns a plugin's secrets. It touches no file.
func (s *Store) Secrets(p *Plugin) *Secrets {
	return &Secrets{s, filepath.Join(s.secretsDir(), p.Owner()+".json"), p}
}

func (s *Store) secretsDir() string { return filepath.Join(s.scope, "secrets") }

func (s *Secrets) read() (map[string]storedSecret, error) {
	var file secretsFile
	if err := readVersioned(s.path, &file, &file.Format); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if file.Secrets == nil {
		file.Secrets = map[string]storedSecret{}
	}
	return file.Secrets, nil
}

// Secret returns a value, running its command or asking the keyring if need be.
func (s *Secrets) Secret(ctx context.Context, key string) (hostfuncs.Secret, error) {
	secrets, err := s.read()
	if err != nil {
		return hostfuncs.Secret{}, err
	}
	stored, ok := secrets[key]
	if !ok {
		return hostfuncs.Secret{}, hostfuncs.ErrNoSecret
	}
	value, err := stored.resolve(ctx, s.store.home)
	return hostfuncs.Secret{Value: value, Origins: stored.Origins}, err
}

// Origins returns where the plugin would now send a secret, which is what Set
// binds it to.
func (s *Secrets) Origins(key string) ([]string, error) {
	p := s.plugin
	if len(p.Manifest.Secrets) == 0 {
		return nil, fmt.Errorf("%s uses no secrets", p.Name)
	}
	if _, ok := p.Manifest.Secrets[key]; !ok {
		// A mistaken argument here could be the value, so it is not repeated.
		return nil, fmt.Errorf("%s has no such secret: it declares %s", p.Name, strings.Join(slices.Sorted(maps.Keys(p.Manifest.Secrets)), ", "))
	}
	access, err := p.Access()
	if err != nil {
		return nil, err
	}
	origins := hostfuncs.SecretOrigins(access, key)
	if missing := access.MissingSettings(); len(origins) == 0 && len(missing) > 0 {
		return nil, fmt.Errorf("a secret is bound to the address that it is for, so first: %s", term.Command("config", p.Name, missing[0]+"=VALUE"))
	}
	return origins, nil
}

// Set stores a secret and binds it to its Origins. If config.toml asks for the
// keyring and there is none, the value goes to the file and fallback says why.
func (s *Secrets) Set(key string, value SecretValue) (fallback, err error) {
	stored := storedSecret{SecretValue: value}
	if stored.Origins, err = s.Origins(key); err != nil {
		return nil, err
	}
	if err := value.check(s.plugin.Manifest.Secrets[key]); err != nil {
		return nil, err
	}
	fallback, err = s.put(key, stored)
	return fallback, s.store.logged(err, "secret-set", s.plugin.Name, key)
}

func (s *Secrets) put(key string, stored storedSecret) (fallback, err error) {
	config, err := s.store.Config()
	if err != nil {
		return nil, err
	}
	stored.SetAt = time.Now().UTC().Truncate(time.Second)
	if stored.Command != "" {
		stored.Path = os.Getenv("PATH")
	} else if stored.Value != "" && config.Secrets == "keyring" {
		fallback = stored.moveToKeyring(s.plugin.Name + "/" + key)
	}
	var old storedSecret
	err = s.change(func(secrets map[string]storedSecret) error {
		old, secrets[key] = secrets[key], stored
		return nil
	})
	if err != nil {
		old = stored
	}
	_ = old.forget() // nothing refers to it any more
	return fallback, err
}

// Remove deletes a secret.
func (s *Secrets) Remove(key string) error {
	return s.store.logged(s.remove(key), "secret-remove", s.plugin.Name, key)
}

func (s *Secrets) remove(key string) error {
	var old storedSecret
	err := (&Secrets{s.store.Urgent(), s.path, s.plugin}).change(func(secrets map[string]storedSecret) error {
		var ok bool
		if old, ok = secrets[key]; !ok {
			return fmt.Errorf("%s has no such secret set. To see those it has: %s", s.plugin.Name, term.Command("secret", "list", s.plugin.Name))
		}
		delete(secrets, key)
		return nil
	})
	if err != nil {
		return err
	}
	return old.forget()
}

func (s *Secrets) change(edit func(map[string]storedSecret) error) error {
	return s.store.locked(func() error {
		secrets, err := s.read()
		if err != nil {
			return err
		}
		if err := edit(secrets); err != nil {
			return err
		}
		if len(secrets) == 0 {
			return os.Remove(s.path)
		}
		return s.store.writeVersioned(s.path, secretsFile{Format, secrets})
	})
}

// ClearSecrets deletes the secrets that any publisher's plugin has under name,
// from the keyring too. The plugin need not be installed or loadable.
func (s *Store) ClearSecrets(name string) error {
	entries, _ := os.ReadDir(s.secretsDir())
	var errs []error
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), name+".") || !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		file := Secrets{store: s, path: filepath.Join(s.secretsDir(), entry.Name())}
		var secrets map[string]storedSecret
		// Without the lock, a secret being set would write the others back.
		errs = append(errs, s.locked(func() (err error) {
			if secrets, err = file.read(); errors.As(err, new(*NewerFormatError)) {
				return err
			}
			return os.RemoveAll(file.path)
		}))
		for _, stored := range secrets {
			errs = append(errs, stored.forget())
		}
	}
	return errors.Join(errs...)
}

// ParseSecret reads a value as a file, a pipe or a command gives it: in any
// usual encoding, and without the white space around it.
func ParseSecret(data []byte) (string, error) {
	if len(data) > MaxSecretSize {
		return "", fmt.Errorf("the value is over the limit of %d KiB", MaxSecretSize>>10)
	}
	text, err := textfile.Decode(data)
	if err != nil || strings.ContainsRune(text, 0) {
		return "", errors.New("the value is not UTF-8 or UTF-16 text")
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("the value is empty")
	}
	return text, nil
}
