package hosts

import "github.com/mcprun/mcprun/internal/base/textfile"

// tomlSyntax edits Codex's config.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (map[string]any, error) {
	document := map[string]any{}
	err := textfile.DecodeTOML([]byte(text), &document)
	return document, err
}

func (tomlSyntax) set(text, list, name string, fields []field) (string, error) {
	for _, f := range fields {
		var err error
		if text, err = textfile.SetTOML(text, []string{list, name}, f.key, textfile.TOMLValue(f.value)); err != nil {
			return "", err
		}
	}
	return text, nil
}

func (tomlSyntax) remove(text, list, name string) (string, error) {
	return textfile.RemoveTOML(text, list, name)
}
