package jspack

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// maxLinesSize bounds the tables that the host decodes: a million lines.
const maxLinesSize = 16 << 20

// Lines says which of the author's lines a position in the module is. Translated
// code has one statement on a line, so this much of a source map is enough for a
// stack trace.
type Lines struct {
	module *Module
	bundle bundleLines
	// files holds the table of each translated file that was asked about.
	files map[string][]int32
	size  int
}

// bundleLines is the content of LinesFile.
type bundleLines struct {
	Sources []string `json:"sources"`
	// Origins holds an index into Sources and a line number for each line of
	// the bundle. The line number is 0 for the bundler's own code.
	Origins [][2]int32 `json:"origins"`
}

// Lines returns the module's tables. One that is not sound counts as empty.
func (m *Module) Lines() *Lines {
	l := &Lines{module: m, files: map[string][]int32{}}
	if data, err := m.ReadUpTo(LinesFile, maxLinesSize); err == nil && json.Unmarshal(data, &l.bundle) != nil {
		l.bundle = bundleLines{}
	}
	return l
}

// source returns the origin of a line, counted from 1, of a file in AppFolder, or
// of the bundle if name is "".
func (l *Lines) source(name string, line int) (file string, sourceLine int, ok bool) {
	if name != "" {
		if table := l.table(name); line >= 1 && line <= len(table) {
			line = int(table[line-1])
		}
		return name, line, !l.module.Bundled
	}
	if line < 1 || line > len(l.bundle.Origins) {
		return "", 0, false
	}
	origin := l.bundle.Origins[line-1]
	if origin[0] < 0 || int(origin[0]) >= len(l.bundle.Sources) || origin[1] < 1 {
		return "", 0, false
	}
	return l.bundle.Sources[origin[0]], int(origin[1]), true
}

func (l *Lines) table(name string) []int32 {
	table, known := l.files[name]
	if entry, found := l.module.Stat(LinesFolder + "/" + name); found && !known {
		data, _ := l.module.ReadUpTo(LinesFolder+"/"+name, max(0, maxLinesSize-l.size))
		if l.size += int(entry.Size); json.Unmarshal(data, &table) != nil {
			table = nil
		}
		l.files[name] = table
	}
	return table
}

var position = sync.OnceValue(func() *regexp.Regexp {
	file := `(?:file://)?` + regexp.QuoteMeta(AppPath) + `/([^\s"\\:()]+)`
	return regexp.MustCompile(`(?:` + regexp.QuoteMeta(BundleFile) + `|` + file + `):(\d{1,8})(?::\d+)?`)
})

// maxPositions is more than any stack trace has. It bounds what Rewrite adds.
const maxPositions = 1000

// HasPosition reports whether text may hold a position in the module.
func HasPosition(text []byte) bool {
	return bytes.Contains(text, []byte(BundleFile+":")) || bytes.Contains(text, []byte(AppPath+"/")) && position().Match(text)
}

// Rewrite replaces positions in the module with the author's files and lines.
// What it puts in needs no escaping, so text may be JSON.
func (l *Lines) Rewrite(text []byte) []byte {
	var out []byte
	done := 0
	for _, at := range position().FindAllSubmatchIndex(text, maxPositions) {
		line, _ := strconv.Atoi(string(text[at[4]:at[5]]))
		if file, sourceLine, ok := l.source(string(text[max(0, at[2]):max(0, at[3])]), line); ok && len(file) <= MaxNameLength {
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
