package remote

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
)

func heard(t *testing.T, body string, events bool) string {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://127.0.0.1", strings.NewReader(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`))
	if err != nil {
		t.Fatal(err)
	}
	var a answer
	a.expect(req)
	_, _ = io.Copy(io.Discard, &countedBody{ReadCloser: io.NopCloser(iotest.OneByteReader(strings.NewReader(body))), events: events, hear: a.hear})
	result, _ := a.take()
	return string(result)
}

const awaited = `{"jsonrpc":"2.0","id":2,"result":[9007199254740993]}`

func TestOnlyTheAwaitedResultIsKept(t *testing.T) {
	for body, want := range map[string]string{
		awaited:           "[9007199254740993]",
		"data:" + awaited: "[9007199254740993]",
		": hi\r\n\r\nid: 1\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata: \"id\":2,\"result\":1}\r\n\r\n": "1",
		"data: {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":1}\n\n":                                    "",
		`{"jsonrpc":"2.0","id":2,"error":{"code":1,"message":"no"}}`:                               "",
	} {
		if got := heard(t, body, body[0] != '{'); got != want {
			t.Errorf("%q gave %q", body, got)
		}
	}
}

func FuzzNoEventHidesTheResult(f *testing.F) {
	f.Add("event: message\ndata: {")
	f.Fuzz(func(t *testing.T, before string) {
		if heard(t, before+"\n\ndata: "+awaited+"\n\n", true) == "" {
			t.Error("the result was missed")
		}
	})
}
