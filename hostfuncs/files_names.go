package hostfuncs

import (
	"strings"

	"github.com/mcprun/mcprun/internal/base/places"
)

// The protected names, folded and with a slash in front.
var credentialNames, executedNames = asSuffixes(places.Credentials), asSuffixes(places.Commands)

// systemFolders expose processes and devices as files.
var systemFolders = []string{"/proc", "/sys", "/dev"}

func asSuffixes(names []string) (suffixes []string) {
	for _, name := range names {
		suffixes = append(suffixes, "/"+fold(name))
	}
	return suffixes
}

// isTemporary reports whether a path ends in the name that mcprun gives a file
// while writing it. Its contents belong to another name, which may be protected.
func isTemporary(p string) bool {
	return strings.HasSuffix(p, ".tmp") && strings.Contains(p[strings.LastIndexByte(p, '/')+1:], ".mcprun-")
}

// isCredential reports whether the last components of a folded path name a credential.
func isCredential(p string) bool {
	if variant, ok := strings.CutPrefix(p[strings.LastIndexByte(p, '/'):], "/.env."); ok {
		return variant != "example" && variant != "sample" && variant != "template"
	}
	return endsInOneOf(p, credentialNames)
}

// isExecuted reports whether the last components of a folded path name something that is run.
func isExecuted(p string) bool { return endsInOneOf(p, executedNames) }

func endsInOneOf(p string, names []string) bool {
	for _, name := range names {
		// The first test rules out most names cheaply, and a search asks for each file.
		if at := len(p) - len(name); at >= 0 && p[at] == '/' && p[at:] == name {
			return true
		}
	}
	return false
}

// hasName reports whether is holds for p or for one of its ancestors. Those
// that end within the first named bytes, which the grant spells out, do not count.
func hasName(p string, named int, is func(string) bool) bool {
	for len(p) > max(named, 1) {
		if is(p) {
			return true
		}
		p = p[:strings.LastIndexByte(p, '/')]
	}
	return false
}

// beginsName reports whether p ends in the first part of a longer listed name,
// as /a/.cursor does.
func beginsName(p string) bool {
	for _, names := range [][]string{credentialNames, executedNames} {
		for _, name := range names {
			for i := 1; i < len(name); i++ {
				if name[i] == '/' && strings.HasSuffix(p, name[:i]) {
					return true
				}
			}
		}
	}
	return false
}
