package testkit

import (
	"bufio"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// A Console is a session with the console, without a browser.
type Console struct {
	// Origin is as in "http://127.0.0.1:PORT".
	Origin, Credential string

	t T
}

// A Reply is what came with a page. Path is where its redirects ended.
type Reply struct {
	Status int
	Header http.Header
	Path   string
}

// StartUI runs `mcprun ui` with args until the test ends, and returns the address that it printed.
func (h *Home) StartUI(args ...string) string {
	h.t.Helper()
	cmd := h.Command(append([]string{"ui", "--no-browser"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	check(h.t, err)
	check(h.t, cmd.Start())
	h.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have stopped by itself
		_ = cmd.Wait()
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	check(h.t, err)
	return strings.TrimSpace(address)
}

// OpenConsole exchanges an address for a session, as the console's script does.
func OpenConsole(t T, address string) *Console {
	t.Helper()
	origin, ticket, _ := strings.Cut(address, "/open/")
	c := &Console{Origin: origin, t: t}
	_, shell := c.Do(http.MethodGet, "/open/"+ticket, nil)
	found := regexp.MustCompile(`data-credential="(\w+)"`).FindStringSubmatch(shell)
	if found == nil {
		t.Fatalf("the address gave no credential:\n%s", shell)
	}
	c.Credential = found[1]
	return c
}

// Do makes a request as the console's own page would, and follows redirects. Each pair
// of headers replaces one of those that the page sends.
func (c *Console) Do(method, path string, form url.Values, headers ...string) (Reply, string) {
	c.t.Helper()
	request, err := http.NewRequest(method, c.Origin+path, strings.NewReader(form.Encode()))
	check(c.t, err)
	headers = append([]string{"Authorization", "Bearer " + c.Credential, "Origin", c.Origin, "Content-Type", "application/x-www-form-urlencoded"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	check(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(c.t, err)
	return Reply{response.StatusCode, response.Header, response.Request.URL.Path}, string(body)
}

// Get returns a page that must load.
func (c *Console) Get(path string) string {
	c.t.Helper()
	response, page := c.Do(http.MethodGet, path, nil)
	if response.Status != http.StatusOK {
		c.t.Fatalf("GET %s: %d\n%s", path, response.Status, page)
	}
	return page
}

// Post sends a form of names and values, and returns what comes of it, be it a refusal.
func (c *Console) Post(path string, pairs ...string) string {
	c.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	_, page := c.Do(http.MethodPost, path, form)
	return page
}

// Addresses returns those of a page's links and forms that start with prefix. There must be one.
func (c *Console) Addresses(page, prefix string) (addresses []string) {
	c.t.Helper()
	for _, found := range regexp.MustCompile(`(?:href|action)="(`+regexp.QuoteMeta(prefix)+`[^"]*)"`).FindAllStringSubmatch(page, -1) {
		addresses = append(addresses, html.UnescapeString(found[1]))
	}
	if len(addresses) == 0 {
		c.t.Fatalf("nothing leads to %s in:\n%s", prefix, page)
	}
	return addresses
}
