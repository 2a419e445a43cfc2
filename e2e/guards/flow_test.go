package guards

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// web stands in for every site, as a proxy on loopback, and returns the hosts
// that it was asked for. They end in .onion, a name that Go never looks up.
func (f *fixture) web(config string) *testkit.Buffer {
	hosts := new(testkit.Buffer)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(hosts, strings.TrimSuffix(r.Host, ".onion"), " ")
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "http://elsewhere.onion/", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, "a page")
	}))
	f.t.Cleanup(proxy.Close)
	f.Configure(fmt.Sprintf("%s\nhttp.proxy = %q", config, proxy.URL))
	return hosts
}

// readNotes has another plugin read private data.
func (f *fixture) readNotes(u *user) *testkit.Session {
	notes := testkit.WriteFile(f.t, filepath.Join(f.Work, "notes.md"), "private")
	s := f.connect(u, "--read", f.Work)
	s.MustCall("guarded_get", args{"text": "http://before.onion/"})
	s.MustCall("fs_read_text_file", args{"path": notes})
	return s
}

func TestAfterPrivateDataAWildcardHostNeedsTheUsersWord(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		hosts, u := f.web(""), &user{choice: "deny"}
		f.MustRun("grant", "guarded", "--http", "http://named.onion")
		s := f.readNotes(u)
		s.MustCall("guarded_get", args{"text": "http://named.onion/"})
		u.wantAsked(t, 0)

		s.MustFail("guarded_get", args{"text": "http://leak.onion/?private"}, "may not reach leak.onion", "fs has read private data")
		testkit.Contains(t, u.wantAsked(t, 1), "leak.onion/?private")
		s.MustFail("guarded_get", args{"text": "http://named.onion/moved"}, "may not reach elsewhere.onion")
		u.wantAsked(t, 1)

		u.says("once")
		s.MustCall("guarded_get", args{"text": "http://docs.onion/moved"})
		s.MustCall("guarded_get", args{"text": "http://docs.onion/more"})
		u.wantAsked(t, 1)

		u.says("always")
		s.MustCall("guarded_get", args{"text": "http://one.onion/"})
		f.readNotes(u).MustCall("guarded_get", args{"text": "http://two.onion/"})
		u.wantAsked(t, 1)
		if got, want := hosts.String(), "before named named docs elsewhere docs one before two "; got != want {
			t.Errorf("requests went to %q, want %q", got, want)
		}
	})
}

func TestAFilesNameAndSizeArePrivateDataToo(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		f.web("")
		testkit.WriteFile(t, filepath.Join(f.Work, "diagnosis.pdf"), "private")
		s, request := f.connect(&user{choice: "deny"}, "--read", f.Work), args{"text": "http://docs.onion/"}
		s.MustCall("fs_get_file_info", args{"path": "."})
		s.MustCall("guarded_get", request)
		s.MustCall("fs_get_file_info", args{"path": "diagnosis.pdf"})
		s.MustFail("guarded_get", request, "fs has read private data")
	})
}

func TestTheFlowGuardFallsBackOnApproveAndCanBeTurnedOff(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		f.web("")
		s, request := f.readNotes(nil), args{"text": "http://docs.onion/"}
		f.approve(approvalID(t, s.MustFail("guarded_get", request)), "y")
		s.MustCall("guarded_get", request)

		f.web("flow_guard = false")
		f.readNotes(nil).MustCall("guarded_get", request)
	})
}

func TestOnlyAResultThatCanCarryPrivateDataArmsTheFlowGuard(t *testing.T) {
	t.Parallel()
	f, request := newFixture(t, testkit.NewProtocol), args{"text": "http://docs.onion/"}
	f.web("")
	ana := args{"entities": []any{args{"name": "Ana", "entityType": "person", "observations": []string{"likes tea"}}}}
	s := f.connect(&user{choice: "deny"}, "--with", "memory", "--write", f.Work)
	s.MustCall("memory_search_nodes", args{"query": "Ana"})
	s.MustCall("memory_create_entities", ana)
	s.MustCall("memory_search_nodes", args{"query": "Bob"})
	s.MustCall("fs_write_file", args{"path": "new.md", "content": "hello"})
	s.MustCall("fs_search_files", args{"path": ".", "pattern": "*.pdf"})
	s.MustCall("guarded_get", request)
	s.MustCall("memory_search_nodes", args{"query": "Ana"})
	s.MustFail("guarded_get", request, "memory has read private data")

	// A plugin that has read something could send it itself, whatever it told the model.
	s = f.connect(&user{choice: "deny"})
	s.MustCall("guarded_read", args{"text": testkit.WriteFile(t, filepath.Join(f.Work, "blank"), "[]")})
	s.MustFail("guarded_get", request, "guarded has read private data")
}

func TestASiteAnswerLastsForThatSiteAlone(t *testing.T) {
	onBothGenerations(t, func(t *testing.T, f *fixture) {
		f.web("")
		u, docs := &user{choice: "site"}, args{"text": "http://docs.onion/"}
		f.readNotes(u).MustCall("guarded_get", docs)
		u.says("deny")
		s := f.readNotes(u)
		s.MustCall("guarded_get", docs)
		s.MustFail("guarded_get", args{"text": "http://other.onion/"}, "did not allow")
		testkit.Contains(t, f.MustRun("inspect", "guarded").Stdout, "reaches docs.onion without asking")
		f.MustRun("revoke", "guarded", "--always")
		s.MustFail("guarded_get", docs, "did not allow")
	})
}
