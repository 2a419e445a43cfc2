package registry

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

type answerFunc func(*http.Request) (string, error)

func (f answerFunc) RoundTrip(req *http.Request) (*http.Response, error) {
	text, err := f(req)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(text))}, err
}

func searchWith(t *testing.T, answer answerFunc) Found {
	return Registry{"https://registry.example", &http.Client{Transport: answer}}.Search(t.Context(), Query{"jira"}, Cache(t.TempDir()))
}

func TestSlowRegistryIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		found := searchWith(t, func(req *http.Request) (string, error) {
			<-req.Context().Done()
			return "", context.Canceled
		})
		if !strings.Contains(fmt.Sprint(found.Err), "did not answer within 15s") {
			t.Error(found.Err)
		}
	})
}

func TestEndlessRegistryIsCutShortAndABadEntrySpoilsNoOther(t *testing.T) {
	pages := 0
	found := searchWith(t, func(*http.Request) (string, error) {
		pages++
		return fmt.Sprintf(`{"servers": [7, {"server": {"name": "a/jira%d", "version": "1"}}], "metadata": {"nextCursor": "%[1]d"}}`, pages), nil
	})
	if notes := strings.Join(found.Notes, "\n"); len(found.Entries) != maxPages || !strings.Contains(notes, "rest was not read") || !strings.Contains(notes, "10 malformed") {
		t.Errorf("%+v", found)
	}
	found = searchWith(t, func(*http.Request) (string, error) {
		return `{"servers": [], "metadata": {"nextCursor": "again"}}`, nil
	})
	if !strings.Contains(fmt.Sprint(found.Err), "circle") {
		t.Error(found.Err)
	}
}

func TestSecretHeaders(t *testing.T) {
	token := map[string]Input{"token": {IsSecret: true}}
	for want, header := range map[string]Input{
		"X-Key: {}":               {Name: "X-Key", IsSecret: true, IsRequired: true},
		"Authorization: Token {}": {Name: "Authorization", Value: "Token {token}", Variables: token, IsRequired: true},
		"X-Key: key={}":           {Name: "X-Key", Value: "key={undeclared}", IsSecret: true, IsRequired: true},
		"Authorization: Key {}":   {Name: "Authorization", Value: "Key {token}", Variables: map[string]Input{"token": {IsRequired: true}}},
		"":                        {Name: "Authorization", IsSecret: true, IsRequired: true},
	} {
		way := Way{Via: ViaRemote, remote: Remote{URL: "https://a.example", Headers: []Input{header}}}
		if l, err := way.Launch(nil); err != nil || strings.Join(l.Headers, "") != want {
			t.Errorf("got %q, %v; want %q", l.Headers, err, want)
		}
	}
}

func TestSloppyEntryIsReadAsItWasMeant(t *testing.T) {
	e, err := parseEntry([]byte(`{"server": {"name": "a/b", "version": "1", "packages": [{"registryType": "npm", "identifier": "b", "packageArguments": [
		{"type": "named", "name": "port", "default": 8080}, {"type": "named", "name": "--mode=", "value": true}, {"type": "named", "name": "--read-only", "isRequired": true}
	], "environmentVariables": [{"name": "GITHUB_TOKEN", "isRequired": true, "default": null}]}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	l, err := e.Ways(nil, nil)[0].Launch(func(q Question) (string, error) { return cmp.Or(q.Default, "true"), nil })
	if got := fmt.Sprint(l.Args, l.Secrets); err != nil || got != "[--port 8080 --mode=true --read-only] [GITHUB_TOKEN]" {
		t.Errorf("got %s, %v", got, err)
	}
}

// Whatever an entry says, it leads to no local file or program, and no secret is asked for in the clear.
func FuzzEntry(f *testing.F) {
	f.Add(`{"server": {"name": "a/b", "version": "1", "packages": [{"registryType": "npm", "identifier": "b", "version": "1.0.0",
		"packageArguments": [{"type": "named", "name": "--x", "value": "{y}", "variables": {"y": {"isSecret": true}}}], "environmentVariables": [{"name": "A"}]}]}}`)
	f.Add(`{"server": {"name": "a/b", "version": "1", "packages": [{"registryType": "mcpb", "identifier": "/etc/a.wasm"}],
		"remotes": [{"type": "sse", "url": "https://{a}/", "variables": {"a": {}}, "headers": [{"name": "K", "value": "{k}", "variables": {"k": {"isSecret": true}}}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := parseEntry([]byte(text))
		if err != nil {
			return
		}
		for _, way := range slices.DeleteFunc(e.Ways(nil, nil), func(w Way) bool { return w.Unusable != "" }) {
			l, err := way.Launch(func(q Question) (string, error) {
				if q.IsSecret {
					t.Errorf("the secret %s was asked for", q.Key)
				}
				return "x", nil
			})
			scheme, _, _ := strings.Cut(l.Source, ":")
			if err == nil && (!slices.Contains([]string{"http", "https", "oci", "npm", "pypi", "remote"}, scheme) || strings.Contains(strings.Join(l.Headers, ""), "${")) {
				t.Errorf("it leads to %+v", l)
			}
		}
	})
}
