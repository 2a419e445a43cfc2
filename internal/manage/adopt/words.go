package adopt

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
)

// maxSaid and maxSaidLines are how much of a server's own words are read and shown.
const maxSaid, maxSaidLines = 2 << 10, 6

var (
	// stackTrace includes the properties that Node prints after an error's last frame.
	stackTrace = lazy.Regexp(`(?m)^ +at .*\{\n(?: .*\n)*\}$|^\s+at .*$|^Require stack:(?:\n- .*)*`)
	errorLine  = lazy.Regexp(`(?i)error|fatal|fail|missing|required|must|invalid`)
)

// lastWords returns the end of what a server printed, without stack traces. If a
// long help text follows its complaint, that line is kept too.
func lastWords(text string) string {
	var lines []string
	for line := range strings.Lines(stackTrace().ReplaceAllString(text, "")) {
		line = strings.ToValidUTF8(strings.TrimRight(line[:min(len(line), maxSaid/4)], "\r\n"), "")
		if strings.Trim(line, " \t^~{}[],") != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	cut := max(0, len(lines)-maxSaidLines)
	last := lines[cut:]
	if at := slices.IndexFunc(lines[:cut], errorLine().MatchString); at >= 0 && !slices.ContainsFunc(last, errorLine().MatchString) {
		last[0] = lines[at]
	}
	return strings.Join(last, "\n")
}
