package github

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// These test the rules that GitHub's description gives in words, which no schema holds.

func testSearchKinds(t *testing.T, a *api, s *testkit.Session) {
	fineGrained := func(r *http.Request, _ string, answer *reply) {
		words := strings.FieldsFunc(r.URL.Query().Get("q"), func(r rune) bool { return strings.ContainsRune(" ()", r) })
		issues, pulls := slices.Contains(words, "is:issue"), slices.Contains(words, "is:pull-request")
		if issues == pulls {
			failWith(422, "Query must include 'is:issue' or 'is:pull-request'")(r, "", answer)
		} else if issues {
			delete(answer.body.(object)["items"].([]any)[0].(object), "pull_request")
		}
	}
	a.on(fineGrained)
	testkit.Contains(t, s.MustCall("github_search_issues", object{"query": "crash"}), "\tissue\t", "\tpull request\t")
	if text := s.MustCall("github_search_issues", object{"query": "crash type:pr"}); strings.Contains(text, "\tissue\t") {
		t.Error(text)
	}
	s.MustCall("github_search_issues", object{"query": "label:a OR label:b", "repo": "acme/app"})
	requests, _ := a.seen()
	testkit.Contains(t, requests, "advanced_search=true&page=1&per_page=15&q=%28label%3Aa+OR+label%3Ab%29+is%3Aissue+repo%3Aacme%2Fapp")
	a.on(nil)
	s.MustCall("github_search_code", object{"query": "a", "page": 34})
	s.MustFail("github_search_code", object{"query": "a", "page": 35}, "first 1000")
}

func testSilentOmissions(t *testing.T, a *api, s *testkit.Session) {
	a.on(func(r *http.Request, endpoint string, answer *reply) {
		switch endpoint {
		case "~/pulls/{pull_number}":
			maps.Copy(answer.body.(object), object{"mergeable": nil, "mergeable_state": "unknown", "merged_at": nil})
		case "~/pulls/{pull_number}/comments":
			comment := answer.body.([]any)[0].(object)
			delete(comment, "line")
			comment["original_line"] = 9
		case "~/pulls/{pull_number}/reviews":
			answer.body.([]any)[0].(object)["state"] = "PENDING"
		case "~/pulls/{pull_number}/merge":
			maps.Copy(answer.body.(object), object{"merged": false, "message": "Queued"})
		case "~/commits/{ref}/status":
			failWith(403, "Resource not accessible by personal access token")(r, endpoint, answer)
		case "~/issues/{issue_number}":
			failWith(410, "This issue was deleted")(r, endpoint, answer)
		case "~/git/trees/{tree_sha}":
			answer.body.(object)["truncated"] = true
		}
	})
	// The example's issue has the label bug alone.
	testkit.Contains(t, s.MustCall("github_create_issue", object{"repo": "acme/app", "title": "A", "labels": []string{"Bug", "ui"}}), `left off the labels ["ui"]`)
	pull := func(show string, page int) string {
		return s.MustCall("github_get_pull_request", object{"pull_request": "acme/app#7", "show": show, "page": page})
	}
	testkit.Contains(t, pull("summary", 1), "ask again")
	testkit.Contains(t, pull("comments", 1), "not yet sent", ":9 of an earlier commit")
	testkit.Contains(t, pull("checks", 1), "\tneutral\t", "may not read commit statuses")
	testkit.Contains(t, pull("diff", 100), "only the first 3000 files")
	s.MustFail("github_merge_pull_request", object{"pull_request": "acme/app#7"}, "did not merge it: Queued")
	s.MustFail("github_get_issue", object{"issue": "acme/app#1"}, "it was deleted")
	commit := func(path string) object {
		return object{"repo": "acme/app", "branch": "refs/heads/master", "message": "Tidy", "files": []object{{"path": path, "content": "x"}}}
	}
	s.MustFail("github_commit_files", commit("unlisted"), "too large for GitHub to list")
	s.MustCall("github_commit_files", commit("file.rb"))
	requests, _ := a.seen()
	testkit.Contains(t, requests, "PATCH /repos/acme/app/git/refs/heads/master ")
}
