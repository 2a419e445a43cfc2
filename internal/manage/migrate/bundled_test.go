package migrate

import "testing"

func TestGitHubHostKeepsItsOrigin(t *testing.T) {
	for host, want := range map[string]string{
		"http://127.0.0.1:8080":       "http://127.0.0.1:8080/api/v3",
		"HTTPS://Git.Example/":        "https://git.example/api/v3",
		"git.example:8443":            "https://git.example:8443/api/v3",
		"https://git.example/api/v3/": "https://git.example/api/v3",
		"https://acme.ghe.com":        "https://api.acme.ghe.com",
		"api.acme.ghe.com":            "https://api.acme.ghe.com",
		"https://api.github.com":      "",
		"":                            "",
	} {
		if got := githubAPI(host); got != want {
			t.Errorf("%s: got %s, want %s", host, got, want)
		}
	}
}
