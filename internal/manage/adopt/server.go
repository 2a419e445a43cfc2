package adopt

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/dbfile"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxOffered is as many sites or variables as a person will weigh.
	maxOffered = 6
	// few is as many as are offered with no other sign that they matter.
	few      = 3
	readPost = "READ-POST "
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
	// Hidden names those of its secrets whose values it does not see.
	Hidden []string
	// Installed is the plugin's name, if the command at hand takes none of install's flags.
	Installed string
	// Native is set if it runs as a process, Unconfined if with no sandbox, and Browser if it drives one.
	Native, Unconfined, Browser bool

	outcomes []outcome
	// guessed names the credentials with whose made-up values it listed its tools.
	guessed []string
}

// values returns what the user gave it as variables and arguments.
func (s *Server) values() (values []string) {
	for _, name := range lists.Keys(s.Grant.Settings) {
		values = append(values, s.Grant.Settings[name])
	}
	for _, arg := range s.Args {
		if flag, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(flag, "-") {
			arg = value
		}
		values = append(values, arg)
	}
	return values
}

// namesIt reports whether text has a word of the server's name, as FERRY_URL has of @acme/ferry-mcp.
func (s *Server) namesIt(text string) bool {
	words := strings.FieldsFunc(s.Name, func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(lists.Minus(words, []string{"mcp", "server"}), func(word string) bool {
		return len(word) > 2 && strings.Contains(strings.ToLower(text), word)
	})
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
// and those that it was seen to call. If no tool called one, or with all, those that its
// code mentions count too, unless a variable replaces them. more are further values of the user's.
func (s *Server) Sites(all bool, more ...string) []string {
	if s.Unconfined {
		return nil
	} else if !s.Survey.Network {
		return s.called("--http")
	}
	var sites []string
	for _, value := range append(s.values(), more...) {
		if origin := originOf(value); origin != "" {
			sites = lists.Union(sites, []string{origin})
		}
	}
	calledOut := func(o outcome) bool {
		return o.tool.Name != "" && slices.ContainsFunc(o.denials, func(d *hostfuncs.Denial) bool { return wanted(d, "--http") != "" })
	}
	if sites = lists.Union(sites, s.called("--http")); slices.ContainsFunc(s.outcomes, calledOut) && !all {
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
	} else if len(mentioned) > few && !all {
		mentioned = lists.Filter(mentioned, s.namesIt)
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

// QueriesToStart returns the READ-POST rules that the server of a listing lacks: it
// sent a POST in order to list, and will send it again in whatever call starts it.
func (s *Server) QueriesToStart(l sandbox.Listing) (rules []string) {
	if !slices.ContainsFunc(l.Catalog.Tools, func(t manifest.Tool) bool { return t.Risk.ReadOnly() }) {
		return nil
	}
	for _, origin := range l.Posts {
		if !slices.ContainsFunc(s.Grant.HTTP, func(rule string) bool { return strings.Contains(rule, readPost+origin) }) {
			rules = append(rules, readPost+origin)
		}
	}
	return rules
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
	if s.Unconfined {
		return nil
	}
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
		if s.Unconfined || s.Native && native.InSystem(value) {
			return false
		}
		_, err := os.Stat(value)
		return err == nil && filepath.IsAbs(value) && filepath.Dir(value) != value && !slices.ContainsFunc(s.Grant.Paths, covers)
	})
}

// DatabaseFolders returns the folders of the databases among Paths, which it needs to change them.
func (s *Server) DatabaseFolders() (folders []string) {
	home, _ := os.UserHomeDir()
	for _, file := range lists.Filter(s.Paths(), dbfile.Is) {
		if info, err := os.Stat(file); err == nil && !info.IsDir() && !grants.TooWide(filepath.Dir(file), home) {
			folders = append(folders, filepath.Dir(file))
		}
	}
	return lists.Union(folders, nil)
}

// each puts a flag before each of values.
func each(flag string, values []string) (flags []string) {
	for _, value := range values {
		flags = append(flags, flag, value)
	}
	return flags
}
