package native

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/manage/jsbuild"
)

// importable returns a folder's entry first, and those of its scripts and packages that
// the code names, directly or through another.
func importable(dir, extension, first string) (files []string) {
	entries, _ := os.ReadDir(dir)
	if !exists(dir, first) {
		first += extension
	}
	files = []string{filepath.Join(dir, first)}
	for i := 0; i < len(files) && extension != ""; i++ {
		code, _ := readSource(files[i])
		if isFile(files[i]) {
			code, _ = os.ReadFile(files[i])
		}
		words := strings.FieldsFunc(string(code), func(r rune) bool { return strings.ContainsRune(" \t\r\n.,;/'\"`()", r) })
		for _, entry := range entries {
			file, stem := filepath.Join(dir, entry.Name()), strings.TrimSuffix(entry.Name(), extension)
			isCode := entry.Type().IsRegular() && stem != entry.Name() || entry.IsDir() && exists(file, "__init__.py")
			if isCode && slices.Contains(words, stem) && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	if jsbuild.IsScript(first) && exists(dir, "node_modules") {
		files = append(files, filepath.Join(dir, "node_modules"))
	}
	return files
}

// LeftBeside returns an error if c is a loose script whose copy would lack files that it names.
func (c *Command) LeftBeside() error {
	if c.script == "" || c.project != "" || within(c.script, c.venv) {
		return nil
	}
	dir := filepath.Dir(c.script)
	if note := leftBeside(dir, importable(dir, filepath.Ext(c.script), filepath.Base(c.script))); note != "" {
		return errors.New(strings.TrimSuffix(note, "."))
	}
	return nil
}

// leftBeside returns a note on what the copied scripts of dir name there, in quotes
// or in a path, and will not find. It could be the user's own data, so it is not copied unasked.
func leftBeside(dir string, copied []string) string {
	const enough = 6
	var code []byte
	for _, file := range copied {
		if isFile(file) && !isELF(file) {
			text, _ := os.ReadFile(file)
			code = append(code, text...)
		}
	}
	words := map[string]bool{}
	for _, word := range bytes.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune("/'\"`", r) }) {
		words[string(word)] = true
	}
	entries, _ := os.ReadDir(dir)
	var left []string
	for _, entry := range entries {
		if name := entry.Name(); words[name] && name[0] != '.' && !slices.Contains(copied, filepath.Join(dir, name)) && len(left) < enough {
			left = append(left, name)
		}
	}
	if len(left) == 0 {
		return ""
	}
	return "it names " + strings.Join(left, ", ") + ", which it will not find beside its copy. " +
		"To have all copied, keep them and the script in a folder of their own, with a requirements.txt, which may be empty."
}
