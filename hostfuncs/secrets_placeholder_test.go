package hostfuncs

import (
	"encoding/base64"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAPlaceholderHasItsTokensForm(t *testing.T) {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	jwt := part(`{"alg":"HS256","typ":"JWT"}`) + "." + part(`{"sub":"ana-private","exp":1700000000,"roles":["boss"]}`) + ".c2lnbmF0dXJlLTEyMzQ1Njc4"
	plain := `mcprun-secret-KEY\.placeholder`
	for value, form := range map[string]string{
		"sk_test_51Hq8madeUp0123456789abc":            `sk_test_[A-Za-z0-9]{24}`,
		"rk_live_short":                               `rk_live_[A-Za-z0-9]{16}`,
		"acme_live_0f3a9c7e5b1d2468":                  `acme_live_[0-9a-f]{16}`,
		"xoxb-1234567890-2345678901-madeUp0123456789": `xoxb-\d{10}-\d{10}-[A-Za-z0-9]{16}`,
		"AKIAMADEUP0123456789":                        `AKIA[A-Z0-9]{16}`,
		"0f3a9c7e5b1d24680f3a9c7e5b1d2468":            `[0-9a-f]{32}`,
		"deadbeef-86f1-41af-91ab-2d7cd011db47":        `[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-a[0-9a-f]{3}-[0-9a-f]{12}`,
		"123456789:madeUp0123456789abcdef":            `\d{9}:[A-Za-z0-9]{22}`,
		"pk." + part(`{"u":"ana"}`) + ".madeUp012345": `pk\.eyJ1Ijoi[\w-]+\.[A-Za-z0-9]{12}`,
		jwt:                              part(`{"alg":"HS256","typ":"JWT"}`) + `\.eyJ[\w-]+\.[A-Za-z0-9]{24}`,
		"hunter2":                        plain,
		"correct-horse-battery-staple-9": plain,
		"my pass phrase 0123456789abcde": plain,
		"":                               plain,
	} {
		got := placeholderFor("KEY", value)
		if !regexp.MustCompile(`^`+form+`$`).MatchString(got) || got == placeholderFor("OTHER", value) {
			t.Errorf("%q gets %q, want %s and one of its own", value, got, form)
		}
	}
	payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(placeholderFor("KEY", jwt), ".")[1])
	if !regexp.MustCompile(`^\{"exp":4102444800,"roles":\[\],"sub":"[a-z]{16}"\}$`).Match(payload) {
		t.Errorf("the payload is %s", payload)
	}
}

func TestTokensOfOneFormGetOnePlaceholder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.SampledFrom([]string{"", "sk_live_", "acme_", "AIza"}).Draw(t, "prefix")
		tail := rapid.StringMatching(`Z9z[A-Za-z0-9]{12}[A-Za-z0-9_-]{16}x`)
		if a, b := placeholderFor("KEY", prefix+tail.Draw(t, "a")), placeholderFor("KEY", prefix+tail.Draw(t, "b")); a != b {
			t.Fatalf("%q and %q differ, and so tell of their values", a, b)
		}
	})
}

func FuzzPlaceholder(f *testing.F) {
	f.Add("sk_test_51Hq8madeUp0123456789abc")
	f.Add("pk.eyJ1IjoiYW5hIn0.madeUp012345")
	f.Fuzz(func(t *testing.T, value string) {
		if got := placeholderFor("KEY", value); len(got) < minTokenLength || strings.ContainsAny(got, " \r\n\"&%") {
			t.Errorf("%q gets %q", value, got)
		}
	})
}

func TestAShapedPlaceholderIsSwappedOrReported(t *testing.T) {
	const value = "sk_test_51Hq8madeUp0123456789abc"
	n := newInternet(t, serveHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), value) {
			t.Error("the value went into a body")
		} else if r.Header.Get("Authorization") != "Bearer "+value && r.URL.Query().Get("key") != value {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	access := netAccess(t, withToken+"env = 'TOKEN'\n", noGrant)
	secrets := NewSecrets("p", access, secretMap{"token": {value, []string{"http://api.example"}}})
	environ, err := secrets.Environ(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("MARK", strings.TrimPrefix(environ[0], "TOKEN=")).Replace
	for _, c := range []struct{ url, header, body, remedy string }{
		{"http://api.example/v1/a", "Authorization", "", ""},
		{"http://api.example/v1/a?key=MARK", "", "", ""},
		{"http://api.example/v1/a", "Authorization", `{"key": "MARK"}`, ""},
		{"http://api.example/v1/a", "", `{"key": "MARK"}`, "token:expose"},
		{"http://api.example/v1/botMARK/a", "", "", "token:expose"},
		{"http://api.example/v1/a?k=MARK", "", "", "token:query=k"},
		{"http://api.example/v1/a", "X-Odd", "", "token:header=X-Odd"},
		{"http://other.example/", "Authorization", "", "token:http://other.example"},
	} {
		call := writingCall()
		req, _ := http.NewRequestWithContext(WithCall(t.Context(), call), http.MethodPost, fill(c.url), strings.NewReader(fill(c.body)))
		if c.header != "" {
			req.Header.Set(c.header, fill("Bearer MARK"))
		}
		resp, err := NewHTTP(access, secrets, &n.Network).RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		var remedy string
		for _, d := range call.Denials() {
			remedy += d.Secret
		}
		if remedy != c.remedy || (resp.StatusCode == http.StatusOK) != (c.remedy == "") {
			t.Errorf("%v: status %d, remedy %q", c, resp.StatusCode, remedy)
		}
	}
}
