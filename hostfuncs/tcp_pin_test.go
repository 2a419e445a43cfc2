package hostfuncs

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAPinAddsToTheOtherChecks(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(answerOK))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	ca, right, wrong := authorityOf(server), fmt.Sprintf("%x", sha256.Sum256(server.Certificate().Raw)), strings.Repeat("0", 64)
	for _, c := range []struct {
		options TLSOptions
		works   bool
	}{
		{TLSOptions{CA: ca, Pin: right}, true},
		{TLSOptions{Verify: "none", Pin: right}, true},
		{TLSOptions{CA: ca, Pin: wrong}, false},
		{TLSOptions{CA: ca, Verify: "ca", Pin: wrong}, false},
		{TLSOptions{Verify: "none", Pin: wrong}, false},
		{TLSOptions{Pin: right}, false},
	} {
		gate := newTCP(t, newInternet(t, server), 1)
		id := mustDial(t, gate, "example.com:5432")
		if err := gate.StartTLS(t.Context(), id, c.options); (err == nil) != c.works || greets(t, gate, id) != c.works {
			t.Errorf("verify %q, pin %.8s, own CA %v: %v", c.options.Verify, c.options.Pin, c.options.CA != "", err)
		}
	}
}
