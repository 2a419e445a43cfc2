package hosts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// maxNesting keeps the recursive parser far from the end of its stack. It is
// counted without regard to strings, so it is much higher than any real config.
const maxNesting = 100_000

// jsonSyntax edits JSON that may have comments and trailing commas. The parser
// only supplies offsets: edits are splices, so all other bytes stay.
type jsonSyntax struct{}

func (jsonSyntax) decode(text string) (map[string]any, error) {
	root, err := parseJSON(withRoot(text))
	if err != nil {
		return nil, err
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	var document map[string]any
	return document, decoder.Decode(&document)
}

func parseJSON(text string) (hujson.Value, error) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '[', '{':
			if depth++; depth > maxNesting {
				return hujson.Value{}, errors.New("it is nested too deeply")
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	// The parser wants a final line comment to end in a newline.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return root, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return root, fmt.Errorf("line %d: expected an object, in { }", lineAt(text, root.StartOffset))
	}
	return root, nil
}

// withRoot gives an empty object to a file that has only comments, or nothing.
func withRoot(text string) string {
	if strings.TrimSpace(text) == "" {
		return "{}" + textfile.Newline(text)
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "/") {
		return text
	}
	completed := textfile.EndLine(text) + "{}" + textfile.Newline(text)
	if _, err := parseJSON(completed); err != nil {
		return text
	}
	return completed
}

func (jsonSyntax) set(text, list, name string, fields []field) (string, error) {
	text = withRoot(text)
	for _, f := range fields {
		root, err := parseJSON(text)
		if err != nil {
			return "", err
		}
		editor := jsonEditor{text: text, newline: textfile.Newline(text), step: indentStep(text, root)}
		text = editor.set(root, []string{list, name, f.key}, f.value)
	}
	return text, nil
}

func (jsonSyntax) remove(text, list, name string) (string, error) {
	// A key can be repeated, and removing the last would uncover the one before.
	for {
		root, err := parseJSON(text)
		if err != nil {
			return "", err
		}
		i := memberIndex(root, list)
		if i < 0 {
			return text, nil
		}
		servers := members(root)[i].Value
		if i = memberIndex(servers, name); i < 0 {
			return text, nil
		}
		text = removeMember(text, servers, i)
	}
}

func members(v hujson.Value) []hujson.ObjectMember {
	if object, ok := v.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

// memberIndex finds the last member of that name, which is the one hosts use.
func memberIndex(v hujson.Value, name string) int {
	list := members(v)
	for i := len(list) - 1; i >= 0; i-- {
		if key, ok := list[i].Name.Value.(hujson.Literal); ok && key.String() == name {
			return i
		}
	}
	return -1
}

// commaAfter returns the offset of the comma that follows a member, or -1.
func commaAfter(text string, m hujson.ObjectMember) int {
	if at := m.Value.EndOffset + len(m.Value.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

func removeMember(text string, object hujson.Value, i int) string {
	list := members(object)
	member := list[i]
	start, end := member.Name.StartOffset, member.Value.EndOffset
	comma := commaAfter(text, member)
	rest := text[end:]
	if comma >= 0 {
		rest = text[end:comma] + text[comma+1:]
	}
	// The space before the member goes with it, unless that would pull what
	// follows on its line into a line comment.
	before := strings.TrimRight(text[:start], jsonSpace)
	if !startsLine(rest) && strings.Contains(string(member.Name.BeforeExtra), "//") {
		before = text[:start]
	}
	if comma < 0 && i > 0 {
		previous := commaAfter(text, list[i-1])
		before = before[:previous] + before[previous+1:]
	}
	if closing := strings.TrimLeft(rest, jsonSpace); len(before) == object.StartOffset+1 && closing[0] == '}' {
		rest = closing
	}
	return before + rest
}

const jsonSpace = " \t\r\n"

func startsLine(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " \t\r"), "\n")
}

// A jsonEditor writes in the style of the text that it edits.
type jsonEditor struct {
	text    string
	newline string
	step    string // one level of indentation
}

func indentStep(text string, root hujson.Value) string {
	if list := members(root); len(list) > 0 {
		if step := indentAt(text, list[0].Name.StartOffset); step != "" {
			return step
		}
	}
	return "  "
}

func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// set returns the text with value at path below v, making objects as needed.
func (e jsonEditor) set(v hujson.Value, path []string, value any) string {
	if len(path) == 0 || v.Value.Kind() != '{' {
		return e.text[:v.StartOffset] + e.render(path, value, indentAt(e.text, v.StartOffset)) + e.text[v.EndOffset:]
	}
	if i := memberIndex(v, path[0]); i >= 0 {
		return e.set(members(v)[i].Value, path[1:], value)
	}
	return e.appendMember(v, path, value)
}

func (e jsonEditor) appendMember(object hujson.Value, path []string, value any) string {
	outer := indentAt(e.text, object.StartOffset)
	indent := outer + e.step
	before := strings.TrimRight(e.text[:object.EndOffset-1], jsonSpace)
	after := e.text[len(before):]
	list := members(object)
	if len(list) == 0 && !startsLine(after) {
		after = e.newline + outer + e.text[object.EndOffset-1:]
	}
	if len(list) > 0 {
		last := list[len(list)-1]
		if bytes.ContainsRune(last.Name.BeforeExtra, '\n') {
			indent = indentAt(e.text, last.Name.StartOffset)
		}
		if commaAfter(e.text, last) >= 0 {
			after = "," + after
		} else {
			before = before[:last.Value.EndOffset] + "," + before[last.Value.EndOffset:]
		}
	}
	return before + e.newline + indent + literal(path[0]) + ": " + e.render(path[1:], value, indent) + after
}

// render writes value inside one object for each name in path.
func (e jsonEditor) render(path []string, value any, indent string) string {
	if len(path) == 0 {
		return literal(value)
	}
	inner := indent + e.step
	return "{" + e.newline + inner + literal(path[0]) + ": " + e.render(path[1:], value, inner) + e.newline + indent + "}"
}

// literal writes a value on one line.
func literal(value any) string {
	var parts []string
	switch v := value.(type) {
	case string:
		return string(hujson.String(v))
	case []any:
		for _, item := range v {
			parts = append(parts, literal(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, literal(key)+": "+literal(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	scalar, _ := json.Marshal(value) // it was decoded from JSON
	return string(scalar)
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:offset], "\n")
}
