//go:build unix

package postgres

import (
	"fmt"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/internal/testkit/databases"
)

const adminPassword = databases.Password

type server struct{ *databases.Postgres }

func startServer(t *testing.T) *server { return &server{databases.StartPostgres(t)} }

func (s *server) url(credentials, database string) string {
	return fmt.Sprintf("postgres://%s@127.0.0.1:%s/%s", credentials, s.Port, database)
}

// connect installs the plugin from a pasted URL in a new home, and starts a client.
func connect(t *testing.T, url string) (*testkit.Home, *testkit.Session) {
	home := testkit.NewHome(t)
	home.MustRun("install", "postgres", "--config", "url="+url, "--yes")
	return home, home.Connect(testkit.ClientOptions{}, "--max-output", "0")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
