package store

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/manifest"
)

func secretsFrom(s *Store, origin string) *Secrets {
	m := &manifest.Manifest{Secrets: map[string]manifest.Secret{"token": {For: []string{"https://api.example/v1/*"}, Query: "key"}}}
	return s.Secrets(&Plugin{Record: Record{Name: "crm", Origin: origin}, Manifest: m, Store: s})
}

func mustSetToken(t *testing.T, s *Secrets, value SecretValue) {
	t.Helper()
	if fallback, err := s.Set("token", value); fallback != nil || err != nil {
		t.Fatal(fallback, err)
	}
}

func TestASecretBelongsToOnePublisherInOneProject(t *testing.T) {
	s := Open(t.TempDir())
	mustSetToken(t, secretsFrom(s, "a"), SecretValue{Value: "hunter2"})
	got, err := secretsFrom(s, "a").Secret(t.Context(), "token")
	if err != nil || got.Value != "hunter2" || !slices.Equal(got.Origins, []string{"https://api.example"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, other := range []*Secrets{secretsFrom(s, "b"), secretsFrom(s.Project(t.TempDir()), "a")} {
		if missing, _ := other.Missing(); !slices.Equal(missing, []string{"token"}) {
			t.Errorf("%s lacks only %v", other.path, missing)
		}
	}
}

func TestTheKeyringHoldsTheValueUntilItIsReplacedOrCleared(t *testing.T) {
	keyring.MockInit()
	s := Open(t.TempDir())
	if err := os.WriteFile(s.ConfigPath(), []byte(`secrets = "keyring"`), fileMode); err != nil {
		t.Fatal(err)
	}
	secrets := secretsFrom(s, "a")
	var accounts []string
	for _, value := range []string{"hunter2", "hunter3"} {
		mustSetToken(t, secrets, SecretValue{Value: value})
		file, _ := os.ReadFile(secrets.path)
		if got, err := secrets.Secret(t.Context(), "token"); got.Value != value || strings.Contains(string(file), value) {
			t.Fatalf("got %q, %v from %s", got.Value, err, file)
		}
		stored, _ := secrets.read()
		accounts = append(accounts, stored["token"].Keyring)
	}
	if err := s.ClearSecrets("crm"); err != nil {
		t.Fatal(err)
	}
	for _, account := range accounts {
		if _, err := keyring.Get(keyringService, account); !errors.Is(err, keyring.ErrNotFound) {
			t.Errorf("%s is still in the keyring: %v", account, err)
		}
	}
	if _, err := secrets.Secret(t.Context(), "token"); !errors.Is(err, hostfuncs.ErrNoSecret) {
		t.Error(err)
	}
}

func TestAFailingCommandsOutputStaysOutOfTheError(t *testing.T) {
	secrets := secretsFrom(Open(t.TempDir()), "a")
	mustSetToken(t, secrets, SecretValue{Command: "echo hunter2 && echo hunter2 1>&2 && exit 3"})
	if _, err := secrets.Secret(t.Context(), "token"); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "exit status 3") {
		t.Error(err)
	}
}

func TestNewerSecretsAreLeftUntouched(t *testing.T) {
	s := Open(t.TempDir())
	secrets := secretsFrom(s, "a")
	mustSetToken(t, secrets, SecretValue{Value: "hunter2"})
	const newer = `{"format": 2, "secrets": []}`
	if err := os.WriteFile(secrets.path, []byte(newer), fileMode); err != nil {
		t.Fatal(err)
	}
	_, setErr := secrets.Set("token", SecretValue{Value: "hunter3"})
	for _, err := range []error{setErr, secrets.Remove("token"), s.ClearSecrets("crm")} {
		if _, ok := errors.AsType[*NewerFormatError](err); !ok {
			t.Errorf("got %v", err)
		}
	}
	if file, _ := os.ReadFile(secrets.path); string(file) != newer {
		t.Errorf("the file is now %s", file)
	}
}

func TestASecretReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{"abc", "abc\r\n", "\ufeffabc\n\n", " abc\t", "\xff\xfea\x00b\x00c\x00\r\x00\n\x00"} {
		if got, err := ParseSecret([]byte(saved)); got != "abc" {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}
