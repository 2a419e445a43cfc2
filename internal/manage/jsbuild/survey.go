package jsbuild

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/manifest"
)

// maxSuggested is as many hosts or variables as a person will weigh.
const maxSuggested = 12

// A Survey is what a server's code mentions. It comes from reading text, so it
// is a guide for a person, and no promise.
type Survey struct {
	// Variables are the environment variables that it reads.
	Variables []string
	// Credentials are those of all its variables that are named like one.
	Credentials []string
	// Documented are the variables, and Arguments the command line, that its README's examples give it.
	Documented, Arguments []string
	// Addresses holds the URL that it falls back on for some of the Variables.
	Addresses map[string]string
	// Origins are the addresses that it spells out, as "https://host".
	Origins []string
	// Files is how it seems to use files, if it does.
	Files manifest.FileAccess
	// Network reports whether it has a way to make requests.
	Network bool
	// Port is the usual one of the service, such as a database, whose client it has, or else 0.
	Port int
	// Tools reports whether it defines tools.
	Tools bool
	// Client lists the client capabilities that it seems to use.
	Client []string
	// Unavailable has a sentence for each thing that it uses and cannot have.
	Unavailable []string
	// LeftOut names the files of its packages that the module had no room for, and why.
	LeftOut []string
	// Carried names the data files that were copied for a script, and Fetched the
	// packages that it lacked.
	Carried, Fetched []string
}

// IsSecret reports whether a variable's name suggests a credential.
func IsSecret(variable string) bool {
	return regexp.MustCompile(`(^|_)(TOKEN|KEY|APIKEY|SECRET|PASSWORD|PASS|PAT)$`).MatchString(variable)
}

// A surveyor reads the code that the trace reached.
type surveyor struct {
	*program
	// compact holds, for each file that was searched, its code without comments or space.
	compact map[*unit][]byte
}

func (p *program) survey() Survey {
	b := &surveyor{p, map[*unit][]byte{}}
	own := b.ownCode()
	own = append(own, spellOutEnv(own)...)
	s := Survey{Variables: variablesIn(own), Addresses: addressesIn(own), Origins: originsIn(own), Unavailable: b.unavailable()}
	s.Network = len(b.importers("http", "https", "undici")) > 0 || b.says(p.units, "fetch", `^fetch\b`)
	s.Port, s.Credentials = b.servicePort(), credentialsIn(own)
	s.Tools = regexp.MustCompile(`\.(registerTool|addTool|tool)\(|ListToolsRequestSchema|tools/list`).Match(own)
	if !p.Loose {
		b.addReadme(&s)
	}
	if len(s.Origins) == 0 && s.Network {
		s.Origins = originsIn(b.addressesElsewhere()) // the address is in the service's client library
	}
	// These import fs for a feature that a plugin has no use for.
	incidental := func(u *unit) bool {
		return slices.Contains([]string{"dotenv", "debug", "fetch-blob", "form-data"}, p.dependencyOf(u.path))
	}
	if users := slices.DeleteFunc(b.importers("fs", "fs/promises"), incidental); len(users) > 0 {
		s.Files = manifest.FilesRead
		users = append(users, slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool { return p.dependencyOf(u.path) != "" })...)
		for word := range strings.FieldsSeq("writeFile appendFile createWriteStream mkdir copyFile unlink renameSync writeSync rmSync") {
			if s.Files != manifest.FilesWrite && b.says(users, word, `^`+word+`(Sync)?\b`) {
				s.Files = manifest.FilesWrite
			}
		}
	}
	s.Client = clientUses(own)
	return s
}

// ownCode returns the server's own code as esbuild prints it, whatever its author's style, less the comments.
func (b *surveyor) ownCode() (own []byte) {
	for _, u := range b.units {
		if b.dependencyOf(u.path) != "" || u.isText || u.format == jsload.Addon {
			continue
		}
		options := api.TransformOptions{Charset: api.CharsetUTF8, LegalComments: api.LegalCommentsNone, LogLevel: api.LogLevelSilent}
		if u.format == jsload.JSON {
			options.Loader = api.LoaderJSON
		}
		for line := range bytes.Lines(api.Transform(string(u.content), options).Code) {
			if code := bytes.TrimSpace(line); !bytes.HasPrefix(code, []byte("//")) && !bytes.HasPrefix(code, []byte("*")) && !bytes.HasPrefix(code, []byte("/*")) {
				own = append(own, line...)
			}
		}
	}
	return own
}

// excerpts yields a little of the code from each place where it has a word.
func (b *surveyor) excerpts(units []*unit, word string) iter.Seq[[]byte] {
	const length = 300
	return func(yield func([]byte) bool) {
		for _, u := range units {
			if u.format == jsload.JSON || !bytes.Contains(u.content, []byte(word)) {
				continue
			}
			if b.compact[u] == nil {
				b.compact[u] = jsload.Compact(jsload.Source(slices.Clone(u.content)))
			}
			for code, at := b.compact[u], 0; ; code = code[at+len(word):] {
				if at = bytes.Index(code, []byte(word)); at < 0 {
					break
				} else if !yield(code[at:min(len(code), at+length)]) {
					return
				}
			}
		}
	}
}

// says reports whether the code matches a pattern at a place where it has a word.
// A pattern alone would take seconds over a large package.
func (b *surveyor) says(units []*unit, word, pattern string) bool {
	matcher := regexp.MustCompile(pattern)
	for excerpt := range b.excerpts(units, word) {
		if matcher.Match(excerpt) {
			return true
		}
	}
	return false
}

// addressesElsewhere returns the first of the strings in dependencies that begin as an address does.
func (b *surveyor) addressesElsewhere() (found []byte) {
	const enough = 256 << 10
	for _, quote := range []string{`"`, `'`, "`"} {
		limit := len(found) + enough
		for excerpt := range b.excerpts(b.units, quote+"http") {
			if found = append(append(found, excerpt[:min(len(excerpt), 100)]...), '\n'); len(found) > limit {
				break
			}
		}
	}
	return found
}

// importers returns the files that ask for any of these of Node's modules.
func (b *surveyor) importers(names ...string) (found []*unit) {
	for _, name := range names {
		found = append(found, b.builtins[name]...)
	}
	return found
}

// owners names the dependencies that hold files, or the files if they are the server's own.
func (b *surveyor) owners(units []*unit) (names []string) {
	for _, u := range units {
		names = append(names, cmp.Or(b.dependencyOf(u.path), b.label(u.path)))
	}
	slices.Sort(names)
	return slices.Compact(names)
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

// ambient variables say how Node or a terminal is set up, not what the server needs.
var ambient = lazy.Regexp(`^(NODE_.*|DEBUG.*|HOME|PATH|PWD|USER.*|SHELL|TERM.*|TMP.*|TEMP|CI|LANG|LC_.*|.*_COLOR|CLICOLOR.*|COLORTERM|.*_DEPRECATION|.*_PROXY|.*APPDATA|XDG_.*|DOTENV_.*)$`)

func variablesIn(code []byte) []string {
	return firstMatches(code, `\benv(?:\??\.|\["|\.get\(")([A-Z][A-Z0-9_]{2,63})\b`, ambient())
}

func credentialsIn(code []byte) []string {
	return firstMatches(code, `\benv(?:\??\.|\[")([A-Z0-9_]{1,50}_(?:TOKEN|KEY|APIKEY|SECRET|PASSWORD|PASS|PAT))\b`, ambient())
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

func (b *surveyor) unavailable() []string {
	var sentences []string
	name := func(what, reason string, units []*unit) {
		users := b.owners(units)
		if len(users) > 3 {
			users = append(users[:3], "others")
		}
		if len(users) > 0 {
			sentences = append(sentences, fmt.Sprintf("%s (in %s): %s", what, strings.Join(users, ", "), reason))
		}
	}
	name("child_process", "a plugin cannot start other programs", b.importers("child_process", "cluster"))
	name("a native addon", "a plugin cannot load native code", b.addons)
	name("node:sqlite", "a plugin cannot load native code", b.importers("sqlite"))
	if b.says(b.importers("worker_threads"), "Worker(", `^`) {
		name("worker_threads", "a plugin has one thread", b.importers("worker_threads"))
	}
	if b.says(b.importers("http", "https", "net"), "createServer", `^createServer\b`) {
		name("a listening socket", "a plugin cannot listen for connections", b.importers("http", "https", "net"))
	}
	name("dgram", "a plugin has no UDP", b.importers("dgram"))
	return sentences
}

// clientUses returns the client capabilities that code seems to use.
func clientUses(code []byte) (uses []string) {
	for _, use := range []struct{ capability, function, method string }{
		{"elicitation", "elicitInput", "elicitation/create"},
		{"sampling", "createMessage", "sampling/createMessage"},
		{"roots", "listRoots", `roots/list"`},
	} {
		// Code that was published with the SDK inside names every method. Only a request that it writes out counts.
		if bytes.Contains(code, []byte("async "+use.function+"(")) {
			use.method += `\W?,\s*params:\s*\{`
		}
		if regexp.MustCompile(`\.` + use.function + `\(|` + use.method).Match(code) {
			uses = append(uses, use.capability)
		}
	}
	return uses
}
