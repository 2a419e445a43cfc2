package textfile

import (
	"regexp"
	"strings"
)

// slips are what an editor, a web page or habit puts in a line, which the
// decoder reports as some unexpected character. The first that matches is named.
var slips = []struct{ pattern, advice string }{
	{`\r.`, "the lines end in a bare carriage return: save the file with LF or CRLF"},
	{"^\\s*```", "remove the Markdown fence"},
	{`^[^"'#]*[\x{a0}\x{202f}\x{3000}\x{200b}]`, "retype the line's spaces, one of which is no plain space"},
	{`^[^"'#]*[“”„‘’]`, `use straight quotes, as in "text"`},
	{`^[^'#]*"[^"]*\\[^"]*"`, `put a path with backslashes in single quotes, as in 'C:\Users'`},
	{`^\s*[\w.-]+\s*:`, "write key = value"},
	{`^[^"'#]*=\s*(?i:true|false|yes|no|on|off)\s*(#|$)`, "write true or false, in lower case"},
	{`^[^"'#]*=\s*\d+([, ]\d{3})+\s*(#|$)`, "write the number without separators"},
	{`^[^"'#=]*=\s*[\w./~][^"'#]*(#|$)`, "put text in quotes"},
}

// syntaxHint returns advice in brackets for a line that is not TOML, or "".
func syntaxHint(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number > 0 {
			continue
		}
		for _, slip := range slips {
			if regexp.MustCompile(slip.pattern).MatchString(strings.TrimRight(line, "\r\n")) {
				return " (" + slip.advice + ")"
			}
		}
		break
	}
	return ""
}
