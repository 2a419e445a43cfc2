package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func configOf(t *testing.T, text string) (*Store, *Config, error) {
	s := Open(t.TempDir())
	sure(0, os.WriteFile(s.ConfigPath(), []byte(text), 0o600))
	c, err := s.Config()
	return s, c, err
}

func TestConfigKeepsDefaultsAndForgivesSpelling(t *testing.T) {
	s, c, err := configOf(t, "\ufeffrate = 0\r\nconfirm = \"Write\"\r\nhttp.ca_file = \"ca.pem\"\r\nplugins.CRM.mask = [\"Email\"]\r\n")
	if err != nil || c.Rate != 0 || c.Confirm != "write" || !c.FlowGuard || c.MaxOutput != defaultMaxOutput ||
		c.HTTP.CAFile != filepath.Join(s.Home(), "ca.pem") || c.Plugins["crm"].Mask[0] != "email" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestAMistakeInConfigIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"flow_guards = true":              "flow_guard",
		`confirm = "never"`:               `use "destructive" or "write"`,
		"max_output = -1":                 "max_output cannot be -1",
		`plugins.crm.mask = ["phones"]`:   "plugins.crm.mask",
		"format = 2\nsomething_new = 1":   "format 2",
		"plugins = { a = {}, \"A\" = {}}": "twice",
	} {
		if _, _, err := configOf(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.toml") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
