package javascript

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/internal/testkit/databases"
)

// A peer is testdata/peer.mjs, running. It holds the ports of its servers by name.
type peer map[string]int

func startPeer(t *testing.T) (p peer) {
	t.Helper()
	testkit.NodeModule(t, "ws")
	certificate, key := databases.Certificate()
	cmd := exec.Command(testkit.Node(t), testkit.WriteFile(t, filepath.Join(testkit.NodeDir(t), "peer.mjs"), testkit.ReadFile(t, "testdata/peer.mjs")))
	cmd.Env, cmd.Stderr = []string{"CERTIFICATE=" + certificate, "KEY=" + key}, t.Output()
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	check(t, json.NewDecoder(bufio.NewReader(output)).Decode(&p))
	return p
}

func (p peer) address(name string) string { return "127.0.0.1:" + strconv.Itoa(p[name]) }

func (p peer) base() string { return "http://" + p.address("http") }

// seen returns, as JSON, what has reached the peer.
func (p peer) seen(t *testing.T) string {
	t.Helper()
	resp, err := http.Get(p.base() + "/seen")
	check(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	check(t, err)
	return string(body)
}

func TestTheNetworkAndItsClientsBehaveAsOnNode(t *testing.T) {
	t.Parallel()
	p := startPeer(t)
	certificate, key := databases.Certificate()
	flags := []string{"--http", p.base(), "--http", "https://" + p.address("https"), "--http", "http://" + p.address("closed"), "--tcp", fmt.Sprint("localhost:", p["echo"])}
	for _, name := range []string{"echo", "tls", "startTLS", "closed"} {
		flags = append(flags, "--tcp", p.address(name))
	}
	suite{
		folder:       "network",
		capabilities: fmt.Sprintf("storage = true\nhttp = ['*']\ntcp = ['*:%d', '*:%d', '*:%d', '*:%d']", p["echo"], p["tls"], p["startTLS"], p["closed"]),
		flags:        flags,
		config:       fmt.Sprintf("http.ca_file = '%s'", testkit.WriteFile(t, filepath.Join(t.TempDir(), "ca.pem"), certificate)),
		given:        args{"base": p.base(), "ports": p, "certificate": certificate, "key": key},
	}.compare(t)
}

func TestDatabaseClientsBehaveAsOnNode(t *testing.T) {
	t.Parallel()
	testkit.NodeModule(t, "pg")
	certificate, _ := databases.Certificate()
	su := suite{folder: "databases", capabilities: "tcp = [", given: args{"password": databases.Password, "certificate": certificate}}
	for name, server := range map[string]*databases.Server{
		"postgres": databases.StartPostgres(t).Server, "mariadb": databases.StartMariaDB(t, ""), "redis": databases.StartRedis(t),
	} {
		su.capabilities += fmt.Sprintf("%q, ", server.Address())
		su.flags, su.given[name] = append(su.flags, "--tcp", server.Address()), json.Number(server.Port)
	}
	su.capabilities += "]"
	su.compare(t)
}

func TestCryptographyBehavesAsOnNode(t *testing.T) {
	t.Parallel()
	testkit.NodeModule(t, "jose")
	made, err := exec.Command(testkit.Node(t), "testdata/crypto/make.cjs").Output()
	check(t, err)
	certificate, key := databases.Certificate()
	suite{folder: "crypto", given: args{"made": json.RawMessage(made), "certificate": certificate, "key": key}}.compare(t)
}
