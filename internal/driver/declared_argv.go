package driver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// Argv fills in the tool's arguments. An entry stays one argument, except that
// an array alone in its entry gives one for each element. An entry whose
// parameter was left out is dropped.
func (c *DeclaredCall) Argv() ([]string, error) {
	var argv []string
	optionsEnded, valueMissing := c.anyOption, false
	for _, template := range c.Args {
		entries := c.expandEntry(template)
		for _, arg := range entries {
			if strings.ContainsRune(arg, 0) {
				return nil, errors.New("an argument holds a NUL character, which a command line cannot")
			}
			if !optionsEnded && strings.HasPrefix(arg, "-") && !isOption(template) && !c.isChoice(template) {
				return nil, fmt.Errorf("the argument %.80q starts with \"-\", so the program could take it for an option: "+
					"write a path as ./%.80s", arg, arg)
			}
			argv = append(argv, arg)
		}
		// An option whose value was left out would take the "--" for it.
		optionsEnded = optionsEnded || template == "--" && !valueMissing
		valueMissing = len(entries) == 0 && !strings.HasPrefix(template, "-") && len(argv) > 0 && strings.HasPrefix(argv[len(argv)-1], "-")
	}
	return argv, nil
}

// isOption reports whether the author's own text makes an entry an option, and
// says which: "--out={file}" and "-n{count}" do, "--{name}" leaves it to the caller.
func isOption(template string) bool {
	literal, _, templated := strings.Cut(template, "{")
	return strings.HasPrefix(literal, "-") && (!templated || strings.Trim(literal, "-") != "")
}

// isChoice reports whether an entry's values are all the author's, from an enum.
func (c *DeclaredCall) isChoice(template string) bool {
	return !slices.ContainsFunc(manifest.Placeholders(template), func(name string) bool {
		return !slices.ContainsFunc(c.Params[name].Enum, func(choice any) bool { return asText(choice) == asText(c.arguments[name]) })
	})
}

func (c *DeclaredCall) expandEntry(template string) []string {
	for _, name := range manifest.Placeholders(template) {
		value, given := c.arguments[name]
		if !given {
			return nil
		}
		if elements, ok := value.([]any); ok && template == "{"+name+"}" {
			args := make([]string, len(elements))
			for i, element := range elements {
				args[i] = asText(element)
			}
			return args
		}
	}
	return []string{c.expand(template)}
}
