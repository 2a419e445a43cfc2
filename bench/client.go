package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A server is something to measure.
type server struct {
	name    string
	command func() *exec.Cmd
	// prefix comes before the names of its tools.
	prefix string
}

// nodeServer is one of the reference servers, such as "filesystem", on Node.
func (b *bench) nodeServer(name string, env []string, args ...string) server {
	script := filepath.Join(testkit.NodeModule(b, "@modelcontextprotocol/server-"+name), "dist", "index.js")
	node := testkit.Node(b)
	return server{name: "Node", command: func() *exec.Cmd {
		cmd := exec.Command(node, append([]string{script}, args...)...)
		cmd.Env = append([]string{}, env...)
		return cmd
	}}
}

// newHome returns a home with every guard on, and a rate that no measure reaches.
func (b *bench) newHome() *testkit.Home {
	home := testkit.NewHome(b)
	home.Configure("rate = 100000000\n")
	return home
}

func mcprunServer(home *testkit.Home, prefix string, args ...string) server {
	return server{"mcprun", func() *exec.Cmd { return home.Command(append([]string{"serve"}, args...)...) }, prefix}
}

// A client speaks to one running server. It decodes nothing, so that its own
// work is a small and equal part of every figure.
type client struct {
	b      *bench
	prefix string
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr testkit.Buffer
	line   []byte
	sent   int
}

// connect starts a server and shakes hands. It runs until close, or the suite's end.
func (b *bench) connect(s server) *client {
	c := &client{b: b, prefix: s.prefix, cmd: s.command()}
	c.cmd.Stderr = &c.stderr
	stdout, err := c.cmd.StdoutPipe()
	b.check(err)
	c.out = bufio.NewReaderSize(stdout, 1<<16)
	c.in, err = c.cmd.StdinPipe()
	b.check(err)
	b.check(c.cmd.Start())
	b.Cleanup(c.close)
	c.send("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	c.receive("serverInfo")
	_, err = io.WriteString(c.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n")
	b.check(err)
	return c
}

func (c *client) close() {
	_ = c.cmd.Process.Kill() // it may have been closed already
	_ = c.cmd.Wait()
}

func (c *client) send(method, params string) {
	c.sent++
	_, err := fmt.Fprintf(c.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.sent, method, params)
	c.b.check(err)
}

// receive reads the next reply, which must hold want and be no error.
func (c *client) receive(want string) {
	for c.line = c.line[:0]; !bytes.HasSuffix(c.line, []byte("\n")); {
		part, err := c.out.ReadSlice('\n')
		if c.line = append(c.line, part...); err != nil && err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it bare
			c.b.Fatalf("%s: %v\n%s", c.cmd, err, c.stderr.String())
		}
	}
	if bytes.Contains(c.line[:min(len(c.line), 80)], []byte(`"method":`)) {
		c.receive(want) // that was a notification
	}
	c.expect(want)
}

func (c *client) expect(want string) {
	if !bytes.Contains(c.line, []byte(want)) || bytes.Contains(c.line, []byte(`"isError":true`)) {
		c.b.Fatalf("%s: %q is missing from the reply, or it is an error: %.1000s\n%s", c.cmd, want, c.line, c.stderr.String())
	}
}

// after returns the text between start and end in the last reply, or "".
func (c *client) after(start string, end byte) string {
	_, rest, _ := bytes.Cut(c.line, []byte(start))
	value, _, _ := bytes.Cut(rest, []byte{end})
	return string(value)
}

// listTools reads every page of the list, the last of which must hold want.
func (c *client) listTools(want string) {
	c.send("tools/list", "{}")
	c.receive(`"tools"`)
	for cursor := c.after(`"nextCursor":"`, '"'); cursor != ""; cursor = c.after(`"nextCursor":"`, '"') {
		c.send("tools/list", `{"cursor":"`+cursor+`"}`)
		c.receive(`"tools"`)
	}
	c.expect(want)
}

func (c *client) toolParams(tool string, arguments map[string]any) string {
	params, err := json.Marshal(map[string]any{"name": c.prefix + tool, "arguments": arguments})
	c.b.check(err)
	return string(params)
}

// call calls a tool, whose result must hold want.
func (c *client) call(tool string, arguments map[string]any, want string) {
	c.send("tools/call", c.toolParams(tool, arguments))
	c.receive(want)
}

// residentMB returns the server's resident memory.
func (c *client) residentMB() float64 {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(c.cmd.Process.Pid)).Output()
	c.b.check(err)
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	c.b.check(err)
	return kib * 1024 / 1e6
}

// unsharedMB is the part of that which is not mapped from a file. Only Linux tells it.
func (c *client) unsharedMB() (kib float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	c.b.check(err)
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	_, err = fmt.Sscan(rest, &kib)
	c.b.check(err)
	return kib * 1024 / 1e6
}

// fresh gives each sample a server of its own, and sample the time that it took to start.
func (b *bench) fresh(sample func(c *client, startMillis float64) float64, servers ...server) (sides []side) {
	for _, s := range servers {
		sides = append(sides, side{s.name, func() float64 {
			var c *client
			started := millis(func() { c = b.connect(s) })
			defer c.close()
			return sample(c, started)
		}})
	}
	return sides
}

// warm keeps one of each server for all samples, and discards its first.
func (b *bench) warm(sample func(c *client) float64, servers ...server) (sides []side) {
	for _, s := range servers {
		c := b.connect(s)
		sample(c)
		sides = append(sides, side{s.name, func() float64 { return sample(c) }})
	}
	return sides
}
