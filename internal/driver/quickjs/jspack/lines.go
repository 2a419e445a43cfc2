package jspack

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// maxLinesSize bounds the table that the host decodes: a million lines.
const maxLinesSize = 16 << 20

// Lines says where each line of the bundle came from. The bundle has one
// statement on a line, so this much of a source map is enough for a stack trace.
type Lines struct {
	Sources []string `json:"sources"`
	// Origins holds an index into Sources and a line number for each line of
	// the bundle. The line number is 0 for the bundler's own code.
	Origins [][2]int32 `json:"origins"`
}

// Source returns the origin of a line of the bundle, counted from 1.
func (l *Lines) Source(line int) (file string, sourceLine int, ok bool) {
	if line < 1 || line > len(l.Origins) {
		return "", 0, false
	}
	origin := l.Origins[line-1]
	if origin[0] < 0 || int(origin[0]) >= len(l.Sources) || origin[1] < 1 {
		return "", 0, false
	}
	return l.Sources[origin[0]], int(origin[1]), true
}

// Lines returns the module's table, which is empty if it has no sound one.
func (m *Module) Lines() *Lines {
	lines := new(Lines)
	if data, err := m.Read(LinesFile); err != nil || len(data) > maxLinesSize || json.Unmarshal(data, lines) != nil {
		return new(Lines)
	}
	return lines
}

var position = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(BundleFile) + `:(\d{1,8})(:\d+)?`)
})

// maxPositions is more than any stack trace has. It bounds what Rewrite adds.
const maxPositions = 1000

// HasPosition reports whether text may hold a position in the bundle.
func HasPosition(text []byte) bool { return bytes.Contains(text, []byte(BundleFile+":")) }

// Rewrite replaces positions in the bundle with the author's files and lines.
// What it puts in needs no escaping, so text may be JSON.
func (l *Lines) Rewrite(text []byte) []byte {
	var out []byte
	done := 0
	for _, at := range position().FindAllSubmatchIndex(text, maxPositions) {
		line, _ := strconv.Atoi(string(text[at[2]:at[3]]))
		if file, sourceLine, ok := l.Source(line); ok && len(file) <= maxNameLength {
			out = append(out, text[done:at[0]]...)
			out = append(out, strings.Map(plain, file)+":"+strconv.Itoa(sourceLine)...)
			done = at[1]
		}
	}
	return append(out, text[done:]...)
}

func plain(r rune) rune {
	if r < ' ' || r == '"' || r == '\\' {
		return '_'
	}
	return r
}
