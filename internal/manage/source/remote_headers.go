package source

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/manifest"
)

// headerVariable is how a plain header takes a value from the environment.
var headerVariable = lazy.Regexp(`\$\{(\w+)\}`)

// SecretKey returns the secret that fills in one of the --header lines that
// have {}: "token" for the first, and the header's name for the others.
func SecretKey(lines []string, line string) string {
	if line == lines[slices.IndexFunc(lines, isSecretLine)] {
		return consent.RemoteToken
	}
	name, _, _ := strings.Cut(line, ":")
	return strings.ToLower(strings.TrimSpace(name))
}

func isSecretLine(line string) bool { return strings.Contains(line, "{}") }

// addHeaders gives a remote server's manifest its --header lines.
func addHeaders(m *manifest.Manifest, lines []string) error {
	token, seen := m.Secrets[consent.RemoteToken], map[string]bool{}
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch {
		case !ok:
			return errors.New(`--header takes a whole line, as in "X-Tenant: acme", or "X-API-Key: {}" with {} in place of the token`)
		case seen[name]:
			return fmt.Errorf("--header gives %.40s twice: join its values with a comma", name)
		case strings.Contains(headerVariable().ReplaceAllString(value, ""), "${") && !isSecretLine(line):
			return fmt.Errorf("the header %.40s has a variable that mcprun cannot fill in: write it as ${NAME}, with no default or prefix", name)
		case isSecretLine(line):
			token.Header, token.Optional = line, false
			m.Secrets[SecretKey(lines, line)] = token
		case credential.InHeader(name, headerVariable().ReplaceAllString(value, "x")) || credential.Named(strings.Join(headerVariable().FindAllString(value, -1), "")):
			return fmt.Errorf(`the header %.40s seems to hold a credential: write {} in place of the token, as in "X-API-Key: {}". The token itself is set after installing, so that it stays out of your shell's history`, name)
		default:
			if m.Headers == nil {
				m.Headers = map[string]string{}
			}
			m.Headers[name] = value
			for _, variable := range headerVariable().FindAllStringSubmatch(value, -1) {
				m.Capabilities.Env = lists.Union(m.Capabilities.Env, variable[1:])
			}
		}
		seen[name] = true
	}
	return nil
}
