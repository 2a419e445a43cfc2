package remote

import (
	"net/http"
	"sync/atomic"
	"testing"
)

func TestAnotherAddressOnTheHostGetsNoTokenUnasked(t *testing.T) {
	wiki := newService(t, true)
	h, other := installed(t, wiki.address), "remote:"+wiki.address+"?team=other"
	h.RunInput("s3cret-value", "secret", "set", "wiki", "token")
	var sent atomic.Bool
	wiki.intercept(func(_ http.ResponseWriter, r *http.Request, _ message) bool {
		if r.URL.RawQuery != "" && r.Header.Get("Authorization") != "" {
			sent.Store(true)
		}
		return false
	})
	if h.MustFail([]string{"update", "wiki", "--from", other, "--yes"}, "--accept-changes"); sent.Load() {
		t.Error("the token went to an address that was not accepted")
	}
	if h.MustRun("update", "wiki", "--from", other, "--accept-changes"); !sent.Load() {
		t.Error("the token did not go to the accepted address")
	}
}
