//go:build unix

package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAURLWorksAsPasted(t *testing.T) {
	s := startServer(t)
	s.SQL("postgres", `CREATE SCHEMA harbour; CREATE TABLE harbour.boats AS SELECT 'ferry' AS name;
		CREATE SCHEMA "Dry 'Dock\"; CREATE TABLE "Dry 'Dock\".boats AS SELECT 'tug' AS name;
		CREATE ROLE visitor; CREATE ROLE plain LOGIN PASSWORD 'plain-pw'`)
	// A server in the middle would also ask for the password in the clear.
	check(t, os.WriteFile(s.Path("data/pg_hba.conf"),
		[]byte("local all all trust\nhostssl all plain 127.0.0.1/32 password\nhostssl all all 127.0.0.1/32 scram-sha-256\n"), 0))
	s.Run("pg_ctl", "reload", "-D", "data")
	admin, plain := s.url("postgres:"+adminPassword, "postgres")+"?", s.url("plain:plain-pw", "postgres")+"?"
	const boats, version = "SELECT name FROM boats", "SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()"

	home := testkit.NewHome(t)
	home.MustRun("install", "postgres", "--yes")
	paste := func(url string) *testkit.Session {
		home.MustRun("config", "postgres", "sslmode=prefer")
		home.MustRun("config", "postgres", "url="+url)
		return home.Connect(testkit.ClientOptions{})
	}
	works := func(url, sql, want string) {
		t.Helper()
		client := paste(url)
		defer client.Close()
		for range 2 { // the session is reset in between
			testkit.Contains(t, client.MustCall("postgres_query", query(sql)), "\n"+want+"\n")
		}
	}
	fails := func(url, want string) {
		t.Helper()
		client := paste(url)
		defer client.Close()
		client.MustFail("postgres_query", query("SELECT 1"), want, "\nNext: ")
	}

	works(admin+"search_path=harbour,public", boats, "ferry")
	works(admin+"schema=Dry%20%27Dock%5C&connection_limit=1&pool_timeout=0&pgbouncer=true", boats, "tug")
	works("jdbc:"+admin+"currentSchema=harbour&ssl=true", boats, "ferry")
	works(admin+"options=-c%20search_path%3Dharbour&connect_timeout=5&keepalives=1&gssencmode=disable", boats, "ferry")
	works(admin+"options=-c+role%3Dvisitor", "SELECT current_user", "visitor")
	works(admin+"application_name=my%20app&supa=base-pooler.x&target_session_attrs=read-write", "SHOW application_name", "my app")
	works(admin+"dbname=template1", "SELECT current_database()", "template1")
	works(admin+"statement_timeout=1500", "SHOW statement_timeout", "1500ms")
	works(admin+"statement_timeout=1h&timezone=Asia/Tokyo", "SELECT current_setting('statement_timeout'), current_setting('timezone')", "20s\tAsia/Tokyo")
	works(admin+"default_transaction_read_only=off", "SHOW transaction_read_only", "on")
	works("psql '"+admin+"sslmode=require&channel_binding=require'", version, "TLSv1.3")
	works(admin+"ssl_max_protocol_version=TLSv1.2&require_auth=scram-sha-256", version, "TLSv1.2")
	works(plain+"channel_binding=prefer", "SELECT current_user", "plain")

	fails(plain+"channel_binding=require", "channel binding")
	fails(plain+"require_auth=scram-sha-256", "require_auth")
	fails(admin+"channel_binding=requir", "channel_binding")
	fails(admin+"transaction_read_only=off", "refuses one of the URL's options")
	fails(admin+"serch_path=harbour", "serch_path")
	fails(admin+"target_session_attrs=standby", "standby")
	fails(admin+"sslmode=require&sslrootcert=ca.pem", "http.ca_file")
	fails(admin+"sslcert=me.pem", "sslcert")
	fails(admin+"gssencmode=require", "gssencmode")

	verifying := []string{"sslmode=verify-full&channel_binding=require", "sslmode=verify-ca&channel_binding=require", "sslrootcert=system", "sslaccept=strict"}
	for _, options := range verifying {
		fails(admin+options, "certificate")
	}
	home.Configure(fmt.Sprintf("http.ca_file = %q", s.Path("server.crt")))
	for _, options := range verifying {
		works(admin+options, version, "TLSv1.3")
	}

	moved := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(moved.User, ".cursor", "mcp.json"), fmt.Sprintf(`{"mcpServers": {"db": {"command": "npx",
		"args": ["@modelcontextprotocol/server-postgres", %q], "env": {"PGOPTIONS": "-c search_path=harbour"}}}}`, admin+"sslmode=require&channel_binding=require"))
	testkit.Contains(t, moved.MustRun("import", "cursor", "--yes").Output(), "sslmode=verify-full")
	testkit.Contains(t, moved.MustRun("call", "postgres_query", "sql="+boats).Stdout, "ferry")
	testkit.Contains(t, moved.MustRun("inspect", "postgres").Output(), "channel_binding=require")
}
