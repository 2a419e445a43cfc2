package migrate

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/mcprun/mcprun/internal/state/credential"
)

func remoteMove(address string, headers map[string]string) (Move, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return Move{}, errors.New("its address is not an http or https URL")
	}
	if credential.InURL(address) {
		return Move{}, errors.New("its address holds a credential, which mcprun could not keep secret")
	}
	if len(headers) > 1 {
		return Move{}, errors.New("it sends several headers, and a remote plugin takes one")
	}
	m := Move{Source: "remote:" + address}
	for name, value := range headers {
		m.Header = name + ": {}"
		if scheme, token, ok := strings.Cut(value, " "); ok && strings.EqualFold(name, "Authorization") {
			m.Header, value = name+": "+scheme+" {}", strings.TrimSpace(token)
		}
		m.Secrets = map[string]string{"token": value}
	}
	return m, nil
}

// bridge reads the command line of mcp-remote, which only relays to an address.
func (l launch) bridge() (Move, error) {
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
	return remoteMove(address, headers)
}
