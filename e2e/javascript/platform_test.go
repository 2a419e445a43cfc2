package javascript

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// site serves what testdata/probe/network.mjs asks for.
func site(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Two"] = []string{"a", "b"}
		switch r.URL.Path {
		case "/echo":
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s [%s] [%s] %s", r.Method, r.URL.RawQuery, r.Header.Get("Content-Type"), r.Header.Get("X-Note"), body)
		case "/form":
			if file, header, err := r.FormFile("file"); err == nil {
				data, _ := io.ReadAll(file)
				fmt.Fprintf(w, "%s %s %s", r.FormValue("field"), header.Filename, data)
			}
		case "/redirect":
			http.Redirect(w, r, "/echo?redirected", http.StatusFound)
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			fmt.Fprint(zipped, "squeezed é")
			_ = zipped.Close()
		case "/empty":
			w.WriteHeader(http.StatusNoContent)
		case "/large":
			fmt.Fprint(w, strings.Repeat("0123456789", 300_000))
		case "/broken":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "short")
		case "/hang":
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestThePlatformAnswersAsNodeDoes(t *testing.T) {
	t.Parallel()
	address := site(t)
	granted, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	s := jsProbe.install(t, "--write", granted, "--http", address).Connect(testkit.ClientOptions{})
	node := onNode(t, []string{"GREETING=hello", "NO_BANNER=1"}, filepath.Join(jsProbe.folder(t), "index.mjs"), "--flag", "two words")

	names := strings.Fields(s.MustCall("probe_scenario", args{"name": "", "at": ""}))
	if len(names) < 15 {
		t.Fatalf("the scenarios are only %q", names)
	}
	for _, name := range names {
		here, there := address, address
		if strings.HasPrefix(name, "files") {
			here, there = filepath.Join(granted, name), filepath.Join(granted, name+"-node")
			check(t, os.Mkdir(here, 0o777))
			check(t, os.Mkdir(there, 0o777))
		}
		want := answer(t, node, "scenario", args{"name": name, "at": there})
		if strings.HasPrefix(want, "error") {
			t.Fatalf("%s fails on Node: %s", name, want)
		}
		flat := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		same(t, name, flat(answer(t, s.ClientSession, "probe_scenario", args{"name": name, "at": here})), flat(want))
	}
}

// lineOf returns "name:N" for the line of a file of testdata that holds text.
func lineOf(t *testing.T, folder, name, text string) string {
	t.Helper()
	before, _, found := strings.Cut(testkit.ReadFile(t, filepath.Join("testdata", folder, name)), text)
	if !found {
		t.Fatalf("%s lacks %q", name, text)
	}
	return fmt.Sprintf("%s:%d)", name, strings.Count(before, "\n")+1)
}

func TestAScriptsFailuresSayWhatAndWhere(t *testing.T) {
	t.Parallel()
	h := jsProbe.install(t)
	h.MustRun("limit", "probe", "--memory", "96MiB")
	s := h.Connect(testkit.ClientOptions{})
	for how, want := range map[string][]string{
		"throwLater": {"Error: kaboom", "at explode (" + lineOf(t, "probe", "index.mjs", "kaboom")},
		"reject":     {"Error: forgotten", lineOf(t, "probe", "index.mjs", "forgotten")},
		"recurse":    {"Maximum call stack size exceeded"},
		"hoard":      {"memory limit of 96MiB"},
		"spawn":      {"child_process.execSync is not available in mcprun: a plugin cannot start other programs"},
		"listen":     {"http.Server.listen is not available in mcprun: a plugin cannot listen"},
	} {
		s.MustFail("probe_misbehave", args{"how": how}, want...)
		s.MustCall("probe_count", nil)
	}
}
