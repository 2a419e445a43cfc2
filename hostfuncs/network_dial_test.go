package hostfuncs

import (
	"errors"
	"net"
	"testing"
)

func TestTheSystemsDialerIsHeldToThePrivateAddressRule(t *testing.T) {
	_, port, _ := net.SplitHostPort(serveHTTP(t, answerOK).Listener.Addr().String())
	if _, err := new(Network).dialName(t.Context(), "localhost", port, false); !errors.As(err, new(*privateAddressError)) {
		t.Errorf("without a grant that names it: %v", err)
	}
	conn, err := new(Network).dialName(t.Context(), "localhost", port, true)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
}
