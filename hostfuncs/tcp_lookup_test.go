package hostfuncs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

func TestALookupIsJudgedAsADialWouldBe(t *testing.T) {
	n := newInternet(t, serveHTTP(t, answerOK))
	n.names["db.example"] = []string{"10.0.0.5"}
	named := newTCP(t, n, 1, "db.example:5432")
	_, err := named.Lookup(t.Context(), "data.other.example")
	exchange{err: err}.mustBeDenied(t, "may not reach data.other.example")

	guarded := writingCall()
	guarded.BeforeWildcard = func(context.Context, string) error { return errors.New("the guard objects") }
	_, err = newTCP(t, n, 1).Lookup(WithCall(t.Context(), guarded), "data.other.example")
	exchange{err: err}.mustFail(t, "the guard objects")
	if resolved, _ := n.seen(); len(resolved) > 0 {
		t.Fatalf("the resolver heard of %v", resolved)
	}

	_, err = newTCP(t, n, 1).Lookup(t.Context(), "db.example")
	exchange{err: err}.mustBeDenied(t, "needs a grant that names it")
	addresses, err := named.Lookup(t.Context(), "DB.example.")
	exchange{body: fmt.Sprint(addresses), err: err}.mustBe(t, "[10.0.0.5]")
	addresses, err = newTCP(t, n, 1).Lookup(t.Context(), "public.example")
	exchange{body: fmt.Sprint(addresses), err: err}.mustBe(t, "["+publicAddress+"]")
}

// answerRecords answers one query on a stream, for SRV or else TXT.
func answerRecords(conn net.Conn) {
	defer conn.Close()
	var query dnsmessage.Message
	buffer := make([]byte, 2048)
	if n, _ := conn.Read(buffer); n < 2 || query.Unpack(buffer[2:n]) != nil {
		return
	}
	var body dnsmessage.ResourceBody = &dnsmessage.TXTResource{TXT: []string{"replicaSet=one"}}
	if query.Questions[0].Type == dnsmessage.TypeSRV {
		body = &dnsmessage.SRVResource{Target: dnsmessage.MustNewName("a.db.example."), Port: 5432}
	}
	query.Response, query.RecursionAvailable = true, true
	query.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: query.Questions[0].Name, Class: dnsmessage.ClassINET}, Body: body}}
	packed, _ := query.Pack()
	_, _ = conn.Write(append([]byte{byte(len(packed) >> 8), byte(len(packed))}, packed...))
}

func TestRecordsNeedATCPRuleThatNamesTheirDomain(t *testing.T) {
	n := newInternet(t, serveHTTP(t, answerOK))
	var asked atomic.Int32
	n.records = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		asked.Add(1)
		near, far := net.Pipe()
		go answerRecords(far)
		return near, nil
	}}
	gate := newTCP(t, n, 1, "*.db.example:5432")
	for name, refuser := range map[string]*TCP{"_pg._tcp.main.db.example": newTCP(t, n, 1), "_pg._tcp.otherdb.example": gate} {
		_, _, err := refuser.Records(t.Context(), name, true)
		exchange{err: err}.mustBeDenied(t, "no TCP grant names its domain")
	}
	_, _, err := gate.Records(t.Context(), "_pg._tcp.main.other.example", true)
	exchange{err: err}.mustBeDenied(t, "'*.other.example:PORT'")
	if asked.Load() > 0 {
		t.Fatal("the resolver was asked")
	}
	servers, _, err := gate.Records(t.Context(), "_pg._tcp.main.db.example", true)
	if err != nil || len(servers) != 1 || *servers[0] != (net.SRV{Target: "a.db.example.", Port: 5432}) {
		t.Errorf("SRV: %v, %v", servers, err)
	}
	if _, texts, err := gate.Records(t.Context(), "main.db.example", false); !slices.Equal(texts, []string{"replicaSet=one"}) {
		t.Errorf("TXT: %v, %v", texts, err)
	}
}

func TestAPipeCarriesTLSAndReachesNothing(t *testing.T) {
	lender := httptest.NewTLSServer(http.HandlerFunc(answerOK))
	defer lender.Close()
	n, call := newInternet(t, lender), writingCall()
	ctx, gate := WithCall(t.Context(), call), newTCP(t, n, 3)
	ends, err := gate.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_, err = gate.Pipe()
	exchange{err: err}.mustFail(t, "too many")

	far, _ := gate.Conn(ctx, ends[1])
	go func() {
		secured := tls.Server(far, lender.TLS)
		if secured.Handshake() == nil {
			_, _ = io.WriteString(secured, tls.VersionName(secured.ConnectionState().Version))
		}
	}()
	err = gate.StartTLS(ctx, ends[0], TLSOptions{ServerName: "example.com", CA: authorityOf(lender), No13: true})
	answer := make([]byte, len("TLS 1.2"))
	_, readErr := gate.Read(ctx, ends[0], answer, 0)
	exchange{body: string(answer), err: errors.Join(err, readErr)}.mustBe(t, "TLS 1.2")
	if _, dialled := n.seen(); len(dialled)+len(call.Hosts()) > 0 {
		t.Errorf("it dialled %v, and touched %v", dialled, call.Hosts())
	}
	mustDial(t, gate, "public.example:5432") // the pipe that failed gave its descriptor back
}
