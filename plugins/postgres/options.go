package main

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// sslModes are in order of strength.
var sslModes = []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}

// options are what a connection URL's query asks for. Each is honoured, or has
// no bearing on this plugin, or is refused by name.
type options struct {
	sslmode        string
	minTLS, maxTLS uint16
	noSNI          bool
	// driver holds the options that pgx carries out, as a query.
	driver url.Values
	// settings are the server's own. They are set in each transaction, since
	// poolers refuse them at start-up.
	settings [][2]string
}

// tuning lists the options of libpq, Prisma, JDBC, node-postgres and hosted
// poolers that change neither what is read nor how it is protected.
const tuning = `connect_timeout tcp_user_timeout keepalives keepalives_idle keepalives_interval keepalives_count
	client_encoding fallback_application_name load_balance_hosts sslcompression krbsrvname gsslib gssdelegation
	connection_limit pool_timeout socket_timeout pgbouncer statement_cache_size max_idle_connection_lifetime max_connection_lifetime
	connecttimeout sockettimeout logintimeout tcpkeepalive preparethreshold rewritebatchedinserts
	uselibpqcompat query_timeout supa workaround pool pool_mode pool_max_conns pool_min_conns
	statement_cache_capacity prepared_statement_cache_size default_query_exec_mode`

// parseOptions reads the settings sslmode and parameters.
func parseOptions(sslmode, parameters string) (options, error) {
	o := options{sslmode: strings.ToLower(strings.TrimSpace(sslmode)), driver: url.Values{}}
	if o.sslmode == "no-verify" { // node-postgres's name
		o.sslmode = "require"
	}
	if !slices.Contains(sslModes, o.sslmode) {
		return o, advised{fmt.Sprintf("sslmode %.40q is not one of %s.", o.sslmode, strings.Join(sslModes, ", ")), "have the user correct it: mcprun config postgres sslmode=require"}
	}
	for pair := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == '&' }) {
		escapedName, escapedValue, _ := strings.Cut(pair, "=")
		name, nameErr := url.PathUnescape(escapedName)
		value, valueErr := url.PathUnescape(escapedValue)
		if cmp.Or(nameErr, valueErr) != nil || strings.Contains(name+value, "\x00") {
			return o, refused(escapedName, "it has a % that is no escape, or a zero byte")
		}
		if err := o.set(strings.ToLower(strings.TrimSpace(name)), value); err != nil {
			return o, err
		}
	}
	return o, nil
}

const pasteAgain = "have the user paste the URL without it: mcprun config postgres url=URL"

func refused(name, reason string) error {
	return advised{fmt.Sprintf("The URL's option %.40s cannot be honoured: %s.", name, reason), pasteAgain}
}

func (o *options) set(name, value string) error {
	switch name {
	case "channel_binding", "require_auth", "target_session_attrs", "min_protocol_version", "max_protocol_version", "application_name", "dbname":
		o.driver.Set(name, value)
	case "channelbinding":
		o.driver.Set("channel_binding", value)
	case "applicationname":
		o.driver.Set("application_name", value)
	case "options":
		// Most programs that write a URL put a plus for the space after -c.
		o.driver.Set(name, strings.NewReplacer("+-c+", " -c ", "-c+", "-c ", "+-c", " -c", "+--", " --").Replace(value))
	case "schema": // Prisma's: one name, exactly as written
		o.settings = append(o.settings, [2]string{"search_path", quoteName(value)})
	case "currentschema":
		o.settings = append(o.settings, [2]string{"search_path", value})
	case "hostaddr", "service", "passfile", "requirepeer", "replication":
		return refused(name, "the plugin makes an ordinary connection to its host and port, and reads no files")
	default:
		if slices.Contains(strings.Fields(tuning), name) {
			break
		}
		if strings.HasPrefix(name, "ssl") || name == "requiressl" || name == "gssencmode" {
			return o.setSecurity(name, strings.ToLower(value))
		}
		o.settings = append(o.settings, [2]string{name, value}) // the server refuses a name that it does not know
	}
	return nil
}

// setSecurity takes an option about encryption. None lowers sslmode.
func (o *options) setSecurity(name, value string) error {
	version, isVersion := map[string]uint16{"tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}[value]
	switch option := name + "=" + value; {
	case value == "", slices.Contains([]string{
		"ssl=false", "ssl=0", "requiressl=0", "sslsni=1", "sslaccept=accept_invalid_certs", "sslnegotiation=postgres",
		"sslcertmode=allow", "sslcertmode=disable", "gssencmode=disable", "gssencmode=prefer",
	}, option):
	case slices.Contains([]string{"ssl=true", "ssl=1", "ssl=no-verify", "requiressl=1", "sslnegotiation=direct"}, option):
		o.atLeast("require")
	case option == "sslrootcert=system", option == "sslaccept=strict":
		o.atLeast("verify-full")
	case (name == "ssl" || name == "sslmode") && slices.Contains(sslModes, value):
		o.atLeast(value)
	case option == "sslsni=0":
		o.noSNI = true
	case name == "ssl_min_protocol_version" && isVersion:
		o.minTLS = version
	case name == "ssl_max_protocol_version" && isVersion:
		o.maxTLS = version
	case name == "sslrootcert":
		return advised{
			"The URL's option sslrootcert names a file, and the plugin reads no files.",
			"have the user name that file as http.ca_file in mcprun's config.toml, and paste the URL with sslmode=verify-full in the option's place: mcprun config postgres url=URL",
		}
	case slices.Contains([]string{"sslcert", "sslkey", "sslidentity", "sslcertmode", "sslcrl", "sslcrldir", "gssencmode"}, name):
		return refused(name, "the plugin has no client certificates, revocation lists or Kerberos")
	default:
		return refused(name, fmt.Sprintf("the plugin does not know what %.40q asks of it", value))
	}
	return nil
}

func (o *options) atLeast(mode string) {
	if slices.Index(sslModes, mode) > slices.Index(sslModes, o.sslmode) {
		o.sslmode = mode
	}
}
