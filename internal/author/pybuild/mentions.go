package pybuild

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
)

var (
	// variableRead also finds a helper of the author's, such as _env_int("PORT", 80).
	variableRead = lazy.Regexp(`(?i:\b(?:\w*_|get)?env(?:iron|var)?(?:_\w*)?)(\[|\(|\.get\()\s*["']([A-Z][A-Z0-9_]{2,63})["'](\]\s*=[^=])?`)
	// keptRead is a top-level name for a variable, and givesUp the condition on which top-level code stops.
	keptRead = lazy.Regexp(`(?m)^(\w+)(?::.*)? = .*\(["']([A-Z][A-Z0-9_]{2,63})["'](?:, *(?:""|''|None))?\)`)
	givesUp  = lazy.Regexp(`(?m)^if (not .*|.* is None):\n(?:[ \t].*\n)*?[ \t]+(?:raise|sys\.exit|exit)\b`)
	// hostPattern is an address whose first label is filled in, as in f"https://{language}.example.org".
	hostPattern = lazy.Regexp(`https://(?:\{[^{}\n]*\}|%s)((?:\.[a-z0-9-]+){2,})[/"'?]`)
	// lackedMember is what the official servers have and ours lacks.
	lackedMember = lazy.Regexp(`\b(?:mcp|server)\.(middleware|add_middleware|custom_route|mount|sse_app|streamable_http_app|http_app|` +
		`run_sse_async|run_streamable_http_async|list_tools|call_tool|get_context|add_resource|add_prompt|completion|settings|_mcp_server)\b`)
	quotedName = lazy.Regexp(`(?m)^    "(\w+)",\r?$`)
)

// systemVariables are not for a user to set for one plugin.
var systemVariables = strings.Fields(`HOME PATH PWD USER USERNAME USERPROFILE APPDATA LOCALAPPDATA SHELL TERM LANG LC_ALL TMPDIR TEMP TMP
	PYTHONPATH VIRTUAL_ENV XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY`)

// variablesIn returns the variables that code reads, and whether it fails without each.
func variablesIn(code string) map[string]bool {
	required := map[string]bool{}
	for _, read := range variableRead().FindAllStringSubmatch(code, -1) {
		if name := read[2]; read[3] == "" && !slices.Contains(systemVariables, name) {
			must, seen := required[name]
			guarded := strings.Contains(code, name+`" in `) || strings.Contains(code, name+`' in `)
			required[name] = read[1] == "[" && !guarded && (must || !seen)
		}
	}
	checked := map[string]bool{}
	for _, condition := range givesUp().FindAllStringSubmatch(code, -1) {
		if !strings.Contains(condition[1], " and ") { // then either of two will do
			for word := range strings.FieldsFuncSeq(condition[1], func(r rune) bool { return strings.ContainsRune(" ,()[]", r) }) {
				checked[word] = true
			}
		}
	}
	for _, read := range keptRead().FindAllStringSubmatch(code, -1) {
		if _, isVariable := required[read[2]]; isVariable && checked[read[1]] {
			required[read[2]] = true
		}
	}
	return required
}

// wildcardsIn returns a rule for each family of hosts that code chooses among.
func wildcardsIn(code string) (rules []string) {
	for _, match := range hostPattern().FindAllStringSubmatch(code, -1) {
		rules = lists.Union(rules, []string{"https://*" + match[1]})
	}
	return rules
}

// namesOf returns what can be imported from the SDK.
func namesOf(sdk fs.FS) (names []string, err error) {
	text, err := fs.ReadFile(sdk, "mcprun/__init__.py")
	for _, match := range quotedName().FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names, err
}

// changesTo says what in one file's code cannot stay, given the names that the SDK offers.
func changesTo(code string, offered []string) (changes []string) {
	say := func(names []string, format string) {
		if slices.Sort(names); len(names) > 0 {
			changes = append(changes, fmt.Sprintf(format, strings.Join(slices.Compact(names), ", ")))
		}
	}
	var moved, lacked, whole, web []string
	modules, members := importsIn(code)
	for _, member := range members {
		top, _, _ := strings.Cut(member, ".")
		switch name := member[strings.LastIndexByte(member, '.')+1:]; {
		case !slices.Contains(replaced, top):
		case slices.Contains(offered, name):
			moved = append(moved, name)
		case name == "BaseModel":
			changes = lists.Union(changes, []string{"make each BaseModel a dataclass"})
		default:
			lacked = append(lacked, name)
		}
	}
	for _, module := range modules {
		top, _, _ := strings.Cut(module, ".")
		if slices.Contains([]string{"starlette", "uvicorn", "fastapi", "sse_starlette"}, top) {
			web = append(web, top)
		} else if slices.Contains(replaced, top) && regexp.MustCompile(`(?m)^\s*import\s+`+regexp.QuoteMeta(module)+`([^\w.]|$)`).MatchString(code) {
			whole = append(whole, module)
		}
	}
	for _, match := range lackedMember().FindAllStringSubmatch(code, -1) {
		lacked = append(lacked, "the server's "+match[1])
	}
	say(moved, "import %s from mcprun instead")
	say(whole, "replace what it uses of %s with names from mcprun")
	say(lacked, "do without what mcprun's SDK lacks: %s")
	say(web, "mcprun does the serving, so remove the imports of %s, unless they are in code that runs only for HTTP")
	return changes
}
