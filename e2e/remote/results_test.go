package remote

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAWriteThatRanIsNoErrorWhateverItsResult(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, wiki *service) {
		s := installed(t, wiki.address).Connect(testkit.ClientOptions{})
		for kind, format := range map[string]string{"application/json": "%s", "text/event-stream": "event: message\ndata: %s\n\n"} {
			answer := func(result string) {
				wiki.intercept(onCall(func(w http.ResponseWriter, _ *http.Request, m message) {
					w.Header().Set("Content-Type", kind)
					fmt.Fprintf(w, format, `{"jsonrpc":"2.0","id":`+string(m.ID)+`,"result":`+result+`}`)
				}))
			}
			answer(`{"content":[{"type":"hologram","page":7}]}`)
			testkit.Contains(t, s.MustCall("wiki_save", nil), `"page":7`)
			answer(`{"content":[{"type":"text","text":{"why":"locked"}}],"isError":true}`)
			s.MustFail("wiki_save", nil, `{"why":"locked"}`)
		}
	})
}
