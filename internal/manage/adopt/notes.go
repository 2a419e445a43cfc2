package adopt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
)

// Notes returns what the consent screen suggests.
func (s *Server) Notes() (notes []string) {
	add := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	sites, seen := s.ungranted(s.Sites(false)), len(s.called("--http")) > 0
	add(seen && len(sites) > 0, "it calls sites that are not granted. To allow that, add: %s", term.Quote(each("--http", slices.Concat(sites, s.Queries(sites)))...))
	add(!seen && len(sites) > 0 && len(s.Grant.HTTP) == 0, "it mentions sites that are not granted. To allow one, add: --http %s", strings.Join(sites, " or --http "))
	queries := s.Queries(lists.Minus(s.Sites(false), sites))
	add(len(queries) > 0, "its read-only tools send their queries by POST, which they may not. To allow that, add: %s", term.Quote(each("--http", queries)...))
	add(len(s.Hosts()) > 0, "it connects to hosts that are not granted. To allow that, add: %s", term.Quote(each("--tcp", s.Hosts())...))
	add(len(s.Paths()) > 0, "an argument or a variable grants nothing. To let it use what they name, add: %s (or --write)", term.Quote(each("--read", s.Paths())...))
	add(len(s.DatabaseFolders()) > 0, "to change a database it needs the folder, where the journal goes. To allow that, add: %s", term.Quote(each("--write", s.DatabaseFolders())...))

	var flags []string
	for _, name := range s.Unset() {
		flags = append(flags, term.Quote(s.flagsFor(name)...))
	}
	add(len(flags) > 0, "it reads variables that are not set. To give one, add: %s", strings.Join(flags, " or "))
	for _, name := range lists.Filter(lists.Keys(s.Grant.Settings), jsbuild.IsSecret) {
		add(!s.MustSee(name), "it will see the value of %s. To keep a credential from it, use --secret %[1]s.", name)
	}
	for _, name := range lists.Filter(s.Hidden, s.MustSee) {
		add(true, "it gets a placeholder for %s, which works only in a request's header or parameter. If it is turned away, use --secret %[1]s:expose.", name)
	}
	add(s.Browser && !s.Unconfined && len(s.Grant.HTTP) == 0, "it drives a browser, which can load only the sites that you grant: add --http URL, or --http '*' for any public one.")
	add(len(s.Survey.LeftOut) > 0, "it will not find these files: %s.", strings.Join(s.Survey.LeftOut, ", "))
	return notes
}

var (
	// unavailable is how the platform refuses what a sandbox never has.
	unavailable = lazy.Regexp(`(\S{1,60}) is not available in mcprun: ([\w -]+)`)
	// programTrouble is the complaint of one that looks for a program before it starts it.
	programTrouble = lazy.Regexp(`(?i)\b(executable|chrom(e|ium)|firefox)\b[^\n.]{0,40}(not found|does(n't| not) exist|not installed)|` +
		`(could not|cannot|unable to) (find|locate) [^\n.]{0,20}\b(executable|binary|chrom(e|ium)|firefox)\b|not (found )?(in|on) (your |the )?\$?(?-i:PATH)\b`)
	// nativeTrouble also covers an addon that an install script would have built.
	nativeTrouble = lazy.Regexp(`(?i)cannot load native code|\.node['"]|bindings file|native (binding|build|module)`)
	complaint     = lazy.Regexp(`(?i)ENOENT|not (found|available|installed)|fail|error`)
)

// programIn returns the name of a program that a server tried to start, or "".
// One that opens a browser is a convenience, without which a login shows its address.
func programIn(denials []*hostfuncs.Denial) string {
	for _, d := range denials {
		name := path.Base(strings.TrimPrefix(d.Resource, "the program "))
		if d.Action == "start" && name != "xdg-open" && name != "open" {
			return name
		}
	}
	return ""
}

// Broken says which of its tools were seen to fail for want of what Wasm cannot
// give, or returns "". One that went on to the network did without it.
func (s *Server) Broken() string {
	if s.Native {
		return ""
	}
	var tools, needs []string
	for _, o := range s.outcomes {
		wentOn := slices.ContainsFunc(o.denials, func(d *hostfuncs.Denial) bool { return d.Action == "reach" })
		if o.tool.Name == "" || wentOn || !o.failed && !complaint().MatchString(o.text) {
			continue
		}
		if need := impossible(o.text, programIn(o.denials)); need != "" {
			tools, needs = append(tools, o.tool.Name), lists.Union(needs, []string{need})
		}
	}
	if len(tools) == 0 {
		return ""
	}
	const enough = 3
	names := strings.Join(tools[:min(len(tools), enough)], ", ")
	if len(tools) > enough {
		names += fmt.Sprintf(" and %d more", len(tools)-enough)
	}
	return fmt.Sprintf("some of its tools will fail (%s), since it %s. %s", names, strings.Join(needs[:min(len(needs), enough)], "; it "), beyondWasm())
}

// impossible completes "it …" for a server that tried to start a program, or whose
// words show that it met something else that Wasm lacks. Otherwise it returns "".
func impossible(text, program string) string {
	if program != "" {
		return fmt.Sprintf("starts the program %.40s with child_process, and a plugin cannot start other programs", program)
	}
	if programTrouble().MatchString(text) {
		return "looks for a program to start, and a plugin cannot start other programs"
	}
	if nativeTrouble().MatchString(text) {
		return "needs a native addon, and a plugin cannot load native code"
	}
	if match := unavailable().FindStringSubmatch(text); match != nil && !strings.Contains(match[0], "child_process") {
		return fmt.Sprintf("uses %s, and %s", match[1], match[2])
	}
	return ""
}
