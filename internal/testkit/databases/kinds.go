package databases

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

// installed returns a program of a server's package, which Debian keeps off the PATH.
func installed(t testkit.T, folders, name string) string {
	if found, _ := filepath.Glob(folders + "/" + name); found != nil {
		return found[len(found)-1]
	}
	return testkit.Program(t, name)
}

// A Postgres is PostgreSQL, whose administrator is postgres. Over TCP it takes only SCRAM on TLS.
type Postgres struct {
	*Server
	bin string
}

// StartPostgres starts an empty server.
func StartPostgres(t testkit.T) *Postgres {
	s := &Postgres{bin: filepath.Dir(installed(t, "/usr/lib/postgresql/*/bin", "initdb")), Server: newServer(t)}
	s.Run("initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")
	s.check(os.WriteFile(s.Path("data/pg_hba.conf"), []byte("local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"), 0))
	options := fmt.Sprintf("-p %s -h 127.0.0.1 -k %s -l -F -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key -c timezone=UTC", s.Port, s.Dir)
	s.Run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)
	t.Cleanup(func() { s.Run("pg_ctl", "stop", "-D", "data", "-m", "immediate") })
	s.SQL("postgres", "ALTER ROLE postgres PASSWORD '"+Password+"'")
	return s
}

// For returns the same server, whose failures go to another T.
func (s *Postgres) For(t testkit.T) *Postgres {
	server := *s.Server
	server.t = t
	return &Postgres{&server, s.bin}
}

// Run runs one of PostgreSQL's programs in the server's folder, and returns its output.
func (s *Postgres) Run(program string, args ...string) string {
	s.t.Helper()
	return s.run(filepath.Join(s.bin, program), args...)
}

// SQL runs statements as the administrator.
func (s *Postgres) SQL(database, statements string) string {
	s.t.Helper()
	return s.Run("psql", "-XAtq", "-h", s.Dir, "-p", s.Port, "-U", "postgres", "-d", database, "-c", statements)
}

// StartMariaDB starts a server with the user admin, and with the database shop,
// in which it runs statements, one a line. It offers TLS.
func StartMariaDB(t testkit.T, statements string) *Server {
	program, s := installed(t, "/usr/sbin", "mariadbd"), newServer(t)
	options := []string{"--no-defaults", "--datadir=" + s.Path("data"), "--innodb-log-file-size=4M", "--innodb-flush-method=nosync", "--skip-name-resolve"}
	s.run(testkit.Program(t, "mariadb-install-db"), append(options, "--skip-test-db")...)
	s.check(os.WriteFile(s.Path("start.sql"), fmt.Appendf(nil,
		"CREATE USER admin IDENTIFIED BY '%s';\nGRANT ALL ON *.* TO admin;\nCREATE DATABASE shop CHARACTER SET utf8mb4;\nUSE shop;\n%s\n", Password, statements), 0o644))
	s.serve("ready for connections", program, append(options, "--bind-address=127.0.0.1", "--port="+s.Port, "--socket="+s.Path("socket"),
		"--init-file="+s.Path("start.sql"), "--ssl-cert="+s.Path("server.crt"), "--ssl-key="+s.Path("server.key"))...)
	return s
}

// StartRedis starts an empty server, which asks for the password.
func StartRedis(t testkit.T) *Server {
	program, s := testkit.Program(t, "redis-server"), newServer(t)
	s.serve("Ready to accept connections", program, "--bind", "127.0.0.1", "--port", s.Port, "--save", "", "--requirepass", Password)
	return s
}
