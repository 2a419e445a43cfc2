package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcprun/mcprun/manifest"
)

// words splits a name in any case into lower-case words.
func words(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		startsWord := i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) ||
			i+1 < len(runes) && unicode.IsLower(runes[i+1]) && string(runes[i+1:]) != "s")
		if startsWord {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func firstWord(name string) string { return append(words(name), "")[0] }

// caseOf names a name's convention. One lower-case word suits them all, and has "".
func caseOf(name string) string {
	var cases []string
	if strings.Contains(name, "_") {
		cases = append(cases, "snake_case")
	}
	if strings.Contains(name, "-") {
		cases = append(cases, "kebab-case")
	}
	if i := strings.IndexFunc(name, unicode.IsUpper); i == 0 {
		cases = append(cases, "PascalCase")
	} else if i > 0 {
		cases = append(cases, "camelCase")
	}
	if len(cases) > 1 {
		return "a mix of cases"
	}
	return strings.Join(cases, "")
}

// usualCase is the convention that most of the names follow.
func usualCase(names []string) string {
	counts := map[string]int{}
	for _, name := range names {
		counts[caseOf(name)]++
	}
	return slices.MaxFunc([]string{"snake_case", "camelCase", "kebab-case", "PascalCase"}, func(a, b string) int {
		return counts[a] - counts[b]
	})
}

// checkCases wants one convention for the tools, and one for their parameters.
func (l *linter) checkCases() {
	var tools, params, owners []string
	for _, tool := range l.Catalog.Tools {
		tools = append(tools, tool.Name)
		for _, param := range sortedKeys(parseSchema(tool.InputSchema).properties()) {
			params, owners = append(params, param), append(owners, tool.Name)
		}
	}
	l.checkCase("tool", tools, tools)
	l.checkCase("parameter", params, owners)
}

func (l *linter) checkCase(kind string, names, owners []string) {
	usual := usualCase(names)
	for i, name := range names {
		if own := caseOf(name); own != "" && own != usual {
			l.report(ruleNameCase, owners[i], fmt.Sprintf("the %s name %q is in %s, where %s is the plugin's usual", kind, name, own, usual),
				"Rename it to "+inCase(name, usual)+".")
		}
	}
}

func inCase(name, convention string) string {
	parts := words(name)
	switch convention {
	case "snake_case":
		return strings.Join(parts, "_")
	case "kebab-case":
		return strings.Join(parts, "-")
	}
	for i, part := range parts {
		if runes := []rune(part); i > 0 || convention == "PascalCase" {
			parts[i] = string(unicode.ToUpper(runes[0])) + string(runes[1:])
		}
	}
	return strings.Join(parts, "")
}

func (l *linter) checkName(tool manifest.Tool) {
	if !isVerb(firstWord(tool.Name)) {
		l.report(ruleNameVerb, tool.Name, "the name does not start with a verb", "Lead with what it does, as in "+verbFirst(tool.Name)+".")
	}
	listed := manifest.ClientName(l.Manifest.Name, tool.Name)
	if listed != tool.Name && listed != l.Manifest.Name+"_"+tool.Name {
		l.report(ruleNameLength, tool.Name, "hosts would refuse the name, so clients see "+listed,
			"Keep it to letters, digits, _ and -, and to 48 characters with the plugin's name before it.")
	}
}

// verbFirst moves a name's last verb to the front, or else puts "get" there.
func verbFirst(name string) string {
	parts := words(name)
	for i, part := range slices.Backward(parts) {
		if isVerb(part) {
			return strings.Join(slices.Concat(parts[i:i+1], parts[:i], parts[i+1:]), "_")
		}
	}
	return strings.Join(append([]string{"get"}, parts...), "_")
}
