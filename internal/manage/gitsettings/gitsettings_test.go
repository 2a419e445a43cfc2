//go:build unix

package gitsettings

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheFilesAreReadAsGitReadsThem(t *testing.T) {
	testkit.Program(t, "git")
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1"} {
		t.Setenv(name, value)
	}
	for name, text := range map[string]string{
		".config/git/config": "[core]\n\teol = lf\n",
		".gitconfig":         "\ufeff[User]\r\n\tName = \"Ana B\" ; me\r\n[include]\n\tpath = more/inc\n[github]\n\ttoken = TOKEN\n[includeIf \"gitdir:~/Job/\"]\n\tpath = ~/job\n",
		"more/inc":           "[commit]\n\tgpgSign\n[core]\n\texcludesFile = ~/ignored\n",
		"job":                "[user]\n\temail = ana@job.example\n",
		"ignored":            "\ufeff# editors\r\n\r\n*.swp\r\n",
	} {
		testkit.WriteFile(t, filepath.Join(home, name), text)
	}
	want := strings.Join([]string{
		"core.eol=lf", "user.name=Ana B", "commit.gpgsign=true", "mcprun.ignore=", "mcprun.ignore=*.swp", "gitdir:" + home + "/Job/\tuser.email=ana@job.example",
	}, "\n")
	for _, how := range []string{"by git", "with no git"} {
		if got, err := Read(t.Context()); got != want || err != nil {
			t.Errorf("%s: %q, %v", how, got, err)
		}
		t.Setenv("PATH", "")
	}
}
