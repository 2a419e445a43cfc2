package hostfuncs

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/manifest"
)

const (
	testToken = "t0k/en+<with>&odd=bytes"
	// withToken lets a plugin reach any site, and ends in its secret's table.
	withToken = "[capabilities]\nhttp = ['*']\n[config.base]\ndefault = 'http://api.example/v1'\n[secrets.token]\nfor = ['{base}']\n"
	asBearer  = "header = 'Authorization: Bearer {}'\n"
)

// A secretRig is a gate with testToken, and a server that notes where that arrives.
type secretRig struct {
	*HTTP
	arrived chan string
}

func newSecretRig(t *testing.T, use string, grant manifest.Grant, handler http.HandlerFunc) secretRig {
	arrived := make(chan string, 16)
	n := newInternet(t, serveHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		for _, fields := range []map[string][]string{r.Header, r.URL.Query(), {"basic": {password}}} {
			for name, values := range fields {
				if strings.Contains(values[0], testToken) {
					arrived <- r.Host + " " + name + "=" + strings.ReplaceAll(values[0], testToken, "TOKEN")
				}
			}
		}
		handler(w, r)
	}))
	access := netAccess(t, withToken+use, grant)
	source := secretMap{"token": {testToken, []string{"http://api.example"}}}
	return secretRig{NewHTTP(access, NewSecrets("p", access, source), &n.Network), arrived}
}

// expect makes a request and checks everywhere that the token arrived.
func (r secretRig) expect(t *testing.T, want, line string, headers ...string) {
	t.Helper()
	call := writingCall()
	private := false
	call.OnPrivate = func() { private = true }
	if got := request(r.HTTP, call, line, headers...); got.err != nil {
		t.Fatal(got.err)
	}
	var arrivals []string
	for len(r.arrived) > 0 {
		arrivals = append(arrivals, <-r.arrived)
	}
	if got := strings.Join(arrivals, "; "); got != want || private != (want != "") {
		t.Errorf("%s %v: the token arrived as %q, want %q; private: %v", line, headers, got, want, private)
	}
}

func TestASecretGoesOnlyWhereItsRulesSay(t *testing.T) {
	bounce := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/away" { // passes its whole query on, as careless servers do
			http.Redirect(w, r, "http://other.example/?"+r.URL.RawQuery, http.StatusFound)
		}
	}
	for use, want := range map[string]string{asBearer: "api.example Authorization=Bearer TOKEN", "query = 'key'": "api.example key=TOKEN"} {
		rig := newSecretRig(t, use, noGrant, bounce)
		rig.expect(t, want, "GET http://api.example/v1/a?key=own", "Authorization", "own")
		rig.expect(t, want, "GET http://api.example/v1/away")
		for _, elsewhere := range []string{"other.example/v1/a", "api.example:81/v1/a", "sub.api.example/v1/a", "api.example/v2", "api.example/v1/../echo"} {
			rig.expect(t, "", "GET http://"+elsewhere)
		}
	}
}

func TestAPlaceholderIsSwappedOnlyInItsPlace(t *testing.T) {
	mark := placeholder("token")
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("ana:"+mark))
	rig := newSecretRig(t, asBearer+"env = 'TOKEN'", noGrant, answerOK)
	if environ, err := rig.secrets.Environ(context.Background()); err != nil || !slices.Equal(environ, []string{"TOKEN=" + mark}) {
		t.Fatal(environ, err)
	}
	rig.expect(t, "api.example Authorization=token TOKEN", "GET http://api.example/v1/?token="+mark, "Authorization", "token "+mark, "X-Api-Key", mark)
	rig.expect(t, "api.example basic=TOKEN", "GET http://api.example/v1/", "Authorization", basic)
	rig.expect(t, "", "GET http://other.example/v1/", "Authorization", "token "+mark)

	rig = newSecretRig(t, "env = 'TOKEN'", noGrant, answerOK)
	rig.expect(t, "api.example Private-Token=TOKEN", "GET http://api.example/v1/", "Private-Token", mark)
	rig.expect(t, "api.example api_key=TOKEN", "GET http://api.example/v1/?api_key="+mark)
	rig.expect(t, "", "GET http://api.example/v1/?title="+mark+"&pageToken="+mark, "User-Agent", mark, "Idempotency-Key", mark)
}

func TestASecretStaysWithTheOriginItWasSetFor(t *testing.T) {
	rig := newSecretRig(t, asBearer, manifest.Grant{Settings: map[string]string{"base": "http://moved.example"}}, answerOK)
	denial := request(rig.HTTP, writingCall(), "GET http://moved.example/").mustBeDenied(t, "set for http://api.example, not for http://moved.example")
	if want := []string{"secret", "set", "p", "token"}; !slices.Equal(denial.Command, want) || len(rig.arrived) > 0 {
		t.Errorf("the remedy is %v; %d arrivals", denial.Command, len(rig.arrived))
	}
}

func TestOnlyAnExposedSecretReachesTheGuest(t *testing.T) {
	ctx := context.Background()
	sent, exposed := secretMap{"token": {testToken, []string{"http://api.example"}}}, secretMap{"token": {testToken, []string{exposedOrigin}}}
	for _, c := range []struct {
		use            string
		source         SecretSource
		value, refusal string
	}{
		{"expose = true", exposed, testToken, ""},
		{"expose = true\noptional = true", nil, "", ""},
		{"expose = true", nil, "", "it is not set"},
		{"expose = true", sent, "", "not for the plugin itself"}, // an update that starts to expose it
		{asBearer, exposed, "", "does not expose it to the plugin, whose code need not read it"},
	} {
		value, err := NewSecrets("p", netAccess(t, withToken+c.use, noGrant), c.source).Exposed(ctx, "token")
		if value != c.value || (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %q, %v", c.use, value, err)
		}
	}
	// The plugin may have kept the value from an earlier process.
	if got := NewSecrets("p", netAccess(t, withToken+"expose = true", noGrant), exposed).Scrub("is " + testToken); got != "is ***" {
		t.Errorf("an unused secret was scrubbed to %q", got)
	}
}

func TestAnEchoedSecretIsBlanked(t *testing.T) {
	rig := newSecretRig(t, asBearer, noGrant, func(w http.ResponseWriter, r *http.Request) {
		sent := r.Header.Get("Authorization")
		if r.URL.Path == "/v1/junk" {
			rawResponse("x"+testToken+"\r\n")(w, r)
			return
		}
		w.Header().Set("X-Echo", sent)
		quoted, _ := json.Marshal(sent)
		_, _ = fmt.Fprintf(w, "%s|%s|%s|%s|%x", sent, quoted, url.QueryEscape(sent), r.Header.Get("Range"), testToken)
	})
	got := request(rig.HTTP, writingCall(), "GET http://api.example/v1/", "Range", "bytes=7-9")
	if got.mustBe(t, `Bearer ***|"Bearer ***"|Bearer+***||***`); got.header.Get("X-Echo") != "Bearer ***" || got.header.Get("Content-Length") != "" {
		t.Errorf("the header is %v", got.header)
	}
	request(rig.HTTP, writingCall(), "GET http://api.example/v1/junk").mustFail(t, `"x***"`)
}

func TestBlankingDoesNotDelayAnEventStream(t *testing.T) {
	source, sink := io.Pipe()
	defer sink.Close()
	go func() { _, _ = io.WriteString(sink, "data: "+testToken+"\n") }()
	if line, err := bufio.NewReader(newBlanker([]string{testToken}).reader(source)).ReadString('\n'); line != "data: ***\n" {
		t.Errorf("got %q, %v", line, err)
	}
}

func TestBase64OfASecretIsBlankedAtAnyOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[!-~]{8,40}`).Draw(t, "value")
		encoded := base64.StdEncoding.EncodeToString([]byte(rapid.String().Draw(t, "before") + value + rapid.String().Draw(t, "after")))
		if got := newBlanker([]string{value}).blank(encoded); len(got) > len(encoded)-len(value)+len(blanked) {
			t.Fatalf("%q became %q", encoded, got)
		}
	})
}

func FuzzBlankingAStreamEqualsBlankingItWhole(f *testing.F) {
	f.Add("abab", "ababc", "xabababababcab")
	f.Add("aaaa", "aaaaaaaa", strings.Repeat("a", 23))
	f.Add(testToken, "", url.QueryEscape(testToken)+testToken[:9])
	f.Fuzz(func(t *testing.T, first, second, text string) {
		b := newBlanker([]string{first, second})
		whole := b.blank(text)
		streamed, err := io.ReadAll(b.reader(iotest.OneByteReader(strings.NewReader(text))))
		if err != nil || string(streamed) != whole {
			t.Fatalf("streamed %q, %v; whole %q", streamed, err, whole)
		}
		if len(first) >= MinSecretLength && !strings.Contains(first, "*") && strings.Contains(whole, first) {
			t.Fatalf("%q is still in %q", first, whole)
		}
	})
}

func TestAnExposedSecretThatIsAlsoASettingIsNotBlanked(t *testing.T) {
	const declared = "[capabilities]\nhttp = ['*']\n[config.user]\ndefault = 'shop'\n[secrets.password]\n"
	for _, c := range []struct{ use, value, want string }{
		{"expose = true", "shop", "shop shops"},
		{"expose = true", "shops", "shop ***"},
		{"for = ['http://api.example']\n" + asBearer, "shop", "*** ***s"},
	} {
		secrets := NewSecrets("p", netAccess(t, declared+c.use, manifest.Grant{}), secretMap{"password": {Value: c.value}})
		if got := secrets.Scrub("shop shops"); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
