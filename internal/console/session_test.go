package console

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
)

func TestATicketThatAStrangerMayHaveUsedEndsItsSessionWhenTheBrowserComes(t *testing.T) {
	for _, c := range []struct {
		exposed bool
		first   peer
		lasts   bool
	}{{true, unknownUser, false}, {true, thisUser, true}, {false, unknownUser, true}} {
		var s sessions
		token := s.issue("/", time.Hour, c.exposed).token
		credential, _ := s.redeem(token, c.first)
		if !s.admits(credential) {
			t.Fatalf("%+v: the first use failed", c)
		}
		if again, _ := s.redeem(token, unknownUser); again != "" || s.admits(credential) != c.lasts {
			t.Errorf("%+v: the second use got %q, and the first lasts: %v", c, again, s.admits(credential))
		}
	}
}

func TestATicketExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s sessions
		token := s.issue("/", time.Minute, false).token
		time.Sleep(time.Minute + time.Second)
		if credential, _ := s.redeem(token, thisUser); credential != "" || s.admits("") {
			t.Error("an old ticket worked")
		}
	})
}

func TestOnlyTheUsersOwnRequestsPutOffTheIdleStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(&Console{Manager: manage.Manager{Scope: policy.Scope{User: store.Open(t.TempDir())}}}, "127.0.0.1:1")
		credential, _ := s.sessions.redeem(s.sessions.issue("/", time.Hour, false).token, thisUser)
		keepAsking := func(headers ...string) (stopped bool) {
			for range 4 {
				time.Sleep(DefaultIdle / 2)
				r := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:1/pulse", nil)
				for i := 0; i < len(headers); i += 2 {
					r.Header.Set(headers[i], headers[i+1])
				}
				s.server.Handler.ServeHTTP(httptest.NewRecorder(), r)
			}
			return s.ctx.Err() != nil
		}
		if keepAsking("Authorization", "Bearer "+credential) {
			t.Error("it stopped while in use")
		}
		if !keepAsking("Authorization", "Bearer "+credential, refreshHeader, "1") {
			t.Error("a page that was left open kept it up")
		}
	})
}

func TestLinuxNamesTheOwnerOfAConnection(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("no other system has the table")
	}
	server := httptest.NewServer(nil)
	defer server.Close()
	address := server.Listener.Addr().String()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	client := conn.LocalAddr().String()
	open := peerOf(client, address)
	conn.Close()
	if closed := peerOf(client, address); open != thisUser || closed != unknownUser {
		t.Errorf("open: %v, closed: %v", open, closed)
	}
}

func FuzzSocketOwner(f *testing.F) {
	f.Add("0: 0100007F:0001 0100007F:0002 01 0:0 0:0 0 1000 0 4711\n")
	from, to := netip.MustParseAddrPort("127.0.0.1:1"), netip.MustParseAddrPort("127.0.0.1:2")
	f.Fuzz(func(t *testing.T, table string) {
		if _, found := socketOwner(table, from, to); found && !strings.Contains(table, ":0002") {
			t.Errorf("an owner was found in %q", table)
		}
	})
}
