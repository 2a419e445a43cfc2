package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxDescription is where one widely used host cuts a description.
	maxDescription = 2048
	// minDescription is too few bytes to say both what and when, in any script.
	minDescription = 25
)

func (l *linter) checkDescription(tool manifest.Tool) {
	const fix = `Say what it does, then when to choose it: "Counts the words in a file. Use it when the user asks how long a text is."`
	switch text := strings.TrimSpace(tool.Description); {
	case text == "":
		l.report(ruleDescription, tool.Name, "there is no description", fix)
	case len(text) < minDescription:
		l.report(ruleDescription, tool.Name, "the description is too short to say what the tool does and when to use it", fix)
	case len(text) > maxDescription:
		l.report(ruleDescription, tool.Name, fmt.Sprintf("the description is %d bytes, and some hosts cut it at %d", len(text), maxDescription),
			"Move details to the parameters' descriptions, or to the manifest's instructions.")
	case !saysWhen(text):
		l.report(ruleDescription, tool.Name, "the description does not say when to use the tool", `Add a sentence such as "Use it when the user …".`)
	}
}

// saysWhen looks for the words that give an occasion. In another script it can
// only ask for a second sentence.
func saysWhen(text string) bool {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && r > unicode.MaxLatin1 }) {
		sentences := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".。!！?？;；", r) })
		if len(sentences) > 1 {
			return true
		}
	}
	all := words(text)
	for i, word := range all {
		following := all[i+1 : min(i+4, len(all))]
		occasion := slices.ContainsFunc(following, func(w string) bool { return among(w, "to for if before after instead first over on once") })
		if among(word, "when whenever") || occasion && among(word, "use useful call prefer choose good best") {
			return true
		}
	}
	return false
}
