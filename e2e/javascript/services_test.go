package javascript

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

const token = "tok-5f2c9a7e41d8"

// withToken answers only requests that carry the real token.
func withToken(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			return
		}
		handler(w, r)
	}
}

func setSecret(t *testing.T, h *testkit.Home, plugin, key string) {
	t.Helper()
	if r := h.RunInput(token, "secret", "set", plugin, key); r.Code != 0 {
		t.Fatal(r.Output())
	}
}

func TestTheGitLabServerAnswersAsOnNode(t *testing.T) {
	t.Parallel()
	gitlab := httptest.NewServer(withToken(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.Method + " " + r.URL.EscapedPath() {
		case "GET /api/v4/projects/acme%2Fapp/repository/files/src%2Fa.txt":
			fmt.Fprintf(w, `{"file_name": "a.txt", "file_path": %q, "size": 3, "encoding": "base64", "content": "aMOp",
				"content_sha256": "0", "ref": %q, "blob_id": "1", "last_commit_id": "2"}`, r.Header.Get("Authorization"), r.URL.Query().Get("ref"))
		case "POST /api/v4/projects/7/issues":
			fmt.Fprintf(w, `{"id": 1, "iid": 1, "project_id": 7, "title": "t", "description": %q, "state": "opened", "assignees": [], "labels": [],
				"author": {"username": "ana", "id": 1, "name": "Ana", "avatar_url": "", "web_url": ""},
				"milestone": null, "created_at": "", "updated_at": "", "closed_at": null, "web_url": ""}`, body)
		default:
			http.NotFound(w, r)
		}
	}))
	defer gitlab.Close()
	const key = "GITLAB_PERSONAL_ACCESS_TOKEN"
	api := "GITLAB_API_URL=" + gitlab.URL + "/api/v4"
	r := installReference(t, "gitlab", "--http", gitlab.URL, "--env", api, "--secret", key)
	setSecret(t, r.home, "it", key)
	r.connect([]string{api, key + "=" + token}, r.script)

	// The service echoes the token, which the sandboxed server gets blanked.
	file := args{"project_id": "acme/app", "file_path": "src/a.txt"}
	testkit.Contains(t, answer(t, r.node, "get_file_contents", file), "Bearer "+token)
	testkit.Contains(t, r.here.MustCall("it_get_file_contents", file), "Bearer ***")
	r.neutral = strings.NewReplacer(token, "***").Replace
	r.agree("get_file_contents", `{"project_id": "acme/app", "file_path": "src/a.txt", "ref": "dev"}`, "hé")
	r.agree("create_issue", `{"project_id": "7", "title": "Crash on é", "labels": ["a", "b"]}`, "Crash on é")
	r.agree("get_file_contents", `{"project_id": "gone", "file_path": "x"}`, "error: GitLab API error: Not Found")
}

func TestTheGitHubServerAnswersAsOnNode(t *testing.T) {
	t.Parallel()
	github := withToken(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/repos/acme/app/") {
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"message": "No such repository"}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"request": "%s %s", "body": %q, "sent": %q}`, r.Method, r.URL.RequestURI(), body, r.Header.Get("Authorization"))
	})
	const key = "GITHUB_PERSONAL_ACCESS_TOKEN"
	r := installReference(t, "github", "--http", "https://api.github.com", "--secret", key)
	r.home.Configure(testkit.Impersonate(t, github))
	setSecret(t, r.home, "it", key)

	// Node's fetch takes no proxy, so there the address is replaced as it is called.
	plain := httptest.NewServer(github)
	defer plain.Close()
	redirect := testkit.WriteFile(t, filepath.Join(t.TempDir(), "redirect.cjs"),
		fmt.Sprintf(`const real = fetch; globalThis.fetch = (url, init) => real(%q + url.replace(/^https:..[^/]*/, ""), init);`, plain.URL))
	r.connect([]string{key + "=" + token}, "--require", redirect, r.script)

	testkit.Contains(t, r.here.MustCall("it_get_issue", args{"owner": "acme", "repo": "app", "issue_number": 1}), `"sent": "Bearer ***"`)
	r.neutral = strings.NewReplacer(token, "***").Replace
	r.agree("list_issues", `{"owner": "acme", "repo": "app", "labels": ["bug", "é"]}`, "GET /repos/acme/app/issues?labels=bug")
	r.agree("add_issue_comment", `{"owner": "acme", "repo": "app", "issue_number": 2, "body": "Seen 🌍"}`, "Seen 🌍")
	r.agree("get_issue", `{"owner": "acme", "repo": "gone", "issue_number": 1}`, "No such repository")
}
