package component

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"
)

// An externName is the name of an import or export.
type externName struct {
	text string
	// annotation is "constructor", "method" or "static" for a function of the resource named owner.
	annotation, owner string
	// key is equal for names that a language's bindings could not tell apart.
	key string
	// implements is set if the name has that attribute, which only an instance can.
	implements bool
}

func (d *decoder) externName() externName {
	hasAttributes := d.choice("kind of name", 3) == 2
	name := parseName(d.name())
	if !hasAttributes {
		return name
	}
	var seen [3]bool
	for range d.count() {
		kind, value := d.choice("attribute", 3), d.name()
		if seen[kind] {
			invalid("%.100q has an attribute twice", name.text)
		}
		seen[kind] = true
		switch kind {
		case 0:
			if name.implements = true; isInterface(name.text) || !isInterface(parseName(value).text) {
				invalid("%.100q cannot implement %.100q", name.text, value)
			}
		case 1:
			_, version, _ := strings.Cut(name.text, "@")
			if !isCompatibleVersion(version) || !isVersion(version+value) {
				invalid("%.100q cannot have the version suffix %.100q", name.text, value)
			}
		}
	}
	return name
}

func isInterface(name string) bool { return strings.Contains(name, ":") }

func parseName(text string) externName {
	name := externName{text: text, key: strings.ToLower(text)}
	if strings.Contains(text, "=<") { // as composers write for what they were told to leave out
		panic(refusal{fmt.Errorf("the component depends on %.100q, and mcprun fetches no dependencies; compose it with them first", text)})
	}
	if isInterface(text) {
		path, version, versioned := strings.Cut(text, "@")
		namespace, rest, _ := strings.Cut(path, ":")
		pkg, iface, _ := strings.Cut(rest, "/")
		lower := namespace + pkg
		if !isLabel(namespace) || !isLabel(pkg) || !isLabel(iface) || lower != strings.ToLower(lower) ||
			versioned && !isVersion(version) && !isCompatibleVersion(version) {
			invalid(`%.100q is not a name like "namespace:package/interface@1.0.0"`, text)
		}
		name.key = strings.ToLower(path) + text[len(path):]
		return name
	}
	annotation, rest, _ := strings.Cut(text, "]")
	switch annotation {
	case "[constructor":
		name.annotation, name.owner = annotation[1:], rest
		checkLabel(rest)
	case "[method", "[static":
		owner, function, _ := strings.Cut(rest, ".")
		checkLabel(owner)
		checkLabel(function)
		name.annotation, name.owner, name.key = annotation[1:], owner, strings.ToLower(rest)
		if strings.EqualFold(owner, function) {
			name.key = strings.ToLower(owner)
		}
	case "[async", "[async method", "[async static":
		unsupported(featureAsync, "an async function")
	default:
		checkLabel(text)
	}
	return name
}

func checkLabel(label string) {
	if !isLabel(label) {
		invalid("the name %.100q is not in kebab case", label)
	}
}

// isLabel reports whether label is words joined by "-", each in one case, and starts with a letter.
func isLabel(label string) bool {
	for word := range strings.SplitSeq(label, "-") {
		var lower, upper bool
		for _, c := range []byte(word) {
			switch {
			case c >= 'a' && c <= 'z':
				lower = true
			case c >= 'A' && c <= 'Z':
				upper = true
			case c < '0' || c > '9':
				return false
			}
		}
		if word == "" || lower && upper {
			return false
		}
	}
	return label[0] > '9'
}

// isVersion reports whether version is a whole semantic version.
func isVersion(version string) bool {
	withoutBuild, _, _ := strings.Cut("v"+version, "+")
	return semver.IsValid("v"+version) && semver.Canonical("v"+version) == withoutBuild
}

// isCompatibleVersion reports whether version is one that [Compatible] leaves.
func isCompatibleVersion(version string) bool {
	return semver.IsValid("v"+version) && Compatible("@"+version) == "@"+version && version != "0" && version != "0.0"
}

// A namespace has one scope's imports, or its exports.
type namespace struct {
	list      []Extern
	positions map[string]int
	keys      map[string]string
	// resources are those that functions here can belong to.
	resources map[string]*resource
}

func (n *namespace) add(name externName, e Extern) {
	if n.list == nil {
		n.positions, n.keys, n.resources = map[string]int{}, map[string]string{}, map[string]*resource{}
	}
	if earlier, taken := n.keys[name.key]; taken {
		invalid("the name %.100q conflicts with %.100q", name.text, earlier)
	}
	if name.implements && e.sort() != sortInstance {
		invalid("%.100q implements an interface, and is not an instance", name.text)
	}
	if name.annotation != "" && !belongs(e, name.annotation, n.resources[name.owner]) {
		invalid("%.100q is not a %s function of a resource named %.100q", name.text, name.annotation, name.owner)
	}
	e.Name = name.text
	n.keys[name.key], n.positions[e.Name], n.list = e.Name, len(n.list), append(n.list, e)
}

// belongs reports whether e has the type that an annotated name asks for.
func belongs(e Extern, annotation string, owner *resource) bool {
	if owner == nil || e.sort() != sortFunc {
		return false
	}
	isHandle := func(t *Type, kind Kind) bool { return t != nil && t.Kind == kind && t.Elem.resource == owner }
	switch f := e.Type; annotation {
	case "constructor":
		return isHandle(f.Elem, Own) || f.Elem != nil && f.Elem.Kind == Result && isHandle(f.Elem.Fields[0].Type, Own)
	case "method":
		return len(f.Fields) > 0 && f.Fields[0].Name == "self" && isHandle(f.Fields[0].Type, Borrow)
	}
	return true
}
