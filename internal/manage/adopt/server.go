package adopt

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxOffered is as many sites or variables as a person will weigh.
	maxOffered = 6
	readPost   = "READ-POST "
)

// A Server is what is known of one server, and what the user has given it.
type Server struct {
	// Name is the package's.
	Name   string
	Survey jsbuild.Survey
	Args   []string
	// Grant is the one that it would run under, with its settings.
	Grant manifest.Grant
	// Given names its secrets, and the variables that it gets from the host.
	Given []string
	// Installed is the plugin's name, if the command at hand takes none of install's flags.
	Installed string

	outcomes []outcome
	// guessed names the credentials with whose made-up values it listed its tools.
	guessed []string
}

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
		known = slices.Concat(lists.Filter(s.Survey.Variables, jsbuild.IsSecret), s.Survey.Variables)
	}
	unset := lists.Filter(lists.Union(named, known), s.lacks)
	return unset[:min(len(unset), maxOffered)]
}

func (s *Server) lacks(variable string) bool {
	_, set := s.Grant.Settings[variable]
	return !set && !slices.Contains(s.Given, variable)
}

var variableName = regexp.MustCompile(`\b[A-Z][A-Z0-9_]{2,63}\b`)

// variablesIn returns the unset variables that the server's own words name.
func (s *Server) variablesIn(text string) []string {
	aboutVariables := strings.Contains(strings.ToLower(text), "env")
	return lists.Filter(lists.Union(variableName.FindAllString(text, -1), nil), func(name string) bool {
		known := slices.Contains(s.Survey.Variables, name) || slices.Contains(s.Survey.Documented, name)
		likely := strings.Contains(name, "_") && !strings.HasPrefix(name, "ERR_") && (aboutVariables || jsbuild.IsSecret(name))
		return (known || likely) && s.lacks(name)
	})
}

// values returns what the user gave it as variables and arguments.
func (s *Server) values() (values []string) {
	for _, name := range lists.Keys(s.Grant.Settings) {
		values = append(values, s.Grant.Settings[name])
	}
	for _, arg := range s.Args {
		if option, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(option, "-") {
			arg = value
		}
		values = append(values, arg)
	}
	return values
}

func originOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		return u.Scheme + "://" + u.Host
	}
	return ""
}

// wanted returns the rule of one kind, "--http" or "--tcp", that would end a denial, or "".
// Cloud libraries look for credentials at a metadata address, which is never offered.
func wanted(d *hostfuncs.Denial, flag string) string {
	if len(d.Flag) < 2 || d.Flag[0] != flag {
		return ""
	}
	for _, never := range []string{sampleHost, "169.254.", "metadata.google", "fd00:ec2"} {
		if strings.Contains(d.Flag[1], never) {
			return ""
		}
	}
	return d.Flag[1]
}

// called returns the rules of one kind that its start and its tools were seen to need.
func (s *Server) called(flag string) (rules []string) {
	for _, o := range s.outcomes {
		for _, d := range o.denials {
			if rule := wanted(d, flag); rule != "" {
				rules = lists.Union(rules, []string{rule})
			}
		}
	}
	return rules[:min(len(rules), maxOffered)]
}

// Sites returns the origins that it needs: those in the user's variables and arguments,
// and those that it was seen to call. If it called none, or with all, those that its
// code mentions count too, unless a variable replaces them.
func (s *Server) Sites(all bool) []string {
	if !s.Survey.Network {
		return s.called("--http")
	}
	var sites []string
	for _, value := range s.values() {
		if origin := originOf(value); origin != "" {
			sites = lists.Union(sites, []string{origin})
		}
	}
	if sites = lists.Union(sites, s.called("--http")); len(s.called("--http")) > 0 && !all {
		return sites
	}
	mentioned := s.Survey.Origins
	for name, value := range s.Grant.Settings {
		if originOf(value) != "" {
			mentioned = lists.Minus(mentioned, []string{originOf(s.Survey.Addresses[name])})
		}
	}
	// Of many, the addresses of services are the ones to weigh, and not those of web pages.
	isService := func(site string) bool { return strings.Contains(site, "api") || strings.Contains(site, "://mcp.") }
	if services := lists.Filter(mentioned, isService); len(services) > 0 && !all {
		mentioned = services
	}
	return lists.Union(sites, mentioned)
}

// Queries returns a READ-POST rule for each of sites that a read-only tool was seen to post to.
func (s *Server) Queries(sites []string) (rules []string) {
	for _, o := range s.outcomes {
		for _, d := range o.denials {
			if site := wanted(d, "--http"); o.tool.Risk == manifest.RiskRead && strings.HasPrefix(d.Resource, "POST ") && slices.Contains(sites, site) {
				rules = lists.Union(rules, []string{readPost + site})
			}
		}
	}
	return lists.Minus(rules, s.Grant.HTTP)
}

// GrantedSites returns the origins that the grant names.
func (s *Server) GrantedSites() (origins []string) {
	for _, text := range s.Grant.HTTP {
		if rule, err := manifest.ParseHTTPRule(text); err == nil && rule.Host() != "*" {
			origins = lists.Union(origins, []string{rule.Origin()})
		}
	}
	return origins
}

// ungranted returns those of sites for which the grant has no rule at all.
func (s *Server) ungranted(sites []string) []string {
	if slices.ContainsFunc(s.Grant.HTTP, func(rule string) bool { return strings.HasSuffix(" "+rule, " *") }) {
		return nil
	}
	return lists.Minus(sites, s.GrantedSites())
}

// Hosts returns the TCP rules that it needs and lacks: for each database that the
// user's values or more name, and each address that it was seen to connect to.
func (s *Server) Hosts(more ...string) []string {
	var hosts []string
	for _, value := range append(s.values(), more...) {
		if u, err := url.Parse(value); err == nil && jsbuild.ServicePorts[u.Scheme] != 0 && u.Hostname() != "" {
			hosts = append(hosts, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), strconv.Itoa(jsbuild.ServicePorts[u.Scheme]))))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Grant.Settings)) {
		stem, isHost := strings.CutSuffix(name, "HOST")
		if isHost && s.Survey.Port != 0 && len(s.called("--tcp"))+len(s.Grant.TCP) == 0 {
			hosts = append(hosts, net.JoinHostPort(s.Grant.Settings[name], cmp.Or(s.Grant.Settings[stem+"PORT"], strconv.Itoa(s.Survey.Port))))
		}
	}
	hosts = lists.Filter(lists.Union(hosts, s.called("--tcp")), func(host string) bool {
		_, err := manifest.ParseTCPRule(host)
		return err == nil && !strings.Contains(host, "*")
	})
	return lists.Minus(hosts, s.Grant.TCP)
}

// Paths returns the files and folders that the user's values name, and the grant does not.
func (s *Server) Paths() []string {
	return lists.Filter(lists.Union(s.values(), nil), func(value string) bool {
		covers := func(g manifest.PathGrant) bool { return grants.Within(value, g.Path) || grants.Within(value, g.Guest) }
		_, err := os.Stat(value)
		return err == nil && filepath.IsAbs(value) && filepath.Dir(value) != value && !slices.ContainsFunc(s.Grant.Paths, covers)
	})
}

var (
	databaseAddress  = regexp.MustCompile(`(DATABASE|DB|POSTGRES|PG|MYSQL|MONGO|REDIS).*(URL|URI)$|CONNECTION_STRING$|(^|_)DSN$`)
	databasePassword = regexp.MustCompile(`PASS(WORD)?$`)
	namesFile        = regexp.MustCompile(`_(PATH|FILE|CREDENTIALS|DIR)$`)
)

// MustSee reports whether a secret can work only if the server sees its value:
// mcprun fills one in for HTTP requests, and for nothing else.
func (s *Server) MustSee(secret string) bool {
	overTCP := len(s.Grant.TCP)+len(s.Hosts()) > 0 || s.Survey.Port != 0 && len(s.called("--http"))+len(s.Grant.HTTP) == 0
	return databaseAddress.MatchString(secret) || overTCP && databasePassword.MatchString(secret) || !s.Survey.Network
}

// flagsFor returns the flags that give it a variable.
func (s *Server) flagsFor(variable string) []string {
	switch secret := jsbuild.IsSecret(variable); {
	case databaseAddress.MatchString(variable), secret && s.MustSee(variable):
		return []string{"--secret", variable + ":expose"}
	case secret:
		return []string{"--secret", variable}
	case namesFile.MatchString(variable):
		return []string{"--env", variable + "=PATH", "--read", "PATH"}
	}
	return []string{"--env", variable + "=VALUE"}
}

// each puts a flag before each of values.
func each(flag string, values []string) (flags []string) {
	for _, value := range values {
		flags = append(flags, flag, value)
	}
	return flags
}
