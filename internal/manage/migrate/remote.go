package migrate

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/store"
)

// remoteMove proposes a remote plugin for a marked address and headers.
func (v variables) remoteMove(address string, headers map[string]string) (Move, error) {
	address = v.fill(address)
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return Move{}, errors.New("its address is not an http or https URL")
	}
	if credential.InURL(address) {
		return Move{}, errors.New("its address holds a credential, which mcprun could not keep secret")
	}
	m := Move{Source: "remote:" + address, Secrets: map[string]store.SecretValue{}}
	names := slices.Sorted(maps.Keys(headers))
	if i := slices.IndexFunc(names, isAuthorization); i > 0 { // the first secret is the token
		names[0], names[i] = names[i], names[0]
	}
	for _, name := range names {
		template, secret := v.splitHeader(name, strings.TrimSpace(headers[name]))
		for _, found := range reference().FindAllStringSubmatch(template, -1) {
			m.Variables = append(m.Variables, found[1])
		}
		line := name + ": " + reference().ReplaceAllString(template, "$${$1}")
		if m.Headers = append(m.Headers, line); secret != "" {
			m.Secrets[source.SecretKey(m.Headers, line)] = store.SecretValue{Value: v.fill(secret)}
		}
	}
	return m, nil
}

func isAuthorization(header string) bool { return strings.EqualFold(header, "Authorization") }

// splitHeader parts a marked value into a template and the secret, if it has
// one, that goes in place of the template's {}.
func (v variables) splitHeader(name, value string) (template, secret string) {
	marks := reference().FindAllString(value, -1)
	if !credential.InHeader(name, v.fill(value)) && !credential.InHeader(name, reference().ReplaceAllString(value, "x")) &&
		!slices.ContainsFunc(marks, credential.Named) && !strings.Contains(value, "{}") {
		return value, ""
	}
	// A short word around a variable, as in "token=${KEY}", is no secret.
	if around := reference().ReplaceAllString(value, "{}"); len(marks) == 1 && strings.Count(around, "{}") == 1 && !strings.ContainsAny(around, "0123456789") && len(around) < 24 {
		return around, marks[0]
	}
	if scheme, token, ok := strings.Cut(value, " "); ok && isAuthorization(name) && !reference().MatchString(scheme) {
		return scheme + " {}", strings.TrimSpace(token)
	}
	return "{}", value
}

// bridge reads the command line of mcp-remote, which only relays to an address.
func (l launch) bridge(v variables) (Move, error) {
	address, headers := "", map[string]string{}
	for i := 0; i < len(l.args); i++ {
		switch arg := l.args[i]; {
		case arg == "--header" && i+1 < len(l.args):
			i++
			name, value, _ := strings.Cut(l.args[i], ":")
			headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		case arg == "--transport" || arg == "--host" || arg == "--auth-timeout":
			i++
		case arg == "--allow-http" || arg == "--debug" || arg == "--silent":
		case strings.HasPrefix(arg, "-"):
			option, _, _ := strings.Cut(arg, "=")
			return Move{}, fmt.Errorf("it gives mcp-remote the option %s, which would be lost", option)
		case address == "": // a second word is the port for its own login
			address = arg
		}
	}
	return v.remoteMove(address, headers)
}
