package jsload

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

const invalidTarget = "ERR_INVALID_PACKAGE_TARGET"

// exported resolves "." or "./rest" through a package's "exports".
func (q request) exported(p *packageFile, subpath string) (Target, *Error) {
	table := p.exports
	isSubpath := func(key string) bool { return strings.HasPrefix(key, ".") }
	if !slices.ContainsFunc(table.keys, isSubpath) {
		table = &mapping{keys: []string{"."}, members: []*mapping{table}}
	} else if slices.ContainsFunc(table.keys, func(key string) bool { return !isSubpath(key) }) {
		return Target{}, failure("ERR_INVALID_PACKAGE_CONFIG", `Invalid package config %s/package.json: "exports" mixes subpaths with conditions`, p.dir)
	}
	if target, err := q.lookUp(p, table, subpath); err != nil || target != "" {
		return q.follow(p, target, err)
	}
	if subpath == "." {
		return Target{}, failure("ERR_PACKAGE_PATH_NOT_EXPORTED", `No "exports" main defined in %s/package.json`, p.dir)
	}
	return Target{}, failure("ERR_PACKAGE_PATH_NOT_EXPORTED", `Package subpath '%s' is not defined by "exports" in %s/package.json`, subpath, p.dir)
}

// internal resolves "#name" through the "imports" of the package around dir.
func (q request) internal(specifier, dir string) (Target, *Error) {
	p, err := q.scope(dir)
	switch {
	case err != nil:
		return Target{}, err
	case p != nil && p.imports != nil:
		if target, err := q.lookUp(p, p.imports, specifier); err != nil || target != "" {
			return q.follow(p, target, err)
		}
	case q.mode == Require:
		return q.bare(specifier, dir)
	}
	return Target{}, failure("ERR_PACKAGE_IMPORT_NOT_DEFINED", `Package import specifier "%s" is not defined, imported from %s`, specifier, q.from)
}

// follow goes from a target of "exports" or "imports" to its file.
func (q request) follow(p *packageFile, target string, err *Error) (Target, *Error) {
	if err != nil {
		return Target{}, err
	} else if strings.HasPrefix(target, "./") {
		return q.exactly(p.dir, target)
	} else if name, ok := BuiltinName(target); ok {
		return Target{Format: Builtin, Path: "node:" + name}, nil
	}
	return q.bare(target, p.dir)
}

// lookUp returns the target of the key that fits name best, or "".
func (q request) lookUp(p *packageFile, table *mapping, name string) (string, *Error) {
	best, bestPrefix, star := -1, -1, ""
	for i, key := range table.keys {
		prefix, suffix, isPattern := strings.Cut(key, "*")
		if !isPattern && key == name {
			best, star = i, ""
			break
		}
		fits := isPattern && len(name) >= len(key) && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) && !strings.Contains(suffix, "*")
		if fits && (len(prefix) > bestPrefix || len(prefix) == bestPrefix && len(key) > len(table.keys[best])) {
			best, bestPrefix, star = i, len(prefix), name[len(prefix):len(name)-len(suffix)]
		}
	}
	if best < 0 {
		return "", nil
	}
	target, _, err := q.choose(p, table.members[best], strings.HasPrefix(name, "#"))
	switch {
	case star == "" || target == "":
		return target, err
	case leavesPackage(star) && strings.HasPrefix(target, "./"), strings.Count(target, "*")*len(star) > maxSpecifier:
		return "", failure("ERR_INVALID_MODULE_SPECIFIER", "Invalid module %q imported from %s", q.specifier, q.from)
	}
	return strings.ReplaceAll(target, "*", star), nil
}

// choose follows conditions and alternatives to a target. A null decides that
// there is none, while conditions that do not apply leave it undecided.
func (q request) choose(p *packageFile, m *mapping, mayBeBare bool) (target string, decided bool, err *Error) {
	switch {
	case m.token == nil:
		return "", true, nil
	case m.isObject():
		for i, key := range m.keys {
			if key == string(q.mode) || key == "node" || key == "module-sync" || key == "default" {
				if target, decided, err = q.choose(p, m.members[i], mayBeBare); decided {
					break
				}
			}
		}
		return target, decided, err
	case m.token == json.Delim('['):
		decided = len(m.members) == 0
		for _, alternative := range m.members {
			if found, settles, failed := q.choose(p, alternative, mayBeBare); found != "" {
				return found, true, nil
			} else if settles {
				decided, err = true, failed
			}
		}
		return "", decided, err
	}
	target, _ = m.token.(string)
	rest, isInside := strings.CutPrefix(target, "./")
	isBare := target != "" && !IsPath(target) && !strings.Contains(target, ":")
	if len(target) <= maxSpecifier && (isInside && !leavesPackage(rest) || mayBeBare && isBare) {
		return target, true, nil
	}
	return "", true, failure(invalidTarget, "Invalid target %.200q for '%s' in the package config %s/package.json", target, q.specifier, p.dir)
}

// leavesPackage reports whether a part of a target has a segment that Node forbids there.
func leavesPackage(part string) bool {
	if plain, err := url.PathUnescape(part); err == nil {
		part = plain
	}
	for segment := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment == "." || segment == ".." || strings.EqualFold(segment, "node_modules") {
			return true
		}
	}
	return false
}
