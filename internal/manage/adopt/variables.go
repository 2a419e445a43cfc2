package adopt

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
)

// Unset returns the variables that it seems to need and does not have, the likeliest first.
func (s *Server) Unset() []string {
	var named []string
	for _, o := range s.outcomes {
		if o.failed {
			named = lists.Union(named, s.variablesIn(o.text))
		}
	}
	known := s.Survey.Documented
	if len(known) == 0 {
		// A bundle also reads the keys of other services, which its libraries know.
		if known = lists.Filter(s.Survey.Credentials, s.namesIt); len(known) == 0 {
			known = s.Survey.Credentials
		}
		known = lists.Union(known, lists.Filter(s.Survey.Variables, func(name string) bool {
			return len(s.Survey.Variables) <= few || s.namesIt(name) || namesPlace().MatchString(name)
		}))
	}
	unset := lists.Filter(lists.Union(named, slices.Concat(lists.Filter(known, jsbuild.IsSecret), known)), s.lacks)
	return unset[:min(len(unset), maxOffered)]
}

func (s *Server) lacks(variable string) bool {
	_, set := s.Grant.Settings[variable]
	return !set && !slices.Contains(s.Given, variable)
}

var (
	variableName = lazy.Regexp(`\b[A-Z][A-Z0-9_]{2,63}\b`)
	// A banner names variables too, such as the one that switches telemetry off.
	demand = lazy.Regexp(`(?i)error|requir|missing|must|need|please|provide|\b(no|not|set|unset|invalid)\b`)
	option = lazy.Regexp(`(?i)disabl|opt[ -]?out|optional|telemetry|defaulting|using default`)
)

// variablesIn returns the unset variables that the server's own words ask for.
func (s *Server) variablesIn(said string) []string {
	lines := strings.Split(said, "\n")
	if !slices.ContainsFunc(lines, demand().MatchString) {
		return nil
	}
	text := strings.Join(slices.DeleteFunc(lines, option().MatchString), "\n")
	aboutVariables := strings.Contains(strings.ToLower(text), "env")
	return lists.Filter(lists.Union(variableName().FindAllString(text, -1), nil), func(name string) bool {
		known := slices.Contains(s.Survey.Variables, name) || slices.Contains(s.Survey.Documented, name)
		likely := strings.Contains(name, "_") && !strings.HasPrefix(name, "ERR_") && (aboutVariables || jsbuild.IsSecret(name))
		return (known || likely) && s.lacks(name)
	})
}

var (
	databaseAddress  = lazy.Regexp(`(DATABASE|DB|POSTGRES|PG|MYSQL|MONGO|REDIS).*(URL|URI)$|CONNECTION_STRING$|(^|_)DSN$`)
	databasePassword = lazy.Regexp(`PASS(WORD)?$`)
	// notInHeaders are signed with, or go in the body of a request for a token.
	notInHeaders = lazy.Regexp(`(CLIENT_SECRET|REFRESH_TOKEN|PRIVATE_KEY|SECRET_ACCESS_KEY)$`)
	namesPlace   = lazy.Regexp(`(URL|URI|HOST|ENDPOINT|CREDENTIALS)$`)
	namesFile    = lazy.Regexp(`_(PATH|FILE|CREDENTIALS|DIR)$`)
)

// MustSee reports whether a secret can work only if the server sees its value:
// mcprun fills one in for a request's headers and parameters, and nowhere else.
func (s *Server) MustSee(secret string) bool {
	overTCP := len(s.Grant.TCP)+len(s.Hosts()) > 0 || s.Survey.Port != 0 && len(s.called("--http"))+len(s.Grant.HTTP) == 0
	return s.Unconfined || databaseAddress().MatchString(secret) || notInHeaders().MatchString(secret) || overTCP && databasePassword().MatchString(secret)
}

// flagsFor returns the flags that give it a variable.
func (s *Server) flagsFor(variable string) []string {
	switch secret := jsbuild.IsSecret(variable); {
	case databaseAddress().MatchString(variable), secret && (s.MustSee(variable) || !s.Survey.Network):
		return []string{"--secret", variable + ":expose"}
	case secret:
		return []string{"--secret", variable}
	case namesFile().MatchString(variable):
		return []string{"--env", variable + "=PATH", "--read", "PATH"}
	}
	return []string{"--env", variable + "=VALUE"}
}
