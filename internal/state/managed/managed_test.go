package managed

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

func parsed(t *testing.T, text string) Policy {
	t.Helper()
	rules, err := Parse("policy.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Policy{rules}
}

func judgeAll(t *testing.T, check func(string) error, allowed, refused string) {
	t.Helper()
	for want, texts := range map[bool]string{true: allowed, false: refused} {
		for text := range strings.FieldsSeq(texts) {
			if err := check(text); (err == nil) != want {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
}

func TestSources(t *testing.T) {
	p := parsed(t, `sources = ["oci://registry.example.com/team/*", "oci://ghcr.io/a/b", "remote:https://*.example.com", "npm:@acme/*", "npm:left", "pypi:Acme_Tools", "/opt/plugins", "https://files.example.com/ok"]`)
	judgeAll(t, p.CheckSource,
		`oci://Registry.example.com/team/a/b:1 oci://ghcr.io/a/b:1 oci://ghcr.io/a/b@sha256:00 remote:https://mcp.example.com remote:https://a.b.example.com/mcp?x=1
		npm:@acme/jira@1.0.0 npm:left@^2 pypi:acme-tools==1.0 pypi:acme.tools[cli] /opt/plugins/a.mcprun`,
		`oci://registry.example.com/other oci://registry.example.com.evil.test/team/a oci://registry.example.com/team/../other oci://ghcr.io/a/bc
		oci://registry.example.com/team/%2e%2e/other remote:https://evil.test/.example.com remote:https://a.example.com@evil.test remote:https://evil.test#.example.com
		remote:https://evil.test?.example.com remote:http://mcp.example.com remote:https://a.example.com:8443 https://mcp.example.com
		https://files.example.com/ok@evil npm:@acmee/jira npm:left-pad pypi:acme-tools-evil /opt/plugins-evil exec:/opt/plugins/a`)
	judgeAll(t, parsed(t, `sources = []`).CheckSource, "", "npm:left")
	judgeAll(t, parsed(t, `sources = ["*"]`).CheckSource, "npm:left oci://a/b", "")
}

func TestHosts(t *testing.T) {
	judgeAll(t, parsed(t, `deny_hosts = ["*.Pastes.example", "bücher.example", "10.0.0.0/8", "::1"]`).CheckHost,
		"notpastes.example pastes.example.com shop.bücher.example 11.0.0.1",
		"pastes.example a.b.PASTES.example. xn--bcher-kva.example 10.2.3.4 ::ffff:10.2.3.4 [0::1]")
}

func TestAnotherHomeUncoversNothing(t *testing.T) {
	account, err := user.Current()
	if err != nil {
		t.Skip(err)
	}
	t.Setenv("HOME", t.TempDir())
	if p := parsed(t, `deny_paths = ["~/finance"]`); p.CheckPath(filepath.Join(account.HomeDir, "finance", "a")) == nil || p.CheckPath(filepath.Join(account.HomeDir, "notes")) != nil {
		t.Errorf("it hides %q", p.Deny())
	}
}

func TestOnlyTheSystemsFileMayBeAbsent(t *testing.T) {
	dir := t.TempDir()
	absent, present := filepath.Join(dir, "absent"), filepath.Join(dir, "present")
	if err := os.WriteFile(present, []byte("unsigned = false"), 0o600); err != nil {
		t.Fatal(err)
	}
	if p, err := load([]string{absent, present}); err != nil || len(p) != 1 {
		t.Errorf("%v, %v", p, err)
	}
	for _, files := range [][]string{{present, absent}, {dir}} {
		if _, err := load(files); err == nil {
			t.Errorf("%q was read", files)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("sources = [\"oci://a/*\", \"npm:b\"]\ndeny_hosts = [\"*.a.example\", \"10.0.0.0/8\"]\ndeny_paths = [\"~/a\"]\nconfirm = \"write\"", "oci://a/b")
	f.Fuzz(func(t *testing.T, text, subject string) {
		rules, err := Parse("policy.toml", []byte(text))
		if err != nil {
			return
		}
		// A further file can only take away.
		one, two := Policy{rules}, Policy{new(Rules), rules}
		if one.CheckSource(subject) != nil && two.CheckSource(subject) == nil || one.CheckHost(subject) != nil && two.CheckHost(subject) == nil {
			t.Errorf("%q came to be allowed", subject)
		}
	})
}
