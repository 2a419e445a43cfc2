package main

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

// benchLargeServer measures the start of a server that loads thousands of files.
func benchLargeServer(b *bench) {
	const pkg, version = "@winor30/mcp-server-datadog", "@1.8.0"
	service := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `[{"id": 1, "name": "Late ferries", "type": "metric alert", "query": "x", "overall_state": "OK"}]`)
	})

	home := testkit.NewHome(b)
	home.Env = append(home.Env, "npm_config_prefer_offline=true")
	home.Configure(testkit.Impersonate(b, service))
	b.check(os.Remove(filepath.Join(home.Dir, "cache"))) // for images of its own
	home.MustRun("install", "npm:"+pkg+version, "--as", "datadog", "--unsigned", "--yes", "--timeout", "5m",
		"--http", "https://api.datadoghq.com", "--secret", "DATADOG_API_KEY", "--secret", "DATADOG_APP_KEY")
	for _, key := range []string{"DATADOG_API_KEY", "DATADOG_APP_KEY"} {
		home.RunInput("7391aa5520bb", "secret", "set", "datadog", key)
	}
	sandboxed := mcprunServer(home, "datadog_")
	withoutImage := sandboxed
	withoutImage.command = func() *exec.Cmd {
		images, _ := filepath.Glob(filepath.Join(home.Dir, "cache", "js", "images", "*.started")) // the pattern is valid
		for _, image := range images {
			b.check(os.Remove(image))
		}
		return sandboxed.command()
	}

	npm := exec.Command(testkit.Program(b, "npm"), "install", "--ignore-scripts", "--prefix", home.Work, pkg+version)
	npm.Env = home.Env
	if output, err := npm.CombinedOutput(); err != nil {
		b.Fatalf("npm: %v\n%s", err, output)
	}
	node := b.scriptOnNode([]string{"DATADOG_API_KEY=7391aa5520bb", "DATADOG_APP_KEY=7391aa5520bb", "STAND_IN=" + b.serveOnSocket(service)},
		"--require", filepath.Join(testkit.Root(), "bench", "testdata", "tosocket.cjs"), filepath.Join(home.Work, "node_modules", pkg, "build", "index.js"))

	toFirstResult := func(c *client, started float64) float64 {
		return toList(c, started) + millis(func() { c.call("get_monitors", map[string]any{}, "Late ferries") })
	}
	// The first of these leaves the image that the second resumes.
	b.compare("npm Datadog server: very first start to first result", "ms", 1, b.fresh(toFirstResult, withoutImage, node)...)
	b.compare("npm Datadog server: start to first result", "ms", 1, b.fresh(toFirstResult, sandboxed, node)...)
}

// serveOnSocket returns the path of a Unix socket.
func (b *bench) serveOnSocket(handler http.Handler) string {
	socket := filepath.Join(b.TempDir(), "http")
	listener, err := net.Listen("unix", socket)
	b.check(err)
	s := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	s.Start()
	b.Cleanup(s.Close)
	return socket
}
