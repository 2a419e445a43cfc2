package pybuild

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
)

// usualImports are in every snapshot, so that using one needs no new snapshot.
// The encodings and _strptime are those that the library imports on first use.
const usualImports = `__future__ _strptime abc asyncio base64 collections collections.abc contextlib copy csv dataclasses datetime
	decimal encodings.ascii encodings.idna encodings.latin_1 encodings.utf_8_sig enum errno functools hashlib importlib io itertools json
	logging math mcprun operator os os.path pathlib random re shutil string sys textwrap time typing urllib.parse uuid`

var (
	// importStatement may match inside a string too, which costs only a failed import.
	importStatement = lazy.Regexp(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:\\\n|[^\n;#])*)`)
	importedName    = lazy.Regexp(`#.*|([\w.]+)(?:\s+as\s+\w+)?`)
)

// importsIn returns the modules that code imports, and for "from a import b",
// a.b among members, since b may be a module too.
func importsIn(code string) (modules, members []string) {
	for _, statement := range importStatement().FindAllStringSubmatch(code, -1) {
		from := statement[1]
		if from != "" {
			modules = append(modules, from)
		}
		for _, name := range importedName().FindAllStringSubmatch(statement[2], -1) {
			if name[1] != "" && from != "" {
				members = append(members, from+"."+name[1])
			} else if name[1] != "" {
				modules = append(modules, name[1])
			}
		}
	}
	return modules, members
}

// importsOf lists what the snapshot is to have imported. Any other module can
// still be imported later, at the cost of compiling it then.
func importsOf(p *project, installed *packages) []string {
	wanted := map[string]bool{}
	for _, code := range p.code() {
		modules, members := importsIn(code)
		members = slices.DeleteFunc(members, func(name string) bool { return !installed.has(name) })
		for _, name := range append(modules, members...) {
			wanted[name] = true
		}
	}
	if len(installed.compiled) > 0 { // to find out whether each dependency does without its machine code
		for _, need := range p.needs {
			for _, name := range installed.tops[need] {
				wanted[name] = true
			}
		}
	}
	usual, own := strings.Fields(usualImports), p.start().Own
	maps.DeleteFunc(wanted, func(name string, _ bool) bool {
		top, _, _ := strings.Cut(name, ".")
		return slices.Contains(usual, name) || slices.Contains(own, top) || top == "mcprun" || strings.HasSuffix(name, "__main__")
	})
	return append(usual, slices.Sorted(maps.Keys(wanted))...)
}
