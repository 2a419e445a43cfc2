package remote

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestALoginInTheConsoleAsksAboutTheToolsAndCanBeEnded(t *testing.T) {
	t.Parallel()
	h := installed(t, newAuthority(t, newService(t, false)).wiki.address)
	c := testkit.OpenConsole(t, h.StartUI())
	started, _ := c.Do(http.MethodPost, c.Addresses(c.Get("/plugins/wiki"), "/plugins/wiki/login")[0], nil)
	task := started.Path
	await := func(text string) (page string) {
		testkit.Eventually(t, text, func() bool {
			page = c.Get(task)
			return strings.Contains(page, text)
		})
		return page
	}
	question := await("Accept these tools of wiki?")
	testkit.Contains(t, question, "Finds pages.")
	testkit.Contains(t, c.Post(task+"?question=ANOTHER", "answer", "yes"), "answered already")
	c.Post(c.Addresses(question, task+"?question=")[0], "answer", "yes")
	wantAbsent(t, await("with 2 tools")+c.Get("/plugins/wiki"), "s3cret")
	testkit.Contains(t, h.Connect(testkit.ClientOptions{}).MustCall("wiki_search", nil), "for Bearer ***")

	testkit.Contains(t, c.Post("/plugins/wiki/logout"), "Logged out of wiki", "You are not logged in")
}
