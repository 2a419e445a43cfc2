package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxParams is as many as a model fills in reliably.
	maxParams = 8
	// maxNestedFields is lower, since models often misplace nested values.
	maxNestedFields = 5
)

// checkParams judges the fields of an object that lies depth objects below the root.
func (l *linter) checkParams(tool string, object schema, path string, depth int) {
	fields := object.properties()
	switch n := len(fields); {
	case depth == 0 && n > maxParams:
		l.report(ruleParamCount, tool, fmt.Sprintf("it has %d parameters", n),
			fmt.Sprintf("Keep to %d: split the tool, or turn what rarely changes into settings.", maxParams))
	case depth == 1 && n > maxNestedFields:
		l.report(ruleParamCount, tool, fmt.Sprintf("parameter %q has %d nested fields", path, n),
			fmt.Sprintf("Keep to %d, or make them parameters of their own.", maxNestedFields))
	case depth == 2 && n > 0:
		l.report(ruleParamCount, tool, fmt.Sprintf("parameter %q is an object inside an object", path), "Flatten it.")
	}
	for _, name := range sortedKeys(fields) {
		field, at := asSchema(fields[name]), strings.TrimPrefix(path+"."+name, ".")
		l.checkParam(tool, at, words(name), field)
		for field["items"] != nil {
			field = asSchema(field["items"])
		}
		l.checkParams(tool, field, at, depth+1)
	}
}

func (l *linter) checkParam(tool, path string, name []string, field schema) {
	description, _ := field["description"].(string)
	subject := fmt.Sprintf("parameter %.200q ", path)
	if isCredential(name) && !among(fmt.Sprint(field["type"]), "boolean integer number") {
		l.report(ruleParamCredential, tool, subject+"looks like a credential, which would pass through the model and the chat's history",
			"Declare it under [secrets] in plugin.toml: the host then adds it to requests.")
	}
	if strings.TrimSpace(description) == "" {
		l.report(ruleParamDescription, tool, subject+"has no description", "Say what it means, with its format or an example.")
	}
	if len(name) > 0 && among(name[len(name)-1], "id ids uuid guid") && !l.namesSource(tool, description) {
		l.report(ruleParamID, tool, subject+"is an ID, and its description names no tool that returns one",
			`Say where the model gets it, as in "From list_orders."`)
	}
}

func isCredential(name []string) bool {
	paging := slices.ContainsFunc(name, func(word string) bool {
		return among(word, "page next previous continuation cursor sync resume pagination confirmation idempotency")
	})
	if len(name) == 0 || paging {
		return false
	}
	lastTwo := strings.Join(name[max(0, len(name)-2):], "")
	return among(name[len(name)-1], "password passwd pwd passphrase secret token apikey credential credentials authorization auth bearer jwt pat") ||
		among(lastTwo, "apikey accesskey secretkey privatekey authkey licensekey appkey signingkey connectionstring")
}

// namesSource reports whether text names another of the plugin's tools or, after
// "from", what looks like another plugin's.
func (l *linter) namesSource(tool, text string) bool {
	afterFrom := false
	for token := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	}) {
		if token != tool && (l.tools[token] || afterFrom && strings.Contains(token, "_")) {
			return true
		}
		afterFrom = afterFrom || strings.EqualFold(token, "from")
	}
	return false
}
