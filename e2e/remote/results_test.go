package remote

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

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

func TestWhatAServerSaysInAnotherFormIsNotLost(t *testing.T) {
	wiki := newService(t, true)
	s := installed(t, wiki.address).Connect(testkit.ClientOptions{})
	answer := func(member string) {
		wiki.intercept(onCall(func(w http.ResponseWriter, _ *http.Request, m message) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"jsonrpc":"2.0","id":`+string(m.ID)+`,`+member+`}`)
		}))
	}
	for sent, want := range map[string]string{
		`{"code":-32602,"message":"Invalid params","data":{"field":"due"}}`: "Invalid params\nDetails: {\"field\":\"due\"}",
		`"over quota"`: `the error "over quota"`,
		`{"code":"LOCKED","message":"try later"}`: `\"LOCKED\",\"message\":\"try later`,
	} {
		answer(`"error":` + sent)
		s.MustFail("wiki_save", nil, want)
	}
	answer(`"result":{"content":[{"type":"image","url":"https://wiki.example/a.png"}]}`)
	testkit.Contains(t, s.MustCall("wiki_save", nil), "https://wiki.example/a.png")

	answer(`"result":{"content":[{"type":"image","source":{"type":"base64","data":"R0lGODlh"}}],"_meta":{"progressToken":{},"page":7}}`)
	got := s.Call("wiki_save", nil)
	if image, ok := got.Content[0].(*mcp.ImageContent); !ok || image.MIMEType != "image/gif" || got.Meta["progressToken"] != nil || got.Meta["page"] == nil {
		t.Errorf("got %+v with %v", got.Content[0], got.Meta)
	}
}
