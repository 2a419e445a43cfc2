package databases

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

// Password is that of each server's administrator.
const Password = "admin-pw-7391"

// A Server listens on 127.0.0.1. Its folder has server.crt and server.key for that address.
type Server struct {
	Dir, Port string
	t         testkit.T
	// account is who it runs as, since some refuse to be root.
	account *syscall.SysProcAttr
}

func newServer(t testkit.T) *Server {
	s := &Server{t: t}
	var err error
	s.Dir, err = os.MkdirTemp("", "mcprun-database") // t.TempDir is closed to other accounts
	s.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(s.Dir) })
	certificate, key := Certificate()
	s.check(errors.Join(os.WriteFile(s.Path("server.crt"), []byte(certificate), 0o644), os.WriteFile(s.Path("server.key"), []byte(key), 0o600)))
	s.dropRoot()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	_, s.Port, _ = net.SplitHostPort(listener.Addr().String())
	s.check(listener.Close())
	return s
}

// Certificate returns, as PEM, the one that httptest has for 127.0.0.1 and example.com, and its key.
func Certificate() (certificate, key string) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	pair := lender.TLS.Certificates[0]
	der, _ := x509.MarshalPKCS8PrivateKey(pair.PrivateKey) // it is RSA
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%v", err)
	}
}

// Path returns the path of a file in the server's folder.
func (s *Server) Path(name string) string { return filepath.Join(s.Dir, name) }

// Address returns HOST:PORT.
func (s *Server) Address() string { return "127.0.0.1:" + s.Port }

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.Dir, []string{"PATH=/usr/bin:/bin", "PGCLIENTENCODING=UTF8"}, s.account
	return cmd
}

func (s *Server) run(program string, args ...string) string {
	s.t.Helper()
	output, err := s.command(program, args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return strings.TrimSpace(string(output))
}

// serve starts a program that stays in the foreground, and waits until it says that it is ready.
func (s *Server) serve(ready, program string, args ...string) {
	s.t.Helper()
	cmd, output := s.command(program, args...), new(testkit.Buffer)
	cmd.Stdout, cmd.Stderr = output, output
	s.check(cmd.Start())
	s.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(output.String(), ready); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s did not start:\n%s", program, output)
		}
	}
}
