package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// offered returns the page behind the newest denial's button, and the grants that it offers.
func offered(c *testkit.Console) (page string, grants []string) {
	page = c.Get(c.Addresses(c.Get("/?outcome=denied"), "/denials/")[0])
	return page, c.Addresses(page, "/allow?")
}

func TestADenialsButtonGrantsTheNarrowestThingAndItLasts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dir := filepath.Join(f.User, "Tax & \u200eBills?")
	bill, other := testkit.WriteFile(t, filepath.Join(dir, "a#1.txt"), "a bill"), testkit.WriteFile(t, filepath.Join(dir, "b.txt"), "another")
	key := testkit.WriteFile(t, filepath.Join(dir, ".env"), "KEY=1")
	desktop := []string{"desktop", "--writable=true", "--", f.Work}
	h, c := f.host(desktop...), f.ui()
	read := func(path string) string { return h.call("fs_read_text_file", args{"path": path}) }

	testkit.Contains(t, read(bill), "may not read", "mcprun_open_console")
	page, grants := offered(c)
	testkit.Contains(t, page, "will be able to read your files in", "every AI app")
	c.Post(grants[0])
	testkit.Contains(t, read(bill), "a bill")
	lacks(t, c.Get("/"), "Refused in the last hour")
	testkit.Contains(t, read(other), "may not read")
	testkit.Contains(t, c.Get("/"), "Refused in the last hour")

	_, grants = offered(c)
	c.Post(grants[1])
	h = f.host(desktop...)
	testkit.Contains(t, read(other), "another")
	testkit.Contains(t, h.call("fs_write_file", args{"path": other, "content": "x"}), "may not write")

	// No folder would open a file of credentials, so none is offered.
	testkit.Contains(t, read(key), "may hold credentials")
	if page, grants = offered(c); len(grants) != 1 || !strings.Contains(page, "may hold passwords") {
		t.Errorf("%d grants are offered in:\n%s", len(grants), page)
	}

	for _, revoke := range c.Addresses(c.Get("/plugins/fs"), "/plugins/fs/revoke") {
		c.Post(revoke)
	}
	testkit.Contains(t, read(bill), "may not read")
}

func TestTheBundlesOwnSwitchIsNamedWhereNoGrantWouldHelp(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	h := f.host("desktop", "--writable=false", "--", f.Work)
	testkit.Contains(t, h.call("fs_write_file", args{"path": "new.md", "content": "x"}), "Allow changes")
	opening := h.begin("mcprun_open_console", nil)
	c := f.browsed()
	opening()
	page := c.Get(c.Addresses(c.Get("/"), "/denials/")[0])
	testkit.Contains(t, page, "“Allow changes” is off")
	lacks(t, page, `action="/allow`)
}

func TestADeniedSiteIsAllowedWithoutLosingThePublicOnes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.web()
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the wiki") }))
	defer wiki.Close()
	h, c := f.host("desktop", "--fetch=true"), f.ui()
	testkit.Contains(t, h.call("fetch", args{"url": wiki.URL}), "may not reach", "mcprun_open_console")
	page, grants := offered(c)
	testkit.Contains(t, page, "read from "+wiki.URL, "on your own network")
	c.Post(grants[0])
	testkit.Contains(t, h.call("fetch", args{"url": wiki.URL}), "the wiki")
	testkit.Contains(t, h.call("fetch", args{"url": "http://public.onion/"}), "a page of public.onion")
}

func TestConsentHoldsOnlyForWhatWasShown(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Install("guarded")
	c, link := f.ui(), filepath.Join(f.User, "link")
	check(t, os.Symlink(f.Work, link))
	show := func() string {
		page := c.Get("/allow?plugin=guarded&folder=" + link)
		testkit.Contains(t, page, "leads through a link")
		return c.Addresses(page, "/allow?")[0]
	}
	for name, change := range map[string]func(grant string) string{
		"another flag": func(grant string) string { return strings.Replace(grant, "--read", "--write", 1) },
		"another grant meanwhile": func(grant string) string {
			f.MustRun("grant", "guarded", "--http", "https://example.com")
			return grant
		},
		"the link moved": func(grant string) string {
			check(t, os.Remove(link))
			check(t, os.Symlink(t.TempDir(), link))
			return grant
		},
	} {
		if page := c.Post(change(show())); !strings.Contains(page, "nothing was granted") {
			t.Errorf("%s: %s", name, page)
		}
	}
	lacks(t, f.MustRun("inspect", "guarded").Stdout, link)
	c.Post(show())
	testkit.Contains(t, f.MustRun("inspect", "guarded").Stdout, "read your files in "+link)

	f.MustRun("revoke", "guarded")
	c.Post(c.Addresses(c.Get(c.Addresses(c.Get("/plugins/guarded"), "/allow?flag=--declared")[0]), "/allow?")[0])
	testkit.Contains(t, f.MustRun("inspect", "guarded").Stdout, "read from any site")
}

func TestWhereTheDeniedPathWouldNotHelpTheFolderThatDoesIsOffered(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	app := filepath.Join(f.User, "app")
	testkit.WriteFile(t, filepath.Join(app, "src", "a"), "a")
	testkit.WriteFile(t, filepath.Join(app, ".git", "HEAD"), "ref: refs/heads/main\n")
	check(t, os.Mkdir(filepath.Join(app, ".git", "objects"), 0o755))
	f.MustRun("install", "git", "--read", f.Work, "--yes")
	h, c := f.host("--write", f.Work), f.ui()
	allow := func(tool string, arguments args, title, then string) {
		t.Helper()
		testkit.Contains(t, h.call(tool, arguments), "may not")
		page, grants := offered(c)
		testkit.Contains(t, page, title)
		c.Post(grants[0])
		testkit.Contains(t, h.call(tool, arguments), then)
	}
	allow("git_status", args{"repo_path": filepath.Join(app, "src")}, "Allow its repository", "On branch main")
	allow("fs_create_directory", args{"path": filepath.Join(app, "new", "deep")}, "the folder that would hold it", "Successfully")

	h.call("fs_write_file", args{"path": filepath.Join(f.User, "new", "a"), "content": "x"})
	page := c.Get(c.Addresses(c.Get("/?outcome=denied"), "/denials/")[0])
	testkit.Contains(t, page, "create it first")
	lacks(t, page, "/allow?") // the nearest folder is all of the user's files
}
