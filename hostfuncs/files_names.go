package hostfuncs

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/places"
)

var credentialNames, executedNames = newNameSet(places.Credentials), newNameSet(places.Commands)

// systemFolders expose processes and devices as files.
var systemFolders = []string{"/proc", "/sys", "/dev"}

// A nameSet holds relative paths, folded and with a slash in front, under their
// last component. A search asks about each folder above each file.
type nameSet map[string][]string

func newNameSet(names []string) nameSet {
	set := nameSet{}
	for _, name := range names {
		name = "/" + fold(name)
		set[lastName(name)] = append(set[lastName(name)], name)
	}
	return set
}

// ends reports whether a folded path ends in one of the set's.
func (set nameSet) ends(p string) bool {
	return slices.ContainsFunc(set[lastName(p)], func(name string) bool { return strings.HasSuffix(p, name) })
}

func lastName(p string) string { return p[strings.LastIndexByte(p, '/')+1:] }

// isTemporary reports whether a path ends in the name that mcprun gives a file
// while writing it. Its contents belong to another name, which may be protected.
func isTemporary(p string) bool {
	return strings.HasSuffix(p, ".tmp") && strings.Contains(lastName(p), ".mcprun-")
}

// isCredential reports whether the last components of a folded path name a credential.
func isCredential(p string) bool {
	if variant, ok := strings.CutPrefix(lastName(p), ".env."); ok {
		return variant != "example" && variant != "sample" && variant != "template"
	}
	return credentialNames.ends(p)
}

// isExecuted reports whether the last components of a folded path name something that is run.
func isExecuted(p string) bool { return executedNames.ends(p) }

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
	return slices.ContainsFunc(nameBeginnings, func(beginning string) bool { return strings.HasSuffix(p, beginning) })
}

var nameBeginnings = func() (beginnings []string) {
	for _, name := range slices.Concat(places.Credentials, places.Commands) {
		for dir := parent("/" + fold(name)); dir != "/"; dir = parent(dir) {
			appendNew(&beginnings, dir)
		}
	}
	return beginnings
}()
