package console

import (
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// question returns the newest question's address.
func question(c *testkit.Console) string { return c.Addresses(c.Get("/approvals"), "/approvals/")[0] }

func TestASiteIsRememberedAloneAndAcrossRestarts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.web()
	testkit.WriteFile(t, filepath.Join(f.Work, "notes.md"), "private")
	start := func() host {
		h := f.host("desktop", "--fetch=true", "--", f.Work)
		testkit.Contains(t, h.call("fs_read_text_file", args{"path": "notes.md"}), "private")
		return h
	}
	answer := func(h host, url, choice string) string {
		fetching := h.begin("fetch", args{"url": url})
		c := f.browsed()
		c.Post(question(c), "choice", choice)
		return fetching()
	}
	testkit.Contains(t, answer(start(), "http://docs.onion/a", "site"), "a page of docs.onion")
	lacks(t, f.MustRun("list").Stdout, "fetch") // which would give it to every other host

	h := start()
	testkit.Contains(t, h.call("fetch", args{"url": "http://docs.onion/b"}), "a page of docs.onion")
	testkit.Contains(t, answer(h, "http://sub.docs.onion/", "deny"), "did not allow")

	c := f.ui()
	c.Post(c.Addresses(c.Get("/plugins/fetch"), "/plugins/fetch/forget-site")[0])
	testkit.Contains(t, answer(h, "http://docs.onion/b", "deny"), "did not allow")
}

func TestACallThatNobodyCouldBeAskedAboutWaitsInEveryConsole(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Env = append(f.Env, "BROWSER=false")
	f.Install("guarded", "--write", f.Work)
	h, c, effects := f.host("serve"), f.ui(), filepath.Join(f.Work, "effects")
	wipe := func(text string) string { return h.call("guarded_wipe", args{"path": effects, "text": text}) }

	testkit.Contains(t, wipe("one"), "Nothing was run")
	asked := question(c)
	testkit.Contains(t, c.Get(asked), "Run guarded_wipe?", "one")
	lacks(t, c.Post(asked, "choice", "site"), "Allowed") // which it did not offer
	testkit.Contains(t, c.Post(asked, "choice", "once"), "try the same thing again")
	testkit.Contains(t, c.Post(asked, "choice", "once"), "no longer open")
	lacks(t, wipe("one"), "Nothing was run")
	testkit.Contains(t, wipe("one"), "Nothing was run")

	c.Post(question(c), "choice", "always")
	lacks(t, wipe("one")+wipe("two"), "Nothing was run")
	testkit.Contains(t, c.Get("/plugins/guarded"), "runs without asking")
}

func TestAnEditIsConfirmedAsADiff(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Configure(`confirm = "write"`)
	note := testkit.WriteFile(t, filepath.Join(f.Work, "note.md"), "<b>old</b>\n")
	writing := f.host("serve", "--write", f.Work).begin("fs_write_file", args{"path": note, "content": "new\n"})
	c := f.browsed()
	testkit.Contains(t, c.Get(question(c)), "&lt;b&gt;old&lt;/b&gt;</del>", "new</ins>")
	c.Post(question(c), "choice", "once")
	writing()
	testkit.Contains(t, testkit.ReadFile(t, note), "new")
}
