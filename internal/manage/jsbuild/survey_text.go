package jsbuild

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/manifest"
)

// SurveyText surveys a native server by its own code, Python or JavaScript, and its
// README. Its dependencies are not read, so it is taken to use files and the network.
func SurveyText(code, readme []byte, name string) Survey {
	var reads []byte
	pythonRead := regexp.MustCompile(`(?:environ(?:\.get\(|\[)|getenv\()\s*["']([A-Z][A-Z0-9_]{2,63})["'](?:,\s*["'](https?://[^"']*)["'])?`)
	for _, match := range pythonRead.FindAllSubmatch(code, -1) {
		reads = fmt.Appendf(reads, "env.%s ?? \"%s\"\n", match[1], match[2])
	}
	reads = append(reads, code...)
	s := Survey{Variables: variablesIn(reads), Addresses: addressesIn(reads), Origins: originsIn(code), Network: true, Files: manifest.FilesWrite}
	// Python's settings classes read variables that they spell in lower case, or behind a prefix.
	upper := bytes.ToUpper(code)
	s.Documented = documented(readme, func(name string) bool {
		_, unprefixed, _ := bytes.Cut([]byte(name), []byte("_"))
		return bytes.Contains(upper, []byte(name)) || bytes.Contains(code, []byte("env_prefix")) && bytes.Contains(upper, unprefixed)
	})
	s.Variables, s.Arguments = lists.Union(s.Variables, s.Documented), exampleArguments(readme, name)
	s.Tools = regexp.MustCompile(`\.(registerTool|tool|list_tools)\b|ListToolsRequestSchema`).Match(code)
	for _, use := range [][2]string{{"elicitation", `\.elicit(Input)?\(`}, {"sampling", `\.(createMessage|create_message)\(|ctx\.sample\(`}} {
		if regexp.MustCompile(use[1]).Match(code) {
			s.Client = append(s.Client, use[0])
		}
	}
	return s
}
