package remote

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A habit is one way in which a service departs from the strict authority. It
// may change the request, and the JSON answer that next gives, or answer itself.
type habit func(w http.ResponseWriter, r *http.Request, next func() (status int, answer object)) (int, object)

// withHabits returns a home whose wiki logs in at a stand-in with those habits.
// path is that of its issuer, whose metadata is then only where OpenID puts it.
func withHabits(t *testing.T, path string, habits ...habit) (*testkit.Home, *authority) {
	t.Parallel()
	a := newAuthority(t, newService(t, true))
	front := httptest.NewUnstartedServer(nil)
	a.URL = "http://" + front.Listener.Addr().String() + path
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		inside, found := strings.CutPrefix(r.URL.Path, path)
		if !found {
			http.Error(w, `{"error": "BadRequest"}`, http.StatusBadRequest)
			return
		}
		r.URL.Path = inside
		next := func() (status int, answer object) {
			recorder, inner := httptest.NewRecorder(), r.Clone(r.Context())
			inner.URL.Path = strings.Replace(inside, "openid-configuration", "oauth-authorization-server", 1)
			a.ServeHTTP(recorder, inner)
			_ = json.Unmarshal(recorder.Body.Bytes(), &answer) // a redirect has none
			maps.Copy(w.Header(), recorder.Header())
			return recorder.Code, answer
		}
		for _, h := range habits {
			rest := next
			next = func() (int, object) { return h(w, r, rest) }
		}
		if status, answer := next(); status != 0 {
			writeJSON(w, status, answer)
		}
	})
	front.Start()
	t.Cleanup(front.Close)
	return installed(t, a.wiki.address), a
}

// answering changes the successful answers of the paths that contain part.
func answering(part string, change func(r *http.Request, answer object)) habit {
	return func(_ http.ResponseWriter, r *http.Request, next func() (int, object)) (int, object) {
		status, answer := next()
		if strings.Contains(r.URL.Path, part) && status < 300 {
			change(r, answer)
		}
		return status, answer
	}
}

func metadata(change func(answer object)) habit {
	return answering("/.well-known/", func(_ *http.Request, answer object) { change(answer) })
}

// refusing turns away the requests to path that are bad, with an error code.
func refusing(path string, status int, code string, bad func(r *http.Request) bool) habit {
	return func(w http.ResponseWriter, r *http.Request, next func() (int, object)) (int, object) {
		if r.URL.Path != path || !bad(r) {
			return next()
		}
		w.Header().Set("Location", r.Form.Get("redirect_uri")+"?"+url.Values{"error": {code}, "state": r.Form["state"]}.Encode())
		return status, object{"error": code}
	}
}

// naming adds iss to the authorization response.
func naming(iss func(r *http.Request) string) habit {
	return func(w http.ResponseWriter, r *http.Request, next func() (int, object)) (int, object) {
		status, answer := next()
		w.Header().Set("Location", w.Header().Get("Location")+"&iss="+url.QueryEscape(iss(r)))
		return status, answer
	}
}

var (
	silentOnPKCE   = metadata(func(m object) { delete(m, "code_challenge_methods_supported") })
	noRegistration = metadata(func(m object) { delete(m, "registration_endpoint") })
)

// follow runs the command that a refusal ends with.
func follow(h *testkit.Home, refused testkit.Result) testkit.Result {
	_, command, _ := strings.Cut(refused.Stderr, "to go on: mcprun ")
	return h.Run(strings.Fields(strings.ReplaceAll(command, "'", ""))...)
}

// outlasts checks that the login works, is renewed, and can be made again with no flag.
func outlasts(t *testing.T, h *testkit.Home, a *authority, login testkit.Result) {
	t.Helper()
	testkit.Contains(t, login.Output(), "Logged in")
	wantAbsent(t, login.Output(), "s3cret", "no refresh token")
	h.MustRun("call", "wiki_search")
	a.expire()
	h.MustRun("call", "wiki_search")
	a.wantRenewals(t, 1)
	h.MustRun("login", "wiki")
	a.expire()
	h.MustRun("call", "wiki_search")
}

func TestEntraID(t *testing.T) {
	var a *authority
	// It takes the server from the scopes, and refuses a resource beside them.
	byScope := func(_ http.ResponseWriter, r *http.Request, next func() (int, object)) (int, object) {
		if r.Form.Has("scope") || r.Form.Has("code") {
			r.Form.Set("resource", a.wiki.address)
			r.Form.Set("scope", strings.TrimPrefix(r.Form.Get("scope"), "offline_access "))
		}
		return next()
	}
	h, a := withHabits(t, "/organizations/v2.0", silentOnPKCE, noRegistration, byScope,
		metadata(func(m object) {
			m["issuer"], m["scopes_supported"] = strings.Replace(a.URL, "organizations", "{tenantid}", 1), []string{"openid", "offline_access"}
		}),
		refusing("/authorize", http.StatusFound, "AADSTS9010010", func(r *http.Request) bool { return r.Form.Has("resource") }),
		refusing("/authorize", http.StatusFound, "AADSTS90095", func(r *http.Request) bool { return r.Form.Has("prompt") }),
		refusing("/token", http.StatusBadRequest, "AADSTS9010010", func(r *http.Request) bool { return r.Form.Has("resource") }),
		naming(func(r *http.Request) string { return "http://" + r.Host + "/72f988bf-86f1/v2.0" }),
	)
	refused := h.MustFail([]string{"login", "wiki", "--client-id", "mine"}, "does not match", "--accept-issuer", "{tenantid}", "--assume-pkce")
	refused = follow(h, refused)
	testkit.Contains(t, refused.Stderr, "AADSTS9010010", "code_challenge_method=S256")
	outlasts(t, h, a, follow(h, refused))
}

func TestCognito(t *testing.T) {
	redirect := "http://localhost:" + freePort() + "/oauth/done"
	var a *authority
	h, a := withHabits(t, "/eu-west-1_pool", silentOnPKCE, noRegistration,
		refusing("/authorize", http.StatusFound, "redirect_mismatch", func(r *http.Request) bool { return r.Form.Get("redirect_uri") != redirect }),
		answering("/token", func(r *http.Request, answer object) { // a refresh token is not replaced
			if r.Form.Has("refresh_token") {
				delete(answer, "refresh_token")
				a.with(func() { a.refresh[r.Form.Get("refresh_token")] = true })
			}
		}),
	)
	h.MustFail([]string{"login", "wiki", "--client-id", "mine", "--assume-pkce"}, "redirect_mismatch", "--redirect-uri http://localhost/")
	h.MustFail([]string{"login", "wiki", "--assume-pkce", "--redirect-uri", "http://wiki.example/"}, "on localhost")
	outlasts(t, h, a, follow(h, h.MustFail([]string{"login", "wiki", "--client-id", "mine", "--redirect-uri", redirect}, "PKCE")))
	a.expire()
	h.MustRun("call", "wiki_search")
}

func TestGoogle(t *testing.T) {
	var a *authority
	var asked url.Values
	h, a := withHabits(t, "", noRegistration, func(_ http.ResponseWriter, r *http.Request, next func() (int, object)) (int, object) {
		a.with(func() {
			if r.URL.Path == "/authorize" {
				asked = r.Form
			}
		})
		return next()
	}, answering("/token", func(_ *http.Request, answer object) {
		a.with(func() {
			if asked.Get("access_type") != "offline" || asked.Get("prompt") != "consent" {
				delete(answer, "refresh_token")
			}
		})
	}))
	outlasts(t, h, a, h.MustRun("login", "wiki", "--client-id", "mine"))
	testkit.Contains(t, h.MustRun("login", "wiki", "--auth-param", "access_type=", "--auth-param", "hd=a.example").Stderr, "no refresh token", "hd=a.example")
	h.MustFail([]string{"login", "wiki", "--auth-param", "state=x"}, "cannot set state")
}

func TestSlack(t *testing.T) {
	h, a := withHabits(t, "", noRegistration,
		metadata(func(m object) { m["token_endpoint_auth_methods_supported"] = []string{"client_secret_post"} }),
		answering("/token", func(_ *http.Request, answer object) { answer["ok"], answer["token_type"] = true, "user" }),
		func(_ http.ResponseWriter, r *http.Request, next func() (int, object)) (int, object) {
			if status, answer := next(); r.URL.Path != "/token" || status == http.StatusOK {
				return status, answer
			}
			return http.StatusOK, object{"ok": false, "error": "invalid_refresh_token"}
		},
		refusing("/token", http.StatusOK, "bad_client_secret", func(r *http.Request) bool { return r.Form.Get("client_secret") != "s3cret-app" }),
	)
	outlasts(t, h, a, h.RunInput("s3cret-app\n", "login", "wiki", "--client-id", "mine", "--client-secret"))
	a.with(func() { clear(a.refresh) })
	a.expire()
	h.MustFail([]string{"call", "wiki_search"}, "login has expired")
}

func TestAtlassian(t *testing.T) {
	var a *authority
	issuer := "https://auth.example"
	h, a := withHabits(t, "/VCeDsk8Z", metadata(func(m object) { a.with(func() { m["issuer"] = issuer }) }), naming(func(*http.Request) string { return "https://auth.example" }))
	h.MustFail([]string{"login", "wiki", "--accept-issuer", "https://other.example"}, "does not match")
	outlasts(t, h, a, follow(h, h.MustFail([]string{"login", "wiki"}, "--accept-issuer https://auth.example")))

	a.with(func() { issuer = "https://third.example" })
	testkit.Contains(t, follow(h, h.MustFail([]string{"login", "wiki"}, "does not match")).Stderr, "the answer came from")
}

func TestServicesThatNeedNoFlag(t *testing.T) {
	issuesSecret := answering("/register", func(_ *http.Request, c object) {
		c["client_secret"], c["token_endpoint_auth_method"] = "s3cret-app", "none"
	})
	wants := func(proof func(r *http.Request) bool) habit {
		return refusing("/token", http.StatusUnauthorized, "invalid_client", func(r *http.Request) bool {
			if id, _, basic := r.BasicAuth(); basic {
				r.Form.Set("client_id", id)
			}
			return !proof(r)
		})
	}
	page := func(kind, text string) habit {
		return func(w http.ResponseWriter, r *http.Request, next func() (int, object)) (int, object) {
			if !strings.HasSuffix(r.URL.Path, "oauth-authorization-server") {
				return next()
			}
			w.Header().Set("Content-Type", kind)
			fmt.Fprint(w, text)
			return 0, nil
		}
	}
	for name, habits := range map[string][]habit{
		"only localhost": {
			refusing("/register", http.StatusForbidden, "blocked", func(r *http.Request) bool {
				var asked struct {
					URIs []string `json:"redirect_uris"`
				}
				return json.NewDecoder(r.Body).Decode(&asked) != nil || !strings.HasPrefix(asked.URIs[0], "http://localhost:")
			}),
			refusing("/authorize", http.StatusFound, "blocked", func(r *http.Request) bool { return strings.Contains(r.Form.Get("redirect_uri"), "127.0.0.1") }),
		},
		"a public client's secret, in the body": {issuesSecret, wants(func(r *http.Request) bool { return r.Form.Get("client_secret") == "s3cret-app" })},
		"a public client's secret, as Basic":    {issuesSecret, wants(func(r *http.Request) bool { _, secret, _ := r.BasicAuth(); return secret == "s3cret-app" })},
		"a public client's secret, unwanted":    {issuesSecret, wants(func(r *http.Request) bool { return !r.Form.Has("client_secret") && r.Header.Get("Authorization") == "" })},
		"a registration with a date as text": {answering("/register", func(_ *http.Request, c object) {
			c["client_id_issued_at"], c["scope"] = "2026-01-01T00:00:00Z", []string{"read"}
		})},
		"a page for metadata":          {page("text/html", "<!doctype html>")},
		"a page that is called JSON":   {page("application/json", "\n<html>")},
		"an error with the status 200": {page("application/json", `{"error": "not found"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			h, a := withHabits(t, "", habits...)
			outlasts(t, h, a, h.MustRun("login", "wiki"))
		})
	}
}

func TestWhatNoFlagGetsPast(t *testing.T) {
	for want, h := range map[string]habit{
		"lacks PKCE":  metadata(func(m object) { m["code_challenge_methods_supported"] = []string{"plain"} }),
		"only bearer": answering("/token", func(_ *http.Request, answer object) { answer["token_type"] = "DPoP" }),
	} {
		t.Run(want, func(t *testing.T) {
			home, _ := withHabits(t, "", h)
			wantAbsent(t, home.MustFail([]string{"login", "wiki", "--assume-pkce"}, want).Stderr, "to go on")
		})
	}
}

func TestAServerMayCallItselfByAPathAboveItAndByNoOtherNameUnasked(t *testing.T) {
	for path, refused := range map[string]bool{"/team": false, "/team/": false, "/te": true, "/other": true} {
		a := newAuthority(t, newService(t, true))
		a.wiki.mux.Handle("/team/mcp", a.wiki)
		a.wiki.address = a.wiki.URL + path
		h := installed(t, a.wiki.URL+"/team/mcp")
		login := h.Run("login", "wiki")
		if refused {
			testkit.Contains(t, login.Stderr, "another server", "--accept-resource "+a.wiki.address)
			login = follow(h, login)
		}
		outlasts(t, h, a, login)
	}
}
