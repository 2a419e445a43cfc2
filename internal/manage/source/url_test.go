package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// silent is a user who is shown nothing of a download.
type silent struct{ consent.User }

func (silent) Transfer(_ string, _ int64, r io.Reader) (io.Reader, func()) { return r, func() {} }

// redirector answers every request without a network: with a redirect to the
// address in its query, if there is one.
type redirector struct{ reached []string }

func (r *redirector) RoundTrip(req *http.Request) (*http.Response, error) {
	r.reached = append(r.reached, req.URL.Scheme+"://"+req.URL.Host)
	w := httptest.NewRecorder()
	if req.URL.RawQuery != "" {
		http.Redirect(w, req, req.URL.RawQuery, http.StatusFound)
	}
	return w.Result(), nil
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	for source, want := range map[string]string{
		"https://a.example/?https://b.example/":  "https://a.example https://b.example",
		"http://localhost/?http://127.0.0.1:1/":  "http://localhost http://127.0.0.1:1",
		"http://[::1]/":                          "http://[::1]",
		"http://a.example/":                      "",
		"http://localhost.example/":              "",
		"https://a.example/?http://a.example/":   "https://a.example",
		"https://a.example/?http://127.0.0.1:1/": "https://a.example",
		"http://localhost/?http://a.example/":    "http://localhost",
	} {
		network := &redirector{}
		in := &Env{Probe: sandbox.Probe{UI: silent{}}, Transport: network}
		_, _ = in.download(must(http.NewRequest(http.MethodGet, source, nil)))
		if got := strings.Join(network.reached, " "); got != want {
			t.Errorf("%s reached %q, want %q", source, got, want)
		}
	}
}

func TestAStalledDownloadEnds(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	client := &http.Client{Transport: &guardedTransport{next: server.Client().Transport, loopback: true, stall: 100 * time.Millisecond}}
	resp, err := client.Get(server.URL)
	if err == nil {
		defer resp.Body.Close()
		_, err = io.ReadAll(resp.Body)
	}
	if err == nil || !strings.Contains(err.Error(), "sent nothing for 100ms") {
		t.Errorf("got %v", err)
	}
}

// tarOf holds pairs of name and contents.
func tarOf(pairs ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		must(0, w.WriteHeader(&tar.Header{Name: pairs[i], Size: int64(len(pairs[i+1]))}))
		must(io.WriteString(w, pairs[i+1]))
	}
	must(0, w.Close())
	return out.Bytes()
}

func TestTheModuleOfALayerIsChosenAsHyperMCPDoes(t *testing.T) {
	for want, layer := range map[string][]byte{
		"named":   tarOf("other.wasm", "a larger one", "deep/plugin.wasm", "named"),
		"shallow": tarOf("a/b.wasm", "a larger one", "./c.wasm", "shallow"),
		"larger":  tarOf("a.wasm", "small", "b.wasm", "larger", "c.txt", "the largest"),
		"":        []byte("not a tar"),
	} {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		must(w.Write(layer))
		must(0, w.Close())
		for _, layer := range [][]byte{layer, zipped.Bytes()} {
			if got, err := moduleInTar(layer); string(got) != want || err != nil {
				t.Errorf("got %q, %v, want %q", got, err, want)
			}
		}
	}
	if got, err := moduleInTar(tarOf("plugin.wasm", "cut off")[:515]); err == nil {
		t.Errorf("a cut-off layer gave %q", got)
	}
}
