package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	"golang.org/x/net/http/httpguts"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// A fault is a mistake in a manifest, with the key that holds it.
type fault struct {
	err error
	key []string
}

func faultAt(err error, key ...string) *fault {
	if err == nil {
		return nil
	}
	return &fault{err, key}
}

func (m *Manifest) check() *fault {
	for _, check := range []func() *fault{
		m.checkIdentity, m.checkFiles, m.checkProcess, m.checkHeaders, m.checkSettings, m.checkCapabilities, m.checkGit, m.checkSecrets, m.checkLimits, m.checkTools,
	} {
		if f := check(); f != nil {
			return f
		}
	}
	return nil
}

func (m *Manifest) checkIdentity() *fault {
	core, _, _ := strings.Cut(strings.Replace(m.Version, "+", "-", 1), "-")
	switch {
	case m.Format < 0:
		return faultAt(errors.New("format must be 1"), "format")
	case m.Name == "":
		return faultAt(errors.New(`the name is missing: add name = "my-plugin"`), "name")
	case m.Version == "":
		return faultAt(errors.New(`the version is missing: add version = "1.0.0"`), "version")
	case !semver.IsValid("v"+m.Version) || strings.Count(core, ".") != 2:
		return faultAt(fmt.Errorf("version %.40q is not a semantic version such as \"1.0.0\"", m.Version), "version")
	}
	return faultAt(CheckName(m.Name), "name")
}

func (m *Manifest) checkFiles() *fault {
	if abi := m.ABI.Traits(); len(m.Args) > 0 && !abi.Server && !abi.Component {
		return faultAt(errors.New(`args at the top is for abi "stdio" and "quickjs", or "process" and "component": a command's go under [[tools]]`), "args")
	}
	if m.ABI.Traits().Remote {
		if u, err := url.Parse(m.URL); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
			return faultAt(errors.New(`abi "remote" needs url = "https://…"`), "url")
		}
		if m.Module != "" || m.Assets != "" {
			return faultAt(errors.New(`abi "remote" has no module or assets`), "abi")
		}
		return nil
	}
	if m.URL != "" {
		return faultAt(errors.New(`url is for abi "remote" alone`), "url")
	}
	if m.Module != "" {
		if f := faultAt(cleanLocal(&m.Module), "module"); f != nil {
			return f
		}
	}
	if m.Assets == "" {
		return nil
	}
	return faultAt(cleanLocal(&m.Assets), "assets")
}

// cleanLocal normalises a path that must stay inside the plugin's folder.
func cleanLocal(name *string) error {
	clean := path.Clean(strings.ReplaceAll(*name, `\`, "/"))
	if !fs.ValidPath(clean) || clean == "." || strings.Contains(clean, ":") {
		return fmt.Errorf("%.80q is not a path inside the plugin's folder", *name)
	}
	*name = clean
	return nil
}

func (m *Manifest) checkSettings() *fault {
	for _, name := range sortedKeys(m.Config) {
		if f := faultAt(errors.Join(checkKey(name, m.Config[name].Env), m.checkFills(m.Config[name])), "config", name); f != nil {
			return f
		}
	}
	return nil
}

func checkKey(name, variable string) error {
	if isKey(name) {
		if name = variable; name == "" || isKey(name) {
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a valid name: use letters, digits, \"_\" and \"-\", starting with a letter", name)
}

func (m *Manifest) checkCapabilities() *fault {
	c := &m.Capabilities
	for _, rule := range c.HTTP {
		if _, err := sampleRule(m, rule, ParseHTTPRule); err != nil {
			return faultAt(err, "capabilities", "http")
		}
	}
	for _, rule := range c.TCP {
		if _, err := sampleRule(m, rule, m.parseDeclaredTCP); err != nil {
			return faultAt(err, "capabilities", "tcp")
		}
	}
	for _, name := range c.Env {
		if err := checkKey(name, ""); err != nil {
			return faultAt(err, "capabilities", "env")
		}
	}
	for i, name := range c.Client {
		var err error
		if c.Client[i], err = choose("client capability", name, "elicitation", "sampling", "roots"); err != nil {
			return faultAt(err, "capabilities", "client")
		}
	}
	return nil
}

// sampleRule parses a rule with its settings' defaults. One that waits for the
// user's value cannot be judged yet, and gives the zero rule.
func sampleRule[R any](m *Manifest, template string, parse func(string) (R, error)) (R, error) {
	for _, name := range Placeholders(template) {
		if _, ok := m.Config[name]; !ok {
			var none R
			return none, fmt.Errorf("rule %.80q: %w", template, textfile.Unknown("setting", name, sortedKeys(m.Config)))
		}
	}
	rule, _, err := expandRule(template, m.settings(nil), parse)
	return rule, err
}

func (m *Manifest) checkSecrets() *fault {
	for _, name := range sortedKeys(m.Secrets) {
		s := m.Secrets[name]
		if err := errors.Join(checkKey(name, s.Env), s.check()); err != nil {
			return faultAt(fmt.Errorf("secret %.40q: %w", name, err), "secrets", name)
		}
		for _, template := range s.For {
			rule, err := sampleRule(m, template, ParseHTTPRule)
			if err == nil && rule.host == anyHost {
				err = fmt.Errorf("secret %q would be sent to any site: name its hosts", name)
			}
			if err != nil {
				return faultAt(err, "secrets", name, "for")
			}
		}
	}
	return nil
}

func (s Secret) check() error {
	header, value, _ := strings.Cut(s.Header, ":")
	sent := s.Header != "" || s.Query != ""
	switch {
	case s.Header != "" && s.Query != "", sent && s.Expose:
		return errors.New("give just one of header, query and expose")
	case !sent && !s.Expose && s.Env == "":
		return errors.New(`say how it is used: header = "Authorization: Bearer {}", query = "key" or expose = true`)
	case sent && len(s.For) == 0:
		return errors.New(`say which requests carry it: for = ["https://api.example.com"]`)
	case s.Header != "" && (!httpguts.ValidHeaderFieldName(header) || !httpguts.ValidHeaderFieldValue(value) || strings.Count(value, "{}") != 1):
		return errors.New(`header must be one line with {} in place of the value, as in "Authorization: Bearer {}"`)
	}
	return nil
}

func (m *Manifest) checkGit() *fault {
	if m.Capabilities.Git && m.Capabilities.Files != FilesWrite {
		return faultAt(errors.New(`git = true needs files = "write": reading a repository takes only files = "read"`), "capabilities", "git")
	}
	for _, name := range sortedKeys(m.Config) {
		if s := m.Config[name]; s.From != "" && (s.From != "git" || s.Default != nil || s.Fills != "") {
			return faultAt(errors.New(`from can only be "git", in a setting with neither default nor fills`), "config", name, "from")
		}
	}
	return nil
}

func (m *Manifest) checkLimits() *fault {
	if m.Capabilities.Storage && m.Limits.Concurrency > 1 {
		return faultAt(errors.New("a plugin with storage has one instance: remove concurrency"), "limits", "concurrency")
	}
	if err := (Limits{Memory: m.Limits.Memory}).Check(); err != nil {
		return faultAt(err, "limits", "memory")
	}
	return faultAt(m.Limits.Check(), "limits", "concurrency")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
