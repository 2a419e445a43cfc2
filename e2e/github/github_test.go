package github

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestGitHub(t *testing.T) {
	description := loadDescription(t)
	for name, test := range map[string]func(*testing.T, *api, *testkit.Session){
		"lists are short and paged":  testLists,
		"details come on demand":     testDetails,
		"files and folders are read": testContents,
		"each write has a preview":   testWrites,
		"a commit keeps modes":       testCommit,
		"an error says what to do":   testErrors,
		"rate limits are honoured":   testRateLimits,
		"a search is for one kind":   testSearchKinds,
		"what is left out is said":   testSilentOmissions,
		"the docs work":              testDocs,
	} {
		t.Run(name, func(t *testing.T) {
			a, home := newAPI(t, description), testkit.NewHome(t)
			home.MustRun("install", "github", "--config", "base_url="+a.url, "--yes")
			home.RunInput(token, "secret", "set", "github", "token")
			allow := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: object{"choice": "once"}}, nil
			}
			test(t, a, home.Connect(testkit.ClientOptions{Handlers: &mcp.ClientOptions{ElicitationHandler: allow}}, "--max-output", "0"))
		})
	}
}

func failWith(status int, message string, headers ...string) func(*http.Request, string, *reply) {
	return func(_ *http.Request, _ string, answer *reply) {
		answer.status, answer.body = status, object{"message": message, "documentation_url": "https://docs.example/rest"}
		for i := 0; i < len(headers); i += 2 {
			answer.header.Set(headers[i], headers[i+1])
		}
	}
}

func testLists(t *testing.T, a *api, s *testkit.Session) {
	fullPage := func(r *http.Request, _ string, answer *reply) {
		if found, search := answer.body.(object); search {
			found["items"] = slices.Repeat(found["items"].([]any)[:1], 30)
		} else {
			items := answer.body.([]any)
			delete(items[0].(object), "pull_request")
			answer.body = slices.Repeat(items[:1], 30)
		}
		if r.URL.Query().Get("page") == "1" {
			answer.header.Set("Link", fmt.Sprintf(`<%s%s?page=2>; rel="next"`, a.url, r.URL.Path))
		}
	}
	for tool, arguments := range map[string]object{
		"list_issues":        {"repo": "acme/app", "labels": "bug,ui", "state": "all"},
		"list_pull_requests": {"repo": "https://github.com/acme/app/pulls"},
		"search_issues":      {"query": "crash & burn is:open", "repo": "acme/app"},
		"search_code":        {"query": "addClass language:js"},
	} {
		a.on(fullPage)
		text := s.MustCall("github_"+tool, arguments)
		_, bytes := a.seen()
		t.Logf("%s: %d bytes for the API's %d (%.1f%%)", tool, len(text), bytes, 100*float64(len(text))/float64(bytes))
		table, _, _ := strings.Cut(text, "\n\n")
		if strings.Count(table, "\n") != 30 || 5*len(text) > bytes || !strings.Contains(text, "page=2") {
			t.Errorf("%s:\n%s", tool, text)
		}
		if arguments["page"] = 2; strings.Contains(s.MustCall("github_"+tool, arguments), "page=3") {
			t.Errorf("%s promises a page after the last", tool)
		}
	}
	a.on(nil) // the one issue of the example is a pull request
	if text := s.MustCall("github_list_issues", object{"repo": "acme/app"}); text != "None." {
		t.Error(text)
	}
}

func testDetails(t *testing.T, a *api, s *testkit.Session) {
	a.on(func(_ *http.Request, endpoint string, answer *reply) {
		switch endpoint {
		case "~/issues/{issue_number}":
			maps.Copy(answer.body.(object), object{"title": "It crashes", "body": nil, "comments": 1})
		case "~/issues/{issue_number}/comments":
			maps.Copy(answer.body.([]any)[0].(object), object{"user": nil, "body": "Same here.\r\nadmin on 2026-01-01"})
		}
	})
	testkit.Contains(t, s.MustCall("github_get_issue", object{"issue": "acme/app#12"}), "It crashes", "ghost on ", "> Same here.\n> admin on")
	for show, want := range map[string][]string{
		"summary":  {"into master", "mergeable: clean"},
		"diff":     {"file1.txt (added, +103 -21)\n@@"},
		"comments": {"Same here.", "review: approved", "at file1.txt:"},
		"checks":   {"check\tresult", "\tneutral\t", "\tsuccess\t"},
	} {
		testkit.Contains(t, s.MustCall("github_get_pull_request", object{"pull_request": "https://github.com/acme/app/pull/7/files", "show": show}), want...)
	}

	a.on(func(r *http.Request, endpoint string, answer *reply) {
		if strings.HasSuffix(endpoint, "/check-runs") {
			failWith(403, "Resource not accessible by personal access token")(r, endpoint, answer)
		}
	})
	testkit.Contains(t, s.MustCall("github_get_pull_request", object{"pull_request": "acme/app#7", "show": "checks"}), "Build\tqueued", "\tsuccess\t", "may not read checks")
	requests, _ := a.seen()
	testkit.Contains(t, requests, "/actions/runs?head_sha=")
}

func testContents(t *testing.T, a *api, s *testkit.Session) {
	large := strings.Repeat("a large file\n", 100_000)
	a.on(func(r *http.Request, endpoint string, answer *reply) {
		if endpoint != "~/contents/{path}" {
			return
		}
		file, name := answer.body.(object), filepath.Base(r.URL.Path)
		holds := func(text string) { file["content"] = base64.StdEncoding.EncodeToString([]byte(text)) + "\n" }
		switch {
		case r.URL.Query().Get("ref") == "fix":
			failWith(404, "No commit found for the ref fix")(r, endpoint, answer)
		case strings.Contains(r.Header.Get("Accept"), ".raw"):
			answer.body = []byte(large)
		case name == "large.txt":
			maps.Copy(file, object{"content": "", "encoding": "none", "size": len(large)})
		case name == "src":
			maps.Copy(file, object{"type": "dir", "sha": "f01de7"})
		case name == "logo.png":
			holds("\x89PNG\x00")
		default:
			holds("one\ntwo\nthree\n")
		}
	})
	read := func(path string) object { return object{"repo": "acme/app", "path": path} }
	for _, page := range []string{"raw/main/a.md#L2-L3", "blame/main/a.md#L2C2-L3C4", "blob/fix/login/docs/a%20b%23.md#L2-L3"} {
		if text := s.MustCall("github_read_contents", object{"repo": "https://github.com/acme/app/" + page}); !strings.HasSuffix(text, "file.\ntwo\nthree\n") {
			t.Error(page, text)
		}
	}
	for page, ref := range map[string]string{"commit/c0ffee": "c0ffee", "releases/tag/v2": "v2"} {
		s.MustCall("github_read_contents", object{"repo": "https://github.com/acme/app/" + page, "path": "a.md"})
		requests, _ := a.seen()
		testkit.Contains(t, requests, "/contents/a.md?ref="+ref)
	}
	if s.MustCall("github_read_contents", read("large.txt")) != large {
		t.Error("a file over 1 MB did not come whole")
	}
	testkit.Contains(t, s.MustCall("github_read_contents", read("src")), "path\tbytes", "subdir/")
	s.MustCall("github_read_contents", object{"repo": "acme/app", "recursive": true})
	s.MustFail("github_read_contents", read("logo.png"), "not UTF-8")
	s.MustFail("github_read_contents", read("../../../user"), "not a path")
	requests, _ := a.seen()
	testkit.Contains(t, requests, "/contents/docs/a%20b%23.md?ref=fix%2Flogin", "/git/trees/f01de7\n", "/git/trees/master?recursive=1")
}

func testWrites(t *testing.T, a *api, s *testkit.Session) {
	for _, c := range []struct {
		tool      string
		arguments object
		request   string
	}{
		{"create_issue", object{"repo": "acme/app", "title": `A "bug"`, "labels": []string{"ui"}}, `POST /repos/acme/app/issues {"body":"","labels":["ui"],"title":"A \"bug\""}`},
		{"add_comment", object{"issue": "acme/app#3", "body": "Thanks"}, `POST /repos/acme/app/issues/3/comments {"body":"Thanks"}`},
		{"add_comment", object{"issue": "acme/app#3", "body": "No", "review": "request_changes"}, `POST /repos/acme/app/pulls/3/reviews {"body":"No","event":"REQUEST_CHANGES"}`},
		{"create_pull_request", object{"repo": "acme/app", "branch": "fix", "title": "Fix"}, `POST /repos/acme/app/pulls {"base":"master","body":"","draft":false,"head":"fix","title":"Fix"}`},
		{"merge_pull_request", object{"pull_request": "acme/app#3", "method": "squash", "commit": "abc"}, `PUT /repos/acme/app/pulls/3/merge {"merge_method":"squash","sha":"abc"}`},
	} {
		a.on(nil)
		c.arguments["dry_run"] = true
		testkit.Contains(t, s.MustCall("github_"+c.tool, c.arguments), "Preview only")
		if requests, _ := a.seen(); strings.Contains(requests, "{") {
			t.Errorf("a preview of %s sent %s", c.tool, requests)
		}
		c.arguments["dry_run"] = false
		s.MustCall("github_"+c.tool, c.arguments)
		requests, _ := a.seen()
		testkit.Contains(t, requests, c.request)
	}
}

func testCommit(t *testing.T, a *api, s *testkit.Session) {
	onlyMaster := func(r *http.Request, endpoint string, answer *reply) {
		if endpoint == "~/git/ref/{ref}" && !strings.HasSuffix(r.URL.Path, "/master") {
			failWith(404, "Not Found")(r, endpoint, answer)
		}
	}
	commit := func(branch string, preview bool, files ...object) object {
		return object{"repo": "acme/app", "branch": branch, "message": "Tidy", "files": files, "dry_run": preview}
	}
	files := []object{{"path": "exec_file", "content": "#!/bin/sh"}, {"path": "subdir/new.txt", "content": ""}, {"path": "file.rb", "delete": true}}
	a.on(onlyMaster)
	testkit.Contains(t, s.MustCall("github_commit_files", commit("fix/it", true, files...)), "new from master", "replace\texec_file\nadd\tsubdir/new.txt\ndelete\tfile.rb")
	s.MustFail("github_commit_files", commit("master", false, object{"path": "file.rb"}), "either content or delete")
	s.MustFail("github_commit_files", commit("master", false, object{"path": "subdir", "content": "x"}), "is a folder")
	if requests, _ := a.seen(); strings.Contains(requests, "{") {
		t.Errorf("something was written: %s", requests)
	}
	s.MustCall("github_commit_files", commit("fix/it", false, files...))
	s.MustCall("github_commit_files", commit("master", false, files...))
	requests, _ := a.seen()
	testkit.Contains(t, requests, `"mode":"100755","path":"exec_file"`, `{"content":"","mode":"100644","path":"subdir/new.txt"`, `"path":"file.rb","sha":null`,
		`POST /repos/acme/app/git/refs {"ref":"refs/heads/fix/it"`, `PATCH /repos/acme/app/git/refs/heads/master {"force":false`)
}

func testErrors(t *testing.T, a *api, s *testkit.Session) {
	issue := object{"issue": "acme/app#1"}
	for want, change := range map[string]func(*http.Request, string, *reply){
		"mcprun secret set github token": failWith(401, "Bad credentials: "+token),
		"issues=read":                    failWith(403, "Resource not accessible", "X-Accepted-GitHub-Permissions", "issues=read"),
		"private repository":             failWith(404, "Not Found"),
		"not the JSON expected":          func(_ *http.Request, _ string, answer *reply) { answer.body = []byte("<html>") },
	} {
		a.on(change)
		if text := s.MustFail("github_get_issue", issue, want, "\nNext: "); strings.Contains(text, token) {
			t.Errorf("the token is in %q", text)
		}
	}
	a.on(failWith(502, "Server Error"))
	s.MustFail("github_create_issue", object{"repo": "acme/app", "title": "Once"}, "may have been made")
	if requests, _ := a.seen(); strings.Count(requests, "POST") != 1 {
		t.Errorf("a write was repeated: %s", requests)
	}
	a.on(nil)
	s.MustCall("github_get_issue", issue)
}

func testRateLimits(t *testing.T, a *api, s *testkit.Session) {
	var limited time.Time
	a.on(func(r *http.Request, endpoint string, answer *reply) {
		if limited.IsZero() || r.Method == http.MethodPost {
			limited = time.Now()
			failWith(429, "Slow down", "Retry-After", "1")(r, endpoint, answer)
		} else if time.Since(limited) < time.Second {
			t.Error("a request came before Retry-After")
		}
	})
	s.MustCall("github_list_issues", object{"repo": "acme/app"})
	s.MustFail("github_create_issue", object{"repo": "acme/app", "title": "Once"}, "wait 1 seconds")
	s.MustCall("github_list_issues", object{"repo": "acme/app"})
	if requests, _ := a.seen(); strings.Count(requests, "POST") != 1 {
		t.Errorf("a write was repeated: %s", requests)
	}

	a.on(failWith(403, "API rate limit exceeded", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix())))
	s.MustFail("github_search_code", object{"query": "a"}, "rate limit", "wait 3")
	a.on(nil)
	s.MustFail("github_search_code", object{"query": "b"}, "rate limit")
	s.MustCall("github_list_issues", object{"repo": "acme/app"})
	if requests, _ := a.seen(); strings.Contains(requests, "search") {
		t.Errorf("a search was sent with no quota left: %s", requests)
	}
}

func testDocs(t *testing.T, a *api, _ *testkit.Session) {
	home := testkit.NewHome(t)
	home.Env = append(home.Env, "GITHUB_TOKEN="+token)
	testkit.Contains(t, testkit.RunDoc(t, home, "docs/bundled.md#github", "install github", "install github --config base_url="+a.url), "opened by")
}
