package jsbuild

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// maxSuggested is as many hosts or variables as a person will weigh.
const maxSuggested = 12

// A Survey is what a server's code mentions. It comes from reading text, so it
// is a guide for a person, and no promise.
type Survey struct {
	// Variables are the environment variables that it reads.
	Variables []string
	// Addresses holds the URL that it falls back on for some of the Variables.
	Addresses map[string]string
	// Origins are the addresses that it spells out, as "https://host".
	Origins []string
	// Files is how it seems to use files, if it does.
	Files manifest.FileAccess
	// Network reports whether it has a way to make requests.
	Network bool
	// Client lists the client capabilities that it seems to use.
	Client []string
	// Unavailable has a sentence for each thing that it uses and cannot have.
	Unavailable []string
}

// IsSecret reports whether a variable's name suggests a credential.
func IsSecret(variable string) bool {
	return regexp.MustCompile(`(^|_)(TOKEN|KEY|APIKEY|SECRET|PASSWORD|PAT)$`).MatchString(variable)
}

func (b *bundling) survey() Survey {
	own, others := b.splitByOwner()
	own = append(own, spellOutEnv(own)...)
	s := Survey{Variables: variablesIn(own), Addresses: addressesIn(own), Origins: originsIn(own), Unavailable: b.unavailable()}
	s.Network = b.imports("http", "https", "undici") || regexp.MustCompile(`\bfetch\b`).Match(b.script)
	if len(s.Origins) == 0 && s.Network {
		s.Origins = originsIn(others) // the address is in the service's client library
	}
	// These import fs for a feature that a plugin has no use for.
	incidental := func(name string) bool {
		return slices.Contains([]string{"dotenv", "debug", "fetch-blob", "form-data"}, name)
	}
	if len(slices.DeleteFunc(b.importers("fs", "fs/promises"), incidental)) > 0 {
		s.Files = manifest.FilesRead
		if regexp.MustCompile(`\b((writeFile|appendFile|createWriteStream|mkdir|copyFile|unlink)(Sync)?|(rename|write|rm)Sync)\b`).Match(b.script) {
			s.Files = manifest.FilesWrite
		}
	}
	for _, use := range [][2]string{
		{"elicitation", `\.elicitInput\(|elicitation/create`},
		{"sampling", `\.createMessage\(|sampling/createMessage`},
		{"roots", `\.listRoots\(|roots/list"`},
	} {
		if regexp.MustCompile(use[1]).Match(own) {
			s.Client = append(s.Client, use[0])
		}
	}
	return s
}

// splitByOwner returns the bundle's lines that came from the server itself,
// and those of its dependencies, less the comments.
func (b *bundling) splitByOwner() (own, others []byte) {
	number := 0
	for line := range bytes.Lines(b.script) {
		number++
		code := bytes.TrimSpace(line)
		switch source, _, ok := b.lines.Source(number); {
		case !ok, bytes.HasPrefix(code, []byte("//")), bytes.HasPrefix(code, []byte("*")), bytes.HasPrefix(code, []byte("/*")):
		case strings.Contains(source, "node_modules/"):
			others = append(others, line...)
		default:
			own = append(own, line...)
		}
	}
	return own, others
}

func (b *bundling) imports(names ...string) bool { return len(b.importers(names...)) > 0 }

func (b *bundling) importers(names ...string) []string {
	var found []string
	for use := range b.builtins {
		if slices.Contains(names, use.name) {
			found = append(found, use.by)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// spellOutEnv returns, as plain reads, the variables that code takes from
// process.env by destructuring it or by parsing it with a schema.
func spellOutEnv(code []byte) (reads []byte) {
	const name, address = `\b([A-Z][A-Z0-9_]{2,63})\b`, `("https?://[^"]*")`
	spell := func(text []byte, pattern string) {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, maxSuggested) {
			reads = fmt.Appendf(reads, "env.%s ?? %s\n", match[1], match[2])
		}
	}
	for _, pattern := range regexp.MustCompile(`\{[^{}]*\} = process\w*(?:\.default)?\.env\b[^.[]`).FindAll(code, maxSuggested) {
		spell(pattern, `[{,]\s*`+name+`(?:: \w+)?(?: = `+address+`)?`)
	}
	if regexp.MustCompile(`[pP]arse\(process\w*(\.default)?\.env\)`).Match(code) {
		spell(code, name+`: \w+\.(?:string|url|enum|coerce)\b(?:.*\.default\(`+address+`)?`)
	}
	return reads
}

func variablesIn(code []byte) []string {
	// These say how Node or a terminal is set up, not what the server needs.
	ambient := regexp.MustCompile(`^(NODE_.*|DEBUG.*|HOME|PATH|PWD|USER.*|SHELL|TERM.*|TMP.*|TEMP|CI|LANG|LC_.*|.*_COLOR|.*_PROXY|.*APPDATA|XDG_.*|DOTENV_.*)$`)
	return firstMatches(code, `\benv(?:\??\.|\[")([A-Z][A-Z0-9_]{2,63})\b`, ambient)
}

func addressesIn(code []byte) map[string]string {
	addresses := map[string]string{}
	fallback := regexp.MustCompile(`\benv\.([A-Z][A-Z0-9_]{2,63}) (?:\|\||\?\?) "(https?://[\w.:/-]{1,200})"`)
	for _, match := range fallback.FindAllSubmatch(code, maxSuggested) {
		addresses[string(match[1])] = string(match[2])
	}
	return addresses
}

func originsIn(code []byte) []string {
	// These are named in schemas, messages and examples, and never called.
	cited := regexp.MustCompile(`(://|\.)(json-schema\.org|w3\.org|npmjs\.\w+|mozilla\.org|nodejs\.org|ietf\.org|wikipedia\.org|` +
		`stackoverflow\.com|modelcontextprotocol\.io|git\.io|zod\.dev)$|://((www\.)?example\.\w+|github\.com|raw\.githubusercontent\.com|docs?\..*|developers?\..*)$`)
	return firstMatches(code, "[\"'`](https://(?:[a-z0-9-]{1,63}\\.)+[a-z]{2,24}|https?://[a-z0-9.-]{1,63}:\\d{2,5})[/\"'`?]", cited)
}

// firstMatches returns the distinct values of a pattern's group, sorted.
func firstMatches(code []byte, pattern string, except *regexp.Regexp) []string {
	found := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(code, -1) {
		if len(found) < maxSuggested && !except.Match(match[1]) {
			found[string(match[1])] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func (b *bundling) unavailable() []string {
	var sentences []string
	name := func(what, reason string, users []string) {
		if len(users) > 3 {
			users = append(users[:3], "others")
		}
		if len(users) > 0 {
			sentences = append(sentences, fmt.Sprintf("%s (in %s): %s", what, strings.Join(users, ", "), reason))
		}
	}
	name("child_process", "a plugin cannot start other programs", b.importers("child_process", "cluster"))
	name("a native addon", "a plugin cannot load native code", slices.Sorted(maps.Keys(b.addons)))
	name("node:sqlite", "a plugin cannot load native code", b.importers("sqlite"))
	if regexp.MustCompile(`new [\w.]*Worker\(`).Match(b.script) {
		name("worker_threads", "a plugin has one thread", b.importers("worker_threads"))
	}
	name("vm", "a plugin has one JavaScript context", b.importers("vm"))
	if regexp.MustCompile(`\bcreateServer\b`).Match(b.script) {
		name("a listening socket", "a plugin cannot listen for connections", b.importers("http", "https", "net"))
	}
	sockets := []string{"tls", "dgram"}
	if regexp.MustCompile(`net\w*(\.default)?\.(connect|createConnection|Socket)\b`).Match(b.script) {
		sockets = append(sockets, "net")
	}
	name("a raw socket", "a plugin reaches the network only through fetch, http and https", b.importers(sockets...))
	return sentences
}
