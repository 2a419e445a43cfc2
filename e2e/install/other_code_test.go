package install

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// withSecretAndStorage installs the network guest from source, and gives it both.
func withSecretAndStorage(t *testing.T, user *testkit.Home, source string, flags ...string) {
	t.Helper()
	user.MustRun(append([]string{"install", source, "--unsigned", "--yes"}, flags...)...)
	user.RunInput("the-password", "secret", "set", "net", "password")
	wantCount(t, user, "1")
}

func wantCount(t *testing.T, user *testkit.Home, n string) {
	t.Helper()
	testkit.Contains(t, user.MustRun("call", "net_count").Stdout, "counter "+n+",")
}

func TestOtherUnsignedCodeGetsNoSecretOrStorageUnasked(t *testing.T) {
	t.Parallel()
	author, packed := testkit.NewHome(t), filepath.Join(t.TempDir(), "net.mcprun")
	author.MustRun("pack", testkit.Guest(t, "network"), "--unsigned", "-o", packed)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, packed) }))
	t.Cleanup(server.Close)
	readSecret := []string{"call", "net_secret", "target=password"}

	for name, sources := range map[string][2]string{
		"folder":         {testkit.Guest(t, "network"), testkit.Guest(t, "network")},
		"address a file": {server.URL + "/net.mcprun", packed},
		"query":          {server.URL + "/get?id=1", server.URL + "/get?id=2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user, first, other := testkit.NewHome(t), sources[0], sources[1]
			withSecretAndStorage(t, user, first)
			user.MustFail([]string{"install", other, "--unsigned", "--yes"}, "! source", "--accept-changes")
			user.MustFail([]string{"update", "net", "--from", other, "--yes"}, "! source", "--accept-changes")
			user.MustRun("install", first, "--unsigned", "--yes")

			user.MustRun("install", other, "--unsigned", "--accept-changes")
			user.MustRun(readSecret...)
			wantCount(t, user, "2")
			user.MustRun("update", "net", "--yes")
			user.MustFail([]string{"install", first, "--unsigned", "--yes"}, "! source", "--accept-changes")

			user = testkit.NewHome(t)
			withSecretAndStorage(t, user, first)
			user.MustRun("remove", "net")
			user.MustRun("install", other, "--unsigned", "--yes")
			user.MustFail(readSecret, "mcprun secret set")
			wantCount(t, user, "1")
		})
	}
}

func TestRollbackNeverReachesCodeThatWasRefused(t *testing.T) {
	t.Parallel()
	user, other := testkit.NewHome(t), hello(t, "2.0.0", "")
	user.MustRun("install", hello(t, "1.0.0", ""), "--unsigned", "--yes")
	user.MustFail([]string{"update", "hello", "--from", other, "--yes"}, "--accept-changes")
	user.MustFail([]string{"rollback", "hello"}, "no previous version")
	user.MustRun("update", "hello", "--from", other, "--accept-changes")
	user.MustRun("rollback", "hello")
	wantVersion(t, user, "1.0.0")
}

func TestSyncGivesOtherCodeNoSecretOrStorageUnasked(t *testing.T) {
	t.Parallel()
	for _, everAccepted := range []bool{true, false} {
		user := testkit.NewHome(t)
		for _, name := range []string{"a", "b"} {
			must(0, os.CopyFS(filepath.Join(user.Work, name), os.DirFS(testkit.Guest(t, "network"))))
		}
		withSecretAndStorage(t, user, "./a", "--project")
		if !everAccepted { // as when install is killed before it has written the file
			must(0, os.Remove(must(filepath.Glob(filepath.Join(user.Dir, "projects", "*", "accepted.json")))[0]))
		}
		file := filepath.Join(user.Work, ".mcprun.toml")
		testkit.WriteFile(t, file, strings.Replace(testkit.ReadFile(t, file), "./a", "./b", 1))
		user.MustFail([]string{"sync", "--yes", "--unsigned"}, "--accept-changes")
		user.MustRun("sync", "--accept-changes", "--unsigned")
		wantCount(t, user, "2")
	}
}
