package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestReplacedKeyKeepsSecretsAndStorageOnceTheUserAcceptsIt(t *testing.T) {
	t.Parallel()
	const needs = `capabilities = { storage = true, http = ["https://api.example.com"] }
secrets.token = { for = ["https://api.example.com"], query = "key" }`
	ana, user := newPublisher(t), testkit.NewHome(t)
	signed := func(version, key string) string {
		file := filepath.Join(t.TempDir(), "hello.mcprun")
		ana.MustRun("pack", hello(t, version, needs), "--sign-key", key+".key", "-o", file)
		return file
	}
	user.MustRun("install", signed("1.0.0", "k"), "--key", ana.key, "--yes")
	user.RunInput("s3cret-token", "secret", "set", "hello", "token")
	secrets, storage := user.MustRun("secret", "list", "hello").Stdout, user.MustRun("storage", "hello").Stdout
	testkit.Contains(t, secrets, "file")

	ana.MustRun("keygen", "-o", "second", "--no-password", "--replaces", "k.key")
	third := strings.TrimSpace(ana.MustRun("keygen", "-o", "third", "--no-password", "--replaces", "second.key").Stdout)
	thief := strings.TrimSpace(ana.MustRun("keygen", "-o", "thief", "--no-password").Stdout)
	update := []string{"update", "hello", "--yes", "--from"}
	user.MustFail(append(update, signed("2.0.0", "thief"), "--accept-changes", "--key", thief), "different publisher")
	must(0, os.Link(filepath.Join(ana.Work, "third.replaces"), filepath.Join(ana.Work, "thief.replaces")))
	ana.MustFail([]string{"pack", hello(t, "2.0.0", needs), "--sign-key", "thief.key"}, "does not lead to")

	update = append(update, signed("2.0.0", "third"))
	user.MustFail(append(update, "--accept-changes"), "publisher is unknown", "! publisher's key", ana.key)
	user.MustFail(append(update, "--key", third), "--accept-changes")
	wantVersion(t, user, "1.0.0")
	user.MustRun(append(update, "--key", third, "--accept-changes")...)
	wantVersion(t, user, "2.0.0")
	testkit.Contains(t, user.MustRun("secret", "list", "hello").Stdout, secrets)
	testkit.Contains(t, user.MustRun("storage", "hello").Stdout, storage)

	user.MustFail([]string{"rollback", "hello"}, "no previous version")
	user.MustFail([]string{"update", "hello", "--yes", "--accept-changes", "--from", signed("3.0.0", "k")}, "different publisher")
	user.MustRun("remove", "hello")
	user.MustRun("install", signed("3.0.0", "third"), "--yes")
	testkit.Contains(t, user.MustRun("storage", "hello").Stdout, storage)
}
